"""The bundled packs. Each uses only `voice_agent.api`, as anyone's pack would."""
