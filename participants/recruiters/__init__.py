"""Each way that people arrive, and how they get back."""
