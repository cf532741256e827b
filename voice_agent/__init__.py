"""A Japanese hands-free voice assistant. Pack authors import from `voice_agent.api`."""
