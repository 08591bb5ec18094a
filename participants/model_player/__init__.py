"""A language model as a participant. It sees and does what a person could, and is marked."""
