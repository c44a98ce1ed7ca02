"""Holding claims against the repository. One is dead when git shows that it was true, and the work tree that it is not."""
