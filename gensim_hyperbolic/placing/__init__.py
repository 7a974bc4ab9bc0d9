"""Places a name that the hierarchy has never seen, from its text."""
