"""The parts of Prolific's replies that are used. Amounts are in cents."""

from typing import Annotated, Any

from pydantic import AfterValidator, AliasChoices, AwareDatetime, BaseModel, BeforeValidator, Field

Id = Annotated[str, Field(pattern=r"^[-\w]{1,200}$")]
Text = Annotated[str, BeforeValidator(lambda text: str(text or "").replace("\0", ""))]
State = Annotated[Text, AfterValidator(lambda text: text.replace("_", " ")[:40])]
Cents = Annotated[int, BeforeValidator(lambda n: round(n) if isinstance(n, float) else n)]
"""Fees are a share of an amount, so they may come with a fraction."""


class Code(BaseModel):
    code: Text = ""


class RemoteStudy(BaseModel):
    id: Id
    status: State
    name: Text = ""
    internal_name: Text = ""
    reward: int = Field(ge=0)
    places: int = Field(ge=0, validation_alias="total_available_places")
    minutes: int | None = Field(None, ge=0, validation_alias="estimated_completion_time")
    currency: Text = Field("", validation_alias="currency_code")
    link: Text = Field("", validation_alias="external_study_url")
    codes: list[Code] | None = Field(None, validation_alias="completion_codes")
    workspace: Text = ""


class RemoteSubmission(BaseModel):
    """A row of the list, or the detail. Only the detail is sure to have the last two fields."""

    id: Id
    status: State
    participant_id: Id = Field(validation_alias=AliasChoices("participant_id", "participant"))
    entered_code: Text = Field("", validation_alias=AliasChoices("entered_code", "study_code"))
    started_at: AwareDatetime | None = None
    completed_at: AwareDatetime | None = None
    study_id: Text = ""
    bonus_payments: list[int] | None = None


class BonusBatch(BaseModel):
    id: Id
    amount: int
    fees: Cents
    vat: Cents
    total_amount: Cents


class HookSecret(BaseModel):
    value: Text = Field("", repr=False)


class Subscription(BaseModel):
    id: Id
    event_type: Text = ""
    target_url: Text = ""
    is_enabled: bool = False


class Page(BaseModel):
    results: list[dict[str, Any]]
    links: dict[str, dict[str, Any] | None] | None = Field(None, validation_alias="_links")

    @property
    def is_last(self) -> bool:
        return self.links is not None and not (self.links.get("next") or {}).get("href")
