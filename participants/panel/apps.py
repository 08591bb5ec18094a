from django.apps import AppConfig


class PanelConfig(AppConfig):
    name = "participants.panel"

    def ready(self) -> None:
        from participants.panel import receivers  # noqa: F401 (connected)
