"""SQLite state and its migrations."""
