from django.apps import AppConfig


class ModelPlayerConfig(AppConfig):
    name = "participants.model_player"

    def ready(self) -> None:
        from participants.model_player.transcripts import forget
        from participants.signals import erasing

        erasing.connect(forget)
