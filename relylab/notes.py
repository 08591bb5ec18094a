"""Notes for readers who have no command line, as in the admin."""

import re
from collections.abc import Collection

OPTION = r"(?<![^\s(`])--[a-z]"
SPLIT = re.compile(r"(?<!\S)--by (\S+)(?= compares| separates)")


def without_options(note: str, splits: Collection[str] = ()) -> str:
    """The note, less its advice on options. `splits` are the columns that the page can split by.

    >>> without_options("Runs that expired are counted. --status completed leaves them out.")
    'Runs that expired are counted.'
    >>> without_options("They are pooled. --by display compares them.", ["display"])
    'They are pooled. “Split by display” compares them.'
    >>> without_options("Left out 3 trials with labels (--labels picks those).")
    'Left out 3 trials with labels.'
    """
    note = re.sub(r"^--[a-z-]+: ", "", note)  # an error's place
    note = SPLIT.sub(lambda by: f"“Split by {by[1]}”" if by[1] in splits else by[0], note)
    note = re.sub(
        rf" \({OPTION}[^)]*\)|(?:, as can|, and|:) (?:add )?{OPTION}.*?(?=\.(?: |$))", "", note
    )
    sentences = re.split(r"(?<=\.) ", note)
    return " ".join(sentence for sentence in sentences if not re.search(OPTION, sentence)) or note
