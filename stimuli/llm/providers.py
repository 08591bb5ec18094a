"""The site's providers, and the models that they stand for."""

from django.core.exceptions import ValidationError
from django.db import transaction

from core import audit, vault
from core.access import Actor
from relylab.errors import UserError, suggest
from stimuli.llm.chat import LanguageModel
from stimuli.llm.endpoint import Endpoint, base_address, check_key
from stimuli.llm.local import NOT_INSTALLED, LocalModel, is_installed
from stimuli.llm.models import Provider

KEY = "API key"


def provider_names(*, streaming: bool = False) -> list[str]:
    """With `streaming`, only those that can serve as a live assistant."""
    providers = Provider.objects.exclude(endpoint="") if streaming else Provider.objects.all()
    return list(providers.values_list("name", flat=True))


def find_provider(name: str) -> Provider:
    if provider := Provider.objects.filter(name=name).first():
        return provider
    remedy = "An administrator can add one, under Language models or with relylab llm provider add."
    if names := provider_names():
        remedy = suggest(name, names)
    raise UserError(f"There is no language model '{name}'. {remedy}")


def model_of(provider: Provider) -> LanguageModel:
    return endpoint_of(provider) if provider.endpoint else LocalModel(provider.model)


def endpoint_of(provider: Provider) -> Endpoint:
    try:
        key = vault.reveal(provider, KEY) if has_key(provider) else ""
    except UserError as error:
        raise UserError(f"An administrator has to mend '{provider}'. {error}") from None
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


def has_key(provider: Provider) -> bool:
    return vault.has(provider, KEY)


@transaction.atomic
def save_provider(provider: Provider, *, key: str | None = None, by: Actor = None) -> None:
    """With no `key`, a stored one is kept, unless the endpoint has changed. `""` removes it."""
    if provider.endpoint:
        provider.endpoint = base_address(provider.endpoint)
    elif not is_installed():
        raise UserError(NOT_INSTALLED)
    check_key(key or "")
    try:
        provider.full_clean()
    except ValidationError as error:
        problems = [f"{field}: {' '.join(said)}" for field, said in error.message_dict.items()]
        raise UserError("The model can't be saved.", problems) from error

    before = Provider.objects.select_for_update().filter(pk=provider.pk).first()
    provider.save()
    where = f"at {provider.endpoint}" if provider.endpoint else "on this server"
    deed = f"{'Changed' if before else 'Added'} the language model: {provider.model}, {where}."
    has_moved = before and before.endpoint != provider.endpoint
    if key and provider.endpoint:
        vault.keep(provider, KEY, key)
        deed += " Stored a key."
    elif (key == "" or has_moved) and has_key(provider):
        vault.forget(provider, KEY)
        deed += " Removed its key."
    audit.record(by, audit.EDIT, provider, deed)


@transaction.atomic
def remove_provider(provider: Provider, *, by: Actor = None) -> None:
    audit.record(by, audit.DELETION, provider, "Deleted the language model.")
    vault.forget(provider, KEY)
    provider.delete()
