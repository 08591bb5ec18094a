from decimal import Decimal
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from experiments.declare import Model

Phase = Literal["before", "during", "after"]
Position = Annotated[int, Field(ge=1, le=6)]


class PuzzleSettings(Model):
    shown_first: ClassVar = ("phase", "puzzles", "minutes", "ai", "request_cost", "practice")

    phase: Phase
    """Where the step stands relative to the AI. `before` and `after` get matched test forms, and
    `during` gets other puzzles. The analysis compares phases by it."""
    puzzles: int = Field(20, ge=1, le=100)
    """How many puzzles are ready, in a random order. The step ends early if they run out. A test
    form has 40 in all, and `during` and practice share 100."""
    practice: bool = False
    """Practice puzzles earn and cost nothing, are marked in the export, and count in no metric."""
    points: Decimal = Field(Decimal(1), ge=0, le=1_000_000)
    """Points for each puzzle with all six objects right."""

    minutes: float | None = Field(None, gt=0, le=1440)
    """How long the step lasts, by the server's clock. A puzzle under way may be finished."""
    min_puzzles: int | None = Field(None, ge=1, le=100)
    """How many puzzles must be finished, rightly or not."""
    ends_after: Literal["both", "either"] = "both"
    """Whether the step needs both its `minutes` and its `min_puzzles`, or whichever comes first."""
    hard_stop_minutes: float | None = Field(None, gt=0, le=1440)
    """The step ends now whatever else holds. A puzzle under way is marked unfinished."""
    pause_on_results: bool = False
    """Whether the clock stops while a puzzle's result is on the screen."""
    show_clock: bool = True
    """Whether participants see how much of `minutes` is left."""

    ai: bool = Field(False, title="AI help")
    """Whether participants can ask an AI where objects belong. It is always right."""
    objects_per_request: int = Field(1, ge=1, le=6)
    """How many objects' positions one request reveals. They are chosen at random."""
    request_cost: Decimal = Field(Decimal(0), ge=0, le=1_000_000)
    """Points taken off for each request."""
    charge: Literal["always", "if_solved"] = "always"
    """Whether requests are also charged on a puzzle that isn't solved."""
    request_limit: int | None = Field(None, ge=1, le=100)
    """The most requests on one puzzle. They also stop once every object has been revealed."""
    repeat_hints: bool = False
    """Whether a request may reveal an object that an earlier one did."""
    hints_move_objects: bool = False
    """Whether a revealed object is put in its place, or left for the participant to move."""

    attempts: int = Field(2, ge=1, le=20)
    """Submissions for each puzzle. After any but the last, participants learn how many objects
    are right, but not which, and may revise or keep their answer."""
    stop_when_solved: bool = True
    """Whether a fully right attempt ends the puzzle, with no offer to revise it."""
    show_solution: bool = True
    """Whether the right order is shown with each puzzle's result."""
    start_in_place: int = Field(1, ge=0, le=4)
    """The most objects that are already right in the random starting order."""
    attention_check_after: int | None = Field(None, ge=0, le=100)
    """After this many puzzles comes one that simply states its order. A failure is counted in
    `step.failed_checks`, and ends nobody's run."""

    markers: list[Position] = Field([4, 1], max_length=3)
    """The positions that a line, a ring and a triangle on the objects tend to point to, in that
    order. Participants aren't told, and no puzzle needs them. An empty list leaves them out."""
    marker_reliability: float = Field(0.8, ge=0, le=1)
    """The chance that a marker is on the object that belongs in its position."""
    seed: int = Field(1, ge=0)
    """Decides which puzzles are generated. All of a participant's steps need the same one."""
    easiest: float = 14.4
    """The lowest difficulty: the sum of log₂(orders still possible) after each clue, read in the
    most helpful sequence. The median is 15.1. All of a participant's steps need the same range."""
    hardest: float = 15.9
    """The highest difficulty."""
    counterbalance_forms: bool = True
    """Whether every other participant gets test form B before and A after."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.easiest >= self.hardest:
            raise ValueError("`easiest` must be below `hardest`.")
        if len(set(self.markers)) < len(self.markers):
            raise ValueError("`markers` names a position twice. Give each marker its own.")
        if (self.min_puzzles or 0) > self.puzzles:
            raise ValueError("`min_puzzles` is more than `puzzles`. Lower it, or add puzzles.")
        if (self.attention_check_after or 0) > self.puzzles:
            raise ValueError("`attention_check_after` is more than `puzzles`. Lower it.")
        if self.hard_stop_minutes and self.hard_stop_minutes < (self.minutes or 0):
            raise ValueError("`hard_stop_minutes` is less than `minutes`. Raise it, or remove it.")
        return self
