"""What each command does. Nothing here parses arguments, prints or asks."""
