"""What every app needs."""
