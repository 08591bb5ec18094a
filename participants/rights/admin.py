from participants.rights import pages  # noqa: F401 (registered)
