"""SQLite storage: the schema, the packs' records with their undo journal, and the turn log."""
