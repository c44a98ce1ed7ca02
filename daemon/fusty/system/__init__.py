"""The edges: where things are on this machine, and how files are written and locked."""
