"""What settings are declared with, here and in `experiments.declare`."""

from pydantic import BaseModel, ConfigDict


class Model(BaseModel):
    """Each field's docstring is its help text, in the docs, the schema and the codebook."""

    model_config = ConfigDict(
        allow_inf_nan=False, extra="forbid", frozen=True, use_attribute_docstrings=True
    )


def is_empty(value: object) -> bool:
    """For `exclude_if`, so that a study that doesn't use a newer setting keeps its digest."""
    return not value


class Names:
    """In `Annotated`, marks text that names something, so that the builder offers a list.

    A paradigm can ask for `banks` or `advisers`.
    """

    def __init__(self, of: str) -> None:
        self.names_of = of


class Rows:
    """In `Annotated`, names one row of a list for the builder, and says how many to start with.

    `headings` go above a mapping's keys and its values.
    """

    def __init__(
        self, noun: str, at_first: int | None = None, *, headings: tuple[str, str] | None = None
    ) -> None:
        self.noun, self.at_first, self.headings = noun, at_first, headings
