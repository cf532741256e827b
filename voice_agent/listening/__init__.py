"""From sound to a turn: when speech ends, what it was, and whether it was meant for the assistant."""
