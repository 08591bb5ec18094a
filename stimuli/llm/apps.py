from typing import Any

from django.apps import AppConfig, apps
from django.db.models import Model
from django.db.models.signals import post_delete


class LanguageModelsConfig(AppConfig):
    name = "stimuli.llm"
    verbose_name = "Site"

    def ready(self) -> None:
        from core.models import Shared

        for model in apps.get_models():
            if issubclass(model, Shared):
                post_delete.connect(_forget_calls, sender=model)


def _forget_calls(instance: Model, **_: Any) -> None:
    """Prompts quote a bank's items and a study's texts, so they go when those do."""
    from stimuli.llm.records import forget_calls

    forget_calls(instance)
