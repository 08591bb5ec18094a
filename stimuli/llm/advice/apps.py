from django.apps import AppConfig


class AdviceConfig(AppConfig):
    name = "stimuli.llm.advice"
    label = "model_advice"
