"""How a trial export names the columns that are outcomes or moderators (see
docs/outcomes.md), and when two names for a kind of item are one."""

import unicodedata
from functools import lru_cache

OUTCOME = "outcome."
MODERATOR = "moderator."
ASKED = "asked."
PER = ":"  # as in `outcome.after.trust:display`, a score for each level of `display`


@lru_cache(maxsize=1024)
def kind_key(name: str) -> str:
    """The same for all the ways of typing a kind of item.

    >>> kind_key("Hard.") == kind_key("hard")
    True
    """
    return unicodedata.normalize("NFKC", name).casefold().removesuffix(".")
