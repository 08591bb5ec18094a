"""A study file's settings for where people come from, and how they get back."""

from typing import Annotated, Literal

from pydantic import Field

from experiments.declare import Labels, Model, Text, matching

Address = Annotated[str, matching(r"https?://\S+", "Give a whole address, with https://.")]
RecruiterName = Annotated[
    Literal["link", "prolific", "mturk", "connect"],
    Labels(link="A plain link", mturk="MTurk"),
]


class Completion(Model):
    code: Text | None = None
    """The code that everyone who finishes gets, as Prolific needs. Without it, each run gets its
    own."""
    screened_out_code: Text | None = None
    """The code for those who fail a check. Without it, they get none."""
    return_url: Address | None = Field(None, title="Return link")
    """A link back to the recruiter, shown with the code. `{code}` stands for the code."""
