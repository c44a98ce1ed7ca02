"""Settings: their schema, their layers, and edits that keep the comments."""
