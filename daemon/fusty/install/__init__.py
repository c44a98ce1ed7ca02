"""Fitting fusty into a machine: agents' settings files, service managers and the doctor."""
