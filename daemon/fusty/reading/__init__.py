"""Reading files for a scan: inside a root's boundary, within limits, and noting all that was looked at."""
