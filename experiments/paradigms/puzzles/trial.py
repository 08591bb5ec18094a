"""One puzzle: as planned, as worked on, and as exported."""

from typing import Literal, Self

from experiments.declare import Model
from experiments.paradigms.base import Client
from experiments.paradigms.puzzles.settings import Phase
from stimuli.puzzles.clues import Clue
from stimuli.puzzles.forms import Form


class Trial(Model):
    item: str
    solution: str
    start: str
    clues: tuple[Clue, ...] = ()
    markers: dict[str, str] = {}
    """Shapes, by the object that carries each."""
    form: Form | None = None
    difficulty: float | None = None
    attention: bool = False


class Attempt(Model):
    order: str
    right: int
    seconds: float


class Work(Model):
    """What has been done on the current puzzle."""

    order: str
    moves: int = 0
    requests: int = 0
    first_request_seconds: float | None = None
    hints: list[tuple[str, int]] = []
    """Each revealed object, and its position."""
    attempts: list[Attempt] = []
    just_asked: bool = False
    """Whether the newest thing on the screen is a hint, rather than feedback."""
    done: bool = False
    hidden_ms: float = 0
    focus_losses: int = 0
    reloaded: bool = False

    def changed(self, **values: object) -> Self:
        return self.model_copy(update=values)

    def with_object_at(self, moved: str, position: int) -> Self:
        """It swaps with the object that was there, so that the other four stay put."""
        displaced = self.order[position - 1]
        swap = str.maketrans(moved + displaced, displaced + moved)
        return self.changed(order=self.order.translate(swap))

    def with_screen_measured(self, client: Client) -> Self:
        return self.changed(
            hidden_ms=self.hidden_ms + client.hidden_ms,
            focus_losses=self.focus_losses + client.focus_losses,
            reloaded=self.reloaded or client.reloaded,
        )


class PhaseState(Model):
    finished: int = 0
    """Puzzles, not counting an attention check."""
    paused_seconds: float = 0
    work: Work | None = None


class PuzzleRow(Model):
    item: str
    """The puzzle's id. A-01 and B-01 are twins, and so on."""
    phase: Phase
    """Before, during or after the time with the AI, or the same time in a control condition."""
    form: Form | None
    """The set that the puzzle is from."""
    practice: bool
    """Whether it was practice."""
    attention: bool
    """Whether it was an attention check."""
    fault: Literal["unfinished"] | None
    """`unfinished` if the hard stop cut the puzzle short."""
    objects_right: int | None
    """Objects in their right position in the final attempt, from 0 to 6."""
    solved: bool | None
    """Whether all six were right."""
    seconds: float
    """From display to the final submission or the hard stop, by the server's clock."""
    requests: int | None
    """Requests for help. Empty where none was on offer."""
    solo_seconds: float
    """Seconds until the first request, or all of them if there was none."""
    revealed: str | None
    """The objects whose positions the AI gave, in the sequence given."""
    points: float
    """Points earned, less the cost of requests."""
    attempts: int
    """Answers submitted. Keeping an answer doesn't count as another."""
    first_objects_right: int | None
    """Objects in their right position in the first attempt."""
    first_seconds: float | None
    """From display to the first submission."""
    moves: int
    """Swaps that the participant made. The event table has each, with its time."""
    start_order: str
    """The objects as first shown, from the left."""
    final_order: str
    """The objects as the participant left them."""
    solution: str
    """The right order."""
    clues: str
    """The clues, in the sequence shown."""
    markers: str
    """Each marker's shape, and the object that carried it."""
    difficulty: float | None
    """The sum of log₂(orders still possible) after each clue, in the most helpful sequence."""
    hidden_ms: float
    """How long the page was hidden, as the browser reports it."""
    focus_losses: int
    """How often the window lost the focus."""
    reloaded: bool
    """Whether the page was loaded again during the puzzle."""
