"""The bundled packs. They use only `voice_agent.api`, as anyone's pack would."""
