from participants.panel import pages  # noqa: F401 (registered)
