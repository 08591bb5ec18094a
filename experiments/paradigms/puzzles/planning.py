"""Deal one participant the puzzles of one phase."""

from random import Random

from experiments.declare import BadSetting
from experiments.paradigms.draw import Draw
from experiments.paradigms.puzzles.settings import PuzzleSettings
from experiments.paradigms.puzzles.trial import Trial
from stimuli.puzzles.clues import ORDERS, objects_right
from stimuli.puzzles.forms import Form, TooFewPuzzles, make_forms
from stimuli.puzzles.generator import Puzzle, marked_objects

SHAPES = ("line", "ring", "triangle")
DEALT = "generated puzzles"


def plan_trials(settings: PuzzleSettings, draw: Draw) -> list[Trial]:
    form = _form(settings, draw)
    trials = [
        Trial(
            item=item,
            form=form,
            solution=puzzle.solution,
            start=_starting_order(settings, puzzle.solution, draw.rng),
            clues=puzzle.clues,
            markers=_markers(settings, item, puzzle),
            difficulty=round(puzzle.difficulty, 4),
        )
        for item, puzzle in _take(settings, form, draw).items()
    ]
    draw.rng.shuffle(trials)
    if settings.attention_check_after is not None:
        wanted = draw.rng.choice(ORDERS)
        start = _starting_order(settings, wanted, draw.rng)
        check = Trial(item="attention", solution=wanted, start=start, attention=True)
        trials.insert(settings.attention_check_after, check)
    return trials


def _form(settings: PuzzleSettings, draw: Draw) -> Form:
    if settings.practice or settings.phase == "during":
        return "training"
    swapped = settings.counterbalance_forms and draw.counterbalance % 2 == 1
    return "B" if (settings.phase == "after") != swapped else "A"


def _take(settings: PuzzleSettings, form: Form, draw: Draw) -> dict[str, Puzzle]:
    """The first puzzles of a form that this participant has not been dealt."""
    recipe = (settings.seed, settings.easiest, settings.hardest)
    own_key = f"{DEALT} {recipe}"
    if any(key.startswith(DEALT) and key != own_key for key in draw.hands):
        raise BadSetting(
            "seed",
            "an earlier step has another `seed`, `easiest` or `hardest`, so the test forms "
            "wouldn't match and a puzzle could come twice. Give every step the same three.",
        )
    try:
        puzzles = make_forms(*recipe)[form]
    except TooFewPuzzles:
        raise BadSetting(
            "easiest",
            f"too few puzzles have a difficulty from {settings.easiest:g} to {settings.hardest:g}. "
            "Widen the range: most are from 14.4 to 15.9.",
        ) from None

    taken = draw.hand(own_key).taken
    left = [item for item in puzzles if item not in taken]
    if len(left) < settings.puzzles:
        raise BadSetting(
            "puzzles",
            f"{settings.puzzles} puzzles are needed, but this phase has {len(left)} left of "
            f"{len(puzzles)}. Nobody sees a puzzle twice, so ask for fewer.",
        )
    dealt = {item: puzzles[item] for item in left[: settings.puzzles]}
    taken.update(dealt)
    return dealt


def _starting_order(settings: PuzzleSettings, solution: str, rng: Random) -> str:
    while True:
        order = rng.choice(ORDERS)
        if objects_right(order, solution) <= settings.start_in_place:
            return order


def _markers(settings: PuzzleSettings, item: str, puzzle: Puzzle) -> dict[str, str]:
    # Seeded by the puzzle, so that it looks the same to everyone.
    rng = Random(f"{settings.seed}:{item}")
    marked = marked_objects(rng, puzzle.solution, settings.markers, settings.marker_reliability)
    return dict(zip(marked, SHAPES, strict=False))
