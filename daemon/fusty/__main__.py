"""Runs the command line, for `python -m fusty`."""

from fusty.cli import main

main()
