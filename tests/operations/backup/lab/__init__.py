"""A lab's own app, with every kind of column. Its migrations alone describe it."""
