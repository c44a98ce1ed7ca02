"""What is known across entries: the link graph, git history, ages and similarity. A `Snapshot` gives it on demand."""
