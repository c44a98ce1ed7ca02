"""Making memories a rule in the instructions: `places.py` says where it goes, and `rules.py` writes it there."""
