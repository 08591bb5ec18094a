from typing import Annotated, ClassVar

from pydantic import Field, field_validator

from experiments.declare import Markdown, Model, Names, Rows, Text, matching
from relylab.tables import plain_name

MOST_EXPERTS = 12
USUAL_WARM_UP = 20

ExpertName = Annotated[
    Text,
    matching(
        r"[^\W_][\w-]{0,39}",
        "An expert's name is up to 40 letters, digits, _ and -, such as reader_a.",
    ),
]


class PanelSettings(Model):
    shown_first: ClassVar = ("bank", "experts", "question", "text", "error_rate")

    bank: Annotated[Text, Names("banks")]
    """The items to label. All have the same options, which are the classes. The classifier's
    probabilities are in the columns `p_<class>`, and no right answer is needed."""
    experts: Annotated[list[ExpertName], Rows("expert", at_first=3)]
    """A name for each, such as reader_a. Each gets a link of their own, and their labels stand in
    downloads as `expert_<name>`. An odd number makes ties rarer."""
    error_rate: float = Field(0.01, ge=0, lt=0.5)
    """Nobody more is asked about an item once the model's chance of missing the whole panel's most
    common label is this low. At 0, experts are asked until no vote could change it."""
    warm_up: int = Field(USUAL_WARM_UP, ge=1, le=1000, title="Warm-up items")
    """Every expert labels this many items first, from which the model learns how they agree."""
    absent_after_minutes: float = Field(30, gt=0, le=525_600, title="Absent after, in minutes")
    """An expert who has been silent this long holds up no item: it goes to someone else. Their
    late label still counts."""
    may_pass: bool = Field(True, title="Experts may pass")
    """Whether an expert can say that they can't judge an item."""
    question: Text | None = None
    """What is asked of every item, above the classes. By default, “Which label fits best?”"""
    text: Markdown = Field("", title="Guidelines")
    """How to label. Experts read it before they start, and can open it under every item."""

    @field_validator("experts")
    @classmethod
    def _a_panel(cls, names: list[str]) -> list[str]:
        if not 2 <= len(names) <= MOST_EXPERTS:
            raise ValueError(
                f"a panel takes from 2 to {MOST_EXPERTS} experts, not {len(names)}. "
                "List a name for each, such as reader_a."
            )
        first: dict[str, str] = {}
        for name in names:
            if (other := first.get(plain_name(name))) == name:
                raise ValueError(f"'{name}' is listed twice. Give each expert their own name.")
            if other:
                raise ValueError(
                    f"'{other}' and '{name}' would be the same column in a download. Rename one."
                )
            first[plain_name(name)] = name
        return names
