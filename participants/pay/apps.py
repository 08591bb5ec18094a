from django.apps import AppConfig


class PayConfig(AppConfig):
    name = "participants.pay"

    def ready(self) -> None:
        from participants.pay import forgetting  # noqa: F401 (connected)
