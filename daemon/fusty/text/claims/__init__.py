"""Reading what a text claims about its repository. `reader.py` puts the parts together, for every format alike."""
