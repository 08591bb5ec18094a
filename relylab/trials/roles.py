"""The roles that a trial table's columns can play, and the names that they go by."""

from collections.abc import Mapping

from relylab.errors import UserError
from relylab.quality.evidence import TIMES
from relylab.tables import Table, match_roles, plain_name
from relylab.trials.games import find_game_roles, is_game_role

NAMES = ("participant", "condition", "block", "trial", "item")
ANSWERS = ("truth", "initial", "advice", "final")
# Another platform's column of one of these names may mean anything, so there it needs --map.
TIMING_FLAGS = ("offered", "dismissed", "ai_off")
OWN_FLAGS = ("watched", "bound", "advice_agreed", *TIMING_FLAGS)
FLAGS = (
    *("advice_shown", "requested", "delegated", "advice_optional", "judged_right", "timed_out"),
    *OWN_FLAGS,
)
# Marks that are kept, so that the trials can be split by them.
KEPT_MARKS = ("version", "status", "answer_type")
MARKS = (*KEPT_MARKS, "source", "practice", "attention", "fault", "doubtful", "confidence_scale")
# What exclusion rules read.
CONDUCT = ("excluded_for", "quality_flags", "focus_losses", "reloaded", *TIMES)
PUZZLE_MEASURES = ("objects_right", "solved", "seconds", "requests", "solo_seconds")
PUZZLES = ("phase", *PUZZLE_MEASURES)
RATINGS = ("certainty_rating", "judge_rating")

# Each confidence, and the answer that it is about.
CONFIDENCES = {
    "initial_confidence": "initial",
    "advice_confidence": "advice",
    "final_confidence": "final",
    "judged_probability": "advice",
}
ROLES = (*NAMES, *ANSWERS, *CONFIDENCES, *FLAGS, *MARKS, *PUZZLES, *RATINGS, *CONDUCT)

# Only names that can mean nothing else: `response`, `correct` and `subject` all could.
_ANSWER_WORDS = ("answer", "choice", "decision", "estimate", "prediction", "response")
ALIASES = {
    "participant": ["participant_id", "subject_id", "subj_idx"],
    "truth": ["correct_answer", "right_answer", "true_answer", "ground_truth"],
    "initial": [f"initial_{word}" for word in _ANSWER_WORDS],
    "advice": ["ai_advice", *(f"ai_{word}" for word in _ANSWER_WORDS)],
    "final": [f"final_{word}" for word in _ANSWER_WORDS],
    "advice_confidence": ["ai_confidence"],
}


def is_export(roles: Mapping[str, object]) -> bool:
    return {"source", "version"} <= roles.keys()


def find_roles(table: Table, mapping: Mapping[str, str]) -> dict[str, str]:
    """The column for each role that has one. Every guess is noted on the table."""
    aliases = {role: ALIASES.get(role, []) for role in ROLES}
    of_games = {role: column for role, column in mapping.items() if is_game_role(role)}
    others = {role: column for role, column in mapping.items() if role not in of_games}
    try:
        found = match_roles(table.columns, aliases, others)
        # In a bank, `answer` is the right answer. Among people's trials it may well be theirs.
        is_bank = "advice" in found and ("final" in found or "participant" not in found)
        if is_bank and "truth" not in found:
            found = match_roles(table.columns, aliases | {"truth": ["answer"]}, others)
        has_answers = bool(found.keys() & {*ANSWERS, "objects_right", "certainty_rating"})
        found |= find_game_roles(table, of_games, found, has_answers=has_answers)
    except UserError as error:
        raise UserError(f"{table.name}: {error}") from None

    if "objects_right" not in found:  # `phase` and `seconds` then mean something else
        found = {role: column for role, column in found.items() if role not in PUZZLES}

    # Alone, either name could mean something else.
    if not {*RATINGS} <= found.keys():
        found = {role: column for role, column in found.items() if role not in RATINGS}

    declared = {plain_name(role) for role in mapping}
    if not is_export(found):
        unmapped = {role for role in OWN_FLAGS if plain_name(role) not in declared}
        if len({*TIMING_FLAGS, "offer_reason", "item_kind"} & {*table.columns}) > 1:
            unmapped -= {*TIMING_FLAGS}  # together, they can mean nothing else
        found = {role: column for role, column in found.items() if role not in unmapped}
    elif "block" in found:  # a factor may have one of these names, and factors stand before it
        factors = {*TIMING_FLAGS} & {*table.columns[: table.columns.index(found["block"])]}
        found = {role: column for role, column in found.items() if role not in factors}
    guesses = [
        f"'{column}' as {role}"
        for role, column in found.items()
        if plain_name(role) not in {plain_name(column), *declared}
    ]
    if guesses:
        table.notes.append(f"Read {', '.join(guesses)}. Use --map ROLE=COLUMN to change that.")
    return found
