"""A file that is never imported, and must stay where it is.

A running daemon of the first release looks at this path to learn what an installer did. If the file was replaced, it
restarts as the new release. If the file is gone, it takes fusty to be uninstalled, and stops.
"""
