"""The site's providers, and the models that they stand for."""

from core import vault
from relylab.errors import UserError, suggest
from stimuli.llm.chat import LanguageModel
from stimuli.llm.endpoint import Endpoint
from stimuli.llm.local import LocalModel
from stimuli.llm.models import Provider

KEY = "API key"


def provider_names(*, streaming: bool = False) -> list[str]:
    """With `streaming`, only those that can serve as a live assistant."""
    providers = Provider.objects.exclude(endpoint="") if streaming else Provider.objects.all()
    return list(providers.values_list("name", flat=True))


def find_provider(name: str) -> Provider:
    if provider := Provider.objects.filter(name=name).first():
        return provider
    raise UserError(f"There is no language model '{name}'. {suggest(name, provider_names())}")


def model_of(provider: Provider) -> LanguageModel:
    return endpoint_of(provider) if provider.endpoint else LocalModel(provider.model)


def endpoint_of(provider: Provider) -> Endpoint:
    key = vault.reveal(provider, KEY) if vault.has(provider, KEY) else ""
    return Endpoint(
        provider.endpoint,
        provider.model,
        key,
        at_once=provider.at_once,
        seconds=provider.timeout,
        cap_field=provider.cap_field,
    )


def allowed_budget(provider: Provider, budget: int | None) -> int | None:
    """The budget that was asked for, held to the administrator's limit."""
    return min(filter(None, [budget, provider.most_tokens]), default=None)
