"""The browser app: a thin front end that streams sound into the same pipeline."""
