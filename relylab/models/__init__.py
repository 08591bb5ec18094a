"""Models of advisers and of people, shared by studies, bots and fits."""
