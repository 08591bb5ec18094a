from django.apps import AppConfig


class ProlificConfig(AppConfig):
    name = "participants.prolific"

    def ready(self) -> None:
        from participants.prolific import forgetting  # noqa: F401 (connected)
