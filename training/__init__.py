"""Trains a pack's Whisper adapter. For developers: nothing here is installed. See docs/speech.md."""
