"""Japanese text: readings, numbers, model numbers and speakable forms. Pure functions."""
