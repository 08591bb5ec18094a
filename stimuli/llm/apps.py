from typing import Any

from django.apps import AppConfig, apps
from django.db.models import Model
from django.db.models.signals import post_delete


class LanguageModelsConfig(AppConfig):
    name = "stimuli.llm"
    verbose_name = "Site"

    def ready(self) -> None:
        from django.contrib.auth.models import User

        from core.models import Shared

        for model in apps.get_models():
            if issubclass(model, Shared | User):
                post_delete.connect(_forget_calls, sender=model)


def _forget_calls(instance: Model, **_: Any) -> None:
    """Prompts quote a bank's, a study's or a researcher's own texts, so they go with them."""
    from stimuli.llm.records import forget_calls, inquiries_about

    forget_calls(inquiries_about(instance))
