from django.apps import AppConfig


class MetacognitionConfig(AppConfig):
    name = "analysis.llm"
    label = "metacognition"

    def ready(self) -> None:
        from analysis.llm.erasing import discard_comparisons
        from participants.signals import erasing

        erasing.connect(discard_comparisons)
