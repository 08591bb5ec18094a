"""Who may enter a study."""
