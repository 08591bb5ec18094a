"""A block's settings for timing, and the columns that they add."""

from collections.abc import Iterator
from typing import Annotated, ClassVar

from pydantic import Field

from experiments import registry
from experiments.declare import Column, Model, Text, is_empty
from experiments.installed import Installed
from experiments.timing_policies.base import TimingPolicy
from experiments.timing_policies.rules import Never

USUAL_COLUMN = "kind"
POLICIES = Installed("policy", registry.timing_policies, unset="None: advice on every trial")


class OfferSettings(Model):
    form_section: ClassVar = "When advice is offered"

    timing: Annotated[TimingPolicy | None, POLICIES] = Field(
        None, title="Timing policy", exclude_if=is_empty
    )
    """Decides on which trials the advice is offered. On the others it is only recorded."""
    kind_column: Text | None = Field(None, title="Column with the kind", exclude_if=is_empty)
    """The bank's column that gives an item's kind, such as `topic`. Unset, a policy reads the
    column called kind, if there is one."""
    dismiss: bool = Field(False, title="Advice can be dismissed", exclude_if=is_empty)
    """Whether a button puts a trial's advice away. It still counts as shown."""
    switch_off: bool = Field(False, title="The AI can be switched off", exclude_if=is_empty)
    """Whether there is a switch. The AI stays off until it is switched on, or the block ends."""

    @property
    def has_offers(self) -> bool:
        """Whether advice may be withheld or turned away."""
        return bool(self.timing) or self.dismiss or self.switch_off

    @property
    def has_kinds(self) -> bool:
        return bool(self.timing or self.kind_column)

    @property
    def is_silent(self) -> bool:
        """Whether its policy is to offer none."""
        return isinstance(self.timing, Never)


def offer_columns(settings: OfferSettings) -> Iterator[Column]:
    if settings.has_kinds:
        yield Column("item_kind", str, "The item's kind, from the bank.")
    if settings.timing:
        yield Column(
            "offered",
            bool,
            "Whether the timing policy chose to offer advice. None is shown while the AI is off.",
        )
        yield Column("offer_reason", str, "The policy's reason.")
        yield from settings.timing.trial_columns()
    if settings.dismiss or settings.switch_off:
        yield Column(
            "dismissed",
            bool,
            "Whether the person put the advice away before answering, by its button or the "
            "switch. It still counts in `advice_shown`. Empty where there was none to put away.",
        )
    if settings.switch_off:
        yield Column(
            "ai_off",
            bool,
            "Whether the AI was switched off when its advice was due, or at the last answer.",
        )
