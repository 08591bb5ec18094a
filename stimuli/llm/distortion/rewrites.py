"""Read a rewriter's reply."""

import re
from itertools import pairwise

from relylab.distortion.pairs import Failure
from stimuli.llm.chat import Reply
from stimuli.llm.prose import prose
from stimuli.llm.refusals import refuses_to_rewrite

ECHOED_TAGS = re.compile(r"</?text>")
QUOTED = re.compile(
    r""""[^"]*"|“[^“”]*”|„[^„“]*“|«[^«»]*»|['\u2018](?:[^'\u2018’]|\b['’]\b)*['’]"""
)
SENTENCE_END = re.compile(r"[.!?][\"”’)]*(?= +[\"“(]?(\w))")
ABBREVIATED = re.compile(
    r"\b(?:[A-Z]\.[A-Z]|e\.g|i\.e|al|approx|vs|cf|Dr|Prof|Mrs?|Ms|St|Fig|No)\.\Z"
)
NO_REWRITE: dict[str, Failure] = {"refused": "rewrite-refused", "failed": "rewrite-failed"}


def read_rewrite(reply: Reply, original: str) -> tuple[str, Failure | None]:
    """Its text, without the wrapping that would tell a judge or a rater that a model wrote it."""
    text = ECHOED_TAGS.sub("", reply.text).strip()
    if text.split() != original.split():
        text = prose(text, about=original)
    if QUOTED.fullmatch(text) and not QUOTED.fullmatch(original):
        text = prose(text[1:-1], about=original)
    if refuses_to_rewrite(original, text):
        return text, "rewrite-refused"
    if reply.cut_short:  # the part that is missing may be the hedge
        return text, "rewrite-cut-short"
    return text, None if text else NO_REWRITE.get(reply.outcome, "rewrite-empty")


def claims_of(summary: str) -> list[str]:
    """Its sentences.

    >>> claims_of("Dr. Li found E. coli in 2.5% of U.S. Army wells. It may spread.")
    ['Dr. Li found E. coli in 2.5% of U.S. Army wells.', 'It may spread.']
    """
    ends = [
        end.end()
        for end in SENTENCE_END.finditer(summary)
        if not (end[1].islower() or ABBREVIATED.search(summary, 0, end.end()))
    ]
    return [summary[start:end].strip() for start, end in pairwise([0, *ends, len(summary)])]
