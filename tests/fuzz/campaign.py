"""Run seeded cases. Each must be accepted or refused: anything else is a finding."""

import signal
import traceback
from collections import Counter
from contextlib import contextmanager
from random import Random

from django.db import transaction

CPU_SECONDS = 30


class Hang(BaseException):
    """Not an `Exception`, so that no handler in the code under test can swallow it."""


@contextmanager
def cpu_limit(seconds=CPU_SECONDS):
    """It counts this process's own work, so a busy machine can't trip it."""

    def interrupt(*_):
        raise Hang(f"over {seconds} s of CPU")

    before = signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


class Campaign:
    def __init__(self, name, seed=0, scale=1, cpu_seconds=CPU_SECONDS):
        self.name, self.seed, self.scale, self.cpu_seconds = name, seed, scale, cpu_seconds
        self.outcomes = Counter()
        self.findings = {}

    def cases(self, count):
        """A generator for each, so that a case is the same at any scale."""
        return (Random(f"{self.name}:{self.seed}:{n}") for n in range(count * self.scale))

    @contextmanager
    def trying(self, what):
        """Only the first finding at each line of code is kept, and the campaign goes on."""
        try:
            with transaction.atomic(), cpu_limit(self.cpu_seconds):
                yield
        except (Exception, Hang) as error:
            frames = traceback.extract_tb(error.__traceback__)
            ours = [frame for frame in frames if "/lib/python" not in frame.filename]
            trace = "".join(traceback.format_list([*ours[-3:], frames[-1]]))
            self.findings.setdefault(trace, f"{ascii(error)[:300]}\nfrom {ascii(what)[:700]}")

    def count(self, *, accepted):
        self.outcomes["accepted" if accepted else "refused"] += 1

    def conclude(self):
        """Also fails if nearly every case was turned away at the door, or nearly none."""
        total = self.outcomes.total()
        share = self.outcomes["accepted"] / max(total, 1)
        print(f"\n{self.name}: {total:,} cases, {share:.0%} accepted")
        if self.findings:
            raise AssertionError("\n\n".join(map("".join, self.findings.items())))
        assert 0.05 < share < 0.95
