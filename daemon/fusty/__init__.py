"""fusty watches the files in which coding agents keep knowledge.

The command line is the interface. No name in this package is public.
"""
