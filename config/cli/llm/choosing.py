"""The options by which a command names its model."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, fields, replace
from functools import wraps
from typing import TYPE_CHECKING, Any, cast

import click

from config.cli.options import F, print_notes, progress_bar, stacked
from stimuli.llm.chat import AT_ONCE, MOST_AT_ONCE, MOST_SECONDS, SECONDS

if TYPE_CHECKING:
    from django.db.models import Model

    from stimuli.llm.asking import Asker
    from stimuli.llm.chat import LanguageModel

KEY_VARIABLE = "RELYLAB_LLM_KEY"


@dataclass(frozen=True)
class Chosen:
    provider: str | None = None
    endpoint: str | None = None
    model: str | None = None
    budget: int | None = None
    local: bool = False
    at_once: int | None = None
    timeout: float | None = None
    afresh: bool = False
    key_variable: str = KEY_VARIABLE

    @contextmanager
    def asker(self, purpose: str, subject: "Model | None" = None) -> Iterator["Asker"]:
        """Shows progress, and at the end what was spent. Django must have been started."""
        from stimuli.llm.asking import Asker
        from stimuli.llm.providers import allowed_budget, find_provider

        budget = self.budget
        if self.provider:
            budget = allowed_budget(find_provider(self.provider), budget)
        steps = Steps()
        asker = Asker(
            self.language_model(),
            purpose=purpose,
            subject=subject,
            budget=budget,
            afresh=self.afresh,
            on_progress=steps.show,
        )
        try:
            yield asker
        finally:
            steps.close()
            _say_what_was_spent(asker)

    def language_model(self) -> "LanguageModel":
        from stimuli.llm.endpoint import Endpoint
        from stimuli.llm.local import LocalModel
        from stimuli.llm.providers import find_provider, model_of

        model: LanguageModel
        if self.provider:
            model = model_of(find_provider(self.provider))
        elif self.local:
            model = LocalModel(self.model or "")
        else:
            key = os.environ.get(self.key_variable, "").strip()
            model = Endpoint(self.endpoint or "", self.model or "", key)
        if not isinstance(model, Endpoint):
            return model
        at_once, seconds = self.at_once or model.at_once, self.timeout or model.seconds
        return replace(model, at_once=at_once, seconds=seconds)

    def check(self, flag: str) -> None:
        """`flag` is how this model's flags begin, such as `--judge-`."""
        ways = [flag + way for way in ("provider", "endpoint", "local") if getattr(self, way)]
        if not ways:
            raise click.UsageError(
                f"Name a model: {flag}provider NAME, or {flag}endpoint URL {flag}model M, "
                f"or {flag}local {flag}model M."
            )
        if len(ways) > 1:
            raise click.UsageError(f"{' and '.join(ways)} don't go together. Give one of them.")
        if self.provider and self.model:
            raise click.UsageError(f"A provider has its own model. Leave out {flag}model.")
        if not (self.provider or self.model):
            raise click.UsageError(f"{ways[0]} needs {flag}model, with the model's name.")
        if self.local and (self.at_once or self.timeout):
            raise click.UsageError(f"{flag}at-once and {flag}timeout don't apply to {flag}local.")


class Steps(ExitStack):
    """A progress bar for each step in turn. Where there is no terminal, a line."""

    doing: str | None = None

    def show(self, share: float, doing: str) -> None:
        if doing != self.doing:
            self.close()
            self.doing, self.advance = doing, self.enter_context(progress_bar(doing))
            if not sys.stderr.isatty():
                click.echo(doing, err=True)
        self.advance(share)


def _say_what_was_spent(asker: "Asker") -> None:
    if not asker.outcomes:
        return
    inquiry = asker.inquiry
    unanswered = [f"{n:,} {how}" for how, n in asker.outcomes.items() if how != "answered"]
    click.echo(
        f"{inquiry.identity['model']}: {asker.asked:,} asked, for {inquiry.tokens:,} tokens, and "
        f"{asker.cached:,} from the cache{'; ' if unanswered else ''}{', '.join(unanswered)}. "
        f"To see them: relylab llm calls {inquiry.pk}",
        err=True,
    )
    if asker.last_failure:
        print_notes([f"Run it again to retry what failed. The last: {asker.last_failure.problem}"])
    print_notes(
        f"The provider refuses the setting {setting}, so it was left out."
        for setting in sorted(asker.adjusted)
    )


def model_options(role: str = "") -> Callable[[F], F]:
    """Hands the command a `Chosen` as `chosen`.

    With a `role` such as "judge", the flags are `--judge-model` and so on, and the argument is
    `judge`: None if none of them was given.
    """
    prefix = f"{role}_" if role else ""
    flag = f"--{role}-" if role else "--"
    # Each role has a key of its own, so that one provider is never sent another's.
    variable = f"RELYLAB_LLM_{prefix.upper()}KEY"
    names = [field.name for field in fields(Chosen) if field.name != "key_variable"]

    def option(name: str, text: str, **settings: Any) -> Any:
        text = f"As --{name}, for the {role}." if role else text
        if name == "endpoint":
            text += f" Any key is read from {variable}."
        return click.option(flag + name, help=text, **settings)

    options: Callable[[Any], Any] = stacked(
        option("provider", "One of this site's language models.", metavar="NAME"),
        option("endpoint", "An OpenAI-compatible address, usually ending in /v1.", metavar="URL"),
        option("local", "Run a Hugging Face model here, by name or folder.", is_flag=True),
        option("model", "The model, for --endpoint or --local.", metavar="M"),
        option("budget", "Stop after this many.", type=click.IntRange(1), metavar="TOKENS"),
        option(
            "at-once",
            f"Requests at a time.  [default: {AT_ONCE}]",
            type=click.IntRange(1, MOST_AT_ONCE),
            metavar="N",
        ),
        option(
            "timeout",
            f"How long to wait for one reply.  [default: {SECONDS}]",
            type=click.FloatRange(0, MOST_SECONDS, min_open=True),
            metavar="SECONDS",
        ),
        option("afresh", "Ask again, even what the cache holds.", is_flag=True),
    )

    def decorate(command: F) -> F:
        @wraps(command)
        def with_model(**given: Any) -> Any:
            settings = {name: given.pop(prefix + name) for name in names}
            chosen = None
            if any(settings.values()) or not role:
                chosen = Chosen(**settings, key_variable=variable)
                chosen.check(flag)
            return command(**given, **{role or "chosen": chosen})

        return cast(F, options(with_model))

    return decorate
