"""The site's providers, and the models that they stand for."""

from core import vault
from relylab.errors import UserError, suggest
from stimuli.llm.chat import LanguageModel
from stimuli.llm.endpoint import Endpoint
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
    return endpoint_of(provider)


def endpoint_of(provider: Provider) -> Endpoint:
    key = vault.reveal(provider, KEY) if vault.has(provider, KEY) else ""
    return Endpoint(provider.endpoint, provider.model, key)
