"""The health report: one HTML file that asks the network for nothing.

`gather` turns scans into the values of `view`, `charts` works out the charts' geometry, and `render` fills in the
templates beside it.
"""
