"""Holding claims against the repository. A dead one was true, as git shows, and in the work tree is not."""
