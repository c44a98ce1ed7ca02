"""Plans, the one executor, the journal and undo."""
