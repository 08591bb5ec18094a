from django.apps import AppConfig


class QualityConfig(AppConfig):
    name = "participants.quality"

    def ready(self) -> None:
        from participants.quality.assessing import forget
        from participants.signals import erasing

        erasing.connect(forget)
