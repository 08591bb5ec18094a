"""Back a site up, and restore it. docs/backups.md describes the format."""

from operations.backup.folder import latest

__all__ = ["latest"]
