"""The errors that are the user's to mend."""

import difflib
from collections.abc import Iterable, Sequence

MOST_PROBLEMS_SHOWN = 20


class UserError(Exception):
    """A mistake in a file, a study or a command. The message names place, cause and remedy.

    Commands and admin pages show it as it is, without a traceback.
    """

    def __init__(self, message: str, problems: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.problems = list(problems)

    def __str__(self) -> str:
        lines = [f"  {problem}" for problem in self.problems[:MOST_PROBLEMS_SHOWN]]
        if (hidden := len(self.problems) - MOST_PROBLEMS_SHOWN) > 0:
            lines.append(f"  ... and {hidden:,} more.")
        return "\n".join([self.message, *lines])


class NoTrials(UserError):
    """A table has no rows that count. A report says so, where anything else has to stop."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A remedy for a name that isn't known: the nearest one, or else all of them.

    >>> suggest("TRAILS", ["bank", "trials"])
    "Did you mean 'trials'?"
    >>> suggest("size", ["bank", "trials"])
    'Choose from: bank, trials.'
    """
    names = list(known)
    folded = {name.casefold(): name for name in names}
    if close := difflib.get_close_matches(word.casefold(), folded, n=1, cutoff=0.7):
        return f"Did you mean '{folded[close[0]]}'?"
    if not names:
        return "There are none yet."
    more = ", ..." if len(names) > MOST_PROBLEMS_SHOWN else ""
    return f"Choose from: {', '.join(names[:MOST_PROBLEMS_SHOWN])}{more}."
