from participants.model_player import pages  # noqa: F401 (registered)
