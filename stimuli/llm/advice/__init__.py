"""A language model's advice on a bank: generated, stored in its columns, and reviewed."""
