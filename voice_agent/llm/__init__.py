"""Routing through any OpenAI-compatible endpoint, and deciding when to."""
