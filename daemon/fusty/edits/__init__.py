"""How any change to a person's files is drafted, journalled, carried out and undone."""
