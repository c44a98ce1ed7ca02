"""Every version of each watched file, what changed between versions, and the loss alarm, which is a reading of them."""
