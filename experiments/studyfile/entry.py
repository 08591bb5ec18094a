"""A study file's settings for who may enter."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from experiments.declare import Labels, Model, Names, Text

WITHOUT_LASTING_IDS = ("anonymous", "lab")
"""The recruiters that give a person a new ID in every study."""

Studies = Annotated[list[Text], Names("studies")]
Hours = Annotated[float, Field(ge=0, le=100_000)]


class FollowUp(Model):
    """Only those who finished the earlier study get in, each under the pseudonym they had there."""

    of: Annotated[Text, Names("studies with IDs")] = Field(title="Earlier session")
    """The study that this one follows."""
    keep_condition: bool = Field(True, title="Keep each person's condition")
    """Conditions are matched by name, or else by the factors that both studies have."""
    earliest_hours: Hours | None = Field(None, title="Earliest, in hours")
    """How long a person must wait after finishing the earlier session. A week is 168."""
    latest_hours: Hours | None = Field(None, title="Latest, in hours")
    """How long after finishing it they can still begin this one."""

    @model_validator(mode="after")
    def _leaves_time(self) -> Self:
        if self.latest_hours is not None and self.latest_hours <= (self.earliest_hours or 0):
            raise ValueError("`latest_hours` must be above `earliest_hours`, and above 0.")
        return self


class Entry(Model):
    """A person is a recruiter and an ID. Previews, bots and those who have begun are exempt."""

    shown_first: ClassVar = (
        *("exclude_studies", "exclude_who", "require_studies", "follow_up"),
        *("computers", "tablets", "phones", "min_width", "min_height"),
    )

    exclude_studies: Studies = Field([], max_length=200, title="Keep out people from")
    """Those who took part in any of these studies are turned away."""
    exclude_who: Annotated[
        Literal["began", "completed"],
        Labels(began="Began it", completed="Finished it, or is in it now"),
    ] = Field("began", title="Taking part means")
    """`began` counts everyone who pressed Start, unless they declined consent. The other choice
    lets in those who dropped out or were screened out."""
    require_studies: Studies = Field([], max_length=200, title="Only people who finished")
    """A person must have finished every one of these studies."""
    follow_up: FollowUp | None = Field(None, title="Follow-up")
    """Makes this a later session of another study, for the same people."""
    computers: bool = Field(True, title="Allow computers")
    """Desktops and laptops."""
    tablets: bool = Field(True, title="Allow tablets")
    """Such as an iPad."""
    phones: bool = Field(True, title="Allow phones")
    """The kind of device is what the browser says that it is."""
    min_width: int | None = Field(None, ge=1, le=10_000, title="Narrowest window")
    """In the browser's pixels. A phone has about 390, and a small laptop about 1,280."""
    min_height: int | None = Field(None, ge=1, le=10_000, title="Shortest window")
    """In the browser's pixels. A small laptop has about 600, below the browser's own bars."""

    @model_validator(mode="after")
    def _lets_someone_in(self) -> Self:
        if not self.devices:
            raise ValueError("nobody could enter. Allow `computers`, `tablets` or `phones`.")
        if both := set(self.exclude_studies) & {*self.require_studies, *self.followed}:
            raise ValueError(
                f"'{min(both)}' is both required and under `exclude_studies`, so nobody could "
                "enter. Keep it in one place."
            )
        return self

    def __bool__(self) -> bool:
        return bool(self.studies) or self.limits_devices

    @property
    def followed(self) -> list[str]:
        return [self.follow_up.of] if self.follow_up else []

    @property
    def studies(self) -> list[str]:
        """Every study that it names."""
        return list(dict.fromkeys([*self.exclude_studies, *self.require_studies, *self.followed]))

    @property
    def devices(self) -> list[str]:
        allowed = {"computer": self.computers, "tablet": self.tablets, "phone": self.phones}
        return [kind for kind in allowed if allowed[kind]]

    @property
    def limits_kind(self) -> bool:
        return not (self.computers and self.tablets and self.phones)

    @property
    def limits_window(self) -> bool:
        return bool(self.min_width or self.min_height)

    @property
    def limits_devices(self) -> bool:
        return self.limits_kind or self.limits_window
