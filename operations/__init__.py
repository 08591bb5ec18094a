"""Keeping a site running: its backups, its check-up and its metrics."""
