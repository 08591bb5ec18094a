from participants.quality import pages  # noqa: F401 (it registers them)
