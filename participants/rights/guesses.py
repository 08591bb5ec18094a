"""Limit wrong receipts, knowing nothing of who sends them.

They are counted by their first two letters, so that a flood of guesses can't easily shut everyone
out. The counts are in each process's memory, since a guess should cost the database no write.
"""

from collections import Counter
from time import monotonic

WRONG_IN_A_MINUTE = 5


class Guesses:
    def __init__(self) -> None:
        self._minute, self._wrong = 0, Counter[str]()

    def too_many_like(self, receipt: str) -> bool:
        return self._this_minute()[receipt[:2]] >= WRONG_IN_A_MINUTE

    def note_wrong(self, receipt: str) -> None:
        self._this_minute()[receipt[:2]] += 1

    def _this_minute(self) -> Counter[str]:
        if (minute := int(monotonic() // 60)) != self._minute:
            self._minute, self._wrong = minute, Counter()
        return self._wrong
