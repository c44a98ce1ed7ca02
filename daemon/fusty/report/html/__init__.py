"""The health report: one HTML file that asks the network for nothing.

`gather` turns scans into the values of `view`, with `findings`, `contexts` and `roots` for a project's parts. `charts`
works out the charts' geometry, and `render` fills in the templates beside it.
"""
