"""Trains the speech adapter, its phoneme head, and the weighing of what they hear."""
