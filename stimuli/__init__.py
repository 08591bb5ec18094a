"""What is shown: banks of items and their media."""
