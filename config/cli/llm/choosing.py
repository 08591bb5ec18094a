"""The options by which a command names its model."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any, cast

import click

from config.cli.options import F, stacked

if TYPE_CHECKING:
    from django.db.models import Model

    from stimuli.llm.asking import Asker


@dataclass(frozen=True)
class Chosen:
    provider: str | None
    endpoint: str | None
    model: str | None
    budget: int | None

    @contextmanager
    def asker(self, purpose: str, subject: "Model | None" = None) -> Iterator["Asker"]:
        """Shows progress, and at the end what was spent. Django must have been started."""
        from stimuli.llm.asking import Asker
        from stimuli.llm.endpoint import Endpoint
        from stimuli.llm.providers import find_provider, model_of

        key = os.environ.get("RELYLAB_LLM_KEY", "")
        model = (
            model_of(find_provider(self.provider))
            if self.provider
            else Endpoint(self.endpoint or "", self.model or "", key)
        )
        yield Asker(model, purpose=purpose, subject=subject, budget=self.budget)


def model_options(role: str = "") -> Any:
    """Hands the command a `Chosen` as `chosen`.

    With a `role` such as "judge", the flags are `--judge-model` and so on, and the argument is
    `judge`: None if none of them was given.
    """
    prefix = f"{role}_" if role else ""
    flag = f"--{role}-" if role else "--"
    names = ("provider", "endpoint", "model", "budget")

    def decorate(command: F) -> F:
        @wraps(command)
        def with_model(**options: Any) -> Any:
            given = [options.pop(prefix + name) for name in names]
            chosen = Chosen(*given) if any(given) or not role else None
            return command(**options, **{role or "chosen": chosen})

        options = [click.option(flag + n, type=int if n == "budget" else str) for n in names]
        return cast(F, stacked(*options)(with_model))

    return decorate
