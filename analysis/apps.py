from django.apps import AppConfig


class AnalysisConfig(AppConfig):
    name = "analysis"

    def ready(self) -> None:
        from analysis.erasing import discard_what_was_made
        from participants.signals import erasing

        erasing.connect(discard_what_was_made)
