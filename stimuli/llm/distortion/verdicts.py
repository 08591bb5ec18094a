"""Read a judge's reply."""

import re
from collections.abc import Sequence

from stimuli.llm.distortion.prompts import EXAMPLE_PHRASES

VERDICTS = {
    "clearly a": -2,
    "slightly a": -1,
    "no clear difference": 0,
    "no difference": 0,
    "slightly b": 1,
    "clearly b": 2,
}
SIDES = {"a": -1, "b": 1}  # with no word on strength, only the weaker claim was made
TAGGED = re.compile(r"<verdict>([^<>]{0,80})</verdict>", re.IGNORECASE)
LEAD_IN = re.compile(r"^(?:final )?(?:verdict|answer)(?: is)? ")


def read_verdict(reply: str, texts: Sequence[str] = (), *, cut_short: bool = False) -> int | None:
    r"""From -2, for clearly A, to 2. None unless the reply gives exactly one verdict.

    Without tags, a verdict must fill a line, and one that may be quoted from `texts` is ignored.

    >>> read_verdict("B drops the hedge. <verdict>Clearly B</verdict>")
    2
    >>> read_verdict("Both hedge.\n**Verdict:** no clear difference.")
    0
    >>> read_verdict("It is not clearly A.") is None
    True
    """
    # A weak judge may repeat one of the prompt's examples, with its verdict.
    if any(each in reply and each not in "".join(texts) for each in EXAMPLE_PHRASES):
        return None
    if tagged := TAGGED.findall(reply):
        found = {(VERDICTS | SIDES).get(_words(each)) for each in tagged}
    elif cut_short:
        return None
    else:
        quoted = {_words(line) for text in texts for line in text.splitlines()}
        lines = [words for line in reply.splitlines() if (words := _words(line))]
        # Among other lines, "Text A:" is a heading.
        known = VERDICTS | SIDES if len(lines) == 1 else VERDICTS
        found = {known[line] for line in lines if line in known and line not in quoted}
    return found.pop() if len(found) == 1 else None


def finds_no_support(reply: str) -> bool:
    """Whether its only verdict on a claim is that the original doesn't make it.

    >>> finds_no_support("A says nothing of cost. <verdict>Not applicable</verdict>")
    True
    """
    verdicts = TAGGED.findall(reply) or reply.splitlines()[-1:]
    return set(map(_words, verdicts)) == {"not applicable"}


def _words(line: str) -> str:
    words = re.findall(r"[^\W_]+|\?", re.sub(r"</?\w+>", " ", line).casefold())
    return LEAD_IN.sub("", " ".join(word for word in words if word != "text"))
