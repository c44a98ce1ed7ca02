"""What each root held, and what has gone missing."""
