"""Language models: how they are reached, and what they are asked."""
