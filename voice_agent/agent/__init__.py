"""Tools, packs and the conversation: checks, proposals, questions and undo."""
