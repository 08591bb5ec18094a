"""A live panel of experts: their links, and who is asked what. See docs/expert-panel.md."""
