"""Ways of reading and editing that several formats have in common."""
