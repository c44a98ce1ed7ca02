"""Views of findings: for a terminal, for scripts, for CI and for a browser."""
