"""The figures of the Panel tab. The database sums them, so no page reads every label."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from math import ceil
from typing import NamedTuple

import numpy as np
from django.db.models import Count, Exists, F, OuterRef, Sum

from participants.panel.answers import answers_to, as_votes, questions_about
from participants.panel.brief import Brief, brief_of
from participants.panel.models import Case, Panel, Question
from participants.panel.roster import Member, members_of
from participants.panel.verdicts import NOT_BEGUN, Verdict, verdict_of
from relylab.models.experts import UNASKED

FINISHED = (Case.State.DECIDED, Case.State.SETTLED, Case.State.TIE)
STATES = (*FINISHED, Case.State.BEST_AVAILABLE, Case.State.OPEN)
LABELLED, PASSED, NO_IMAGE = Question.Outcome
MOST_BARS = 30
MOST_FOR_RANDOM_ORDER = 100


class Load(NamedTuple):
    member: Member
    passed: int
    """By their own choice."""
    no_image: int
    queue: int
    kept: int
    """Items that closed without them, and that their label could improve."""
    warm_up: int
    """How much of it they have left."""


class Share(NamedTuple):
    state: str
    title: str
    items: int
    start: float
    width: float
    """Both in percent of the bank."""


class Bar(NamedTuple):
    first: int
    last: int
    questions: float
    """For each item."""


class Overview:
    def __init__(self, panel: Panel, now: datetime) -> None:
        self.panel, self.brief = panel, brief_of(panel.version_id)
        self.members = members_of(panel, now)
        self.items = len(self.brief.items)
        self.experts = sum(not member.has_withdrawn for member in self.members)
        self.cases = Case.objects.filter(panel=panel)
        self.counts = Counter(dict(self.cases.values_list("state").annotate(Count("pk"))))
        self.finished = sum(self.counts[state] for state in FINISHED)
        self.best_available = self.counts[Case.State.BEST_AVAILABLE]
        self.ties = self.counts[Case.State.TIE]
        self.in_review = self.cases.filter(stale=True).count()
        self.is_fitting = panel.expects_a_fit(now)

        questions = Question.objects.filter(case__panel=panel)
        self.answered = questions.filter(state=Question.State.ANSWERED)
        self.answers = self.answered.count()
        """All labels and passes, whatever became of their items."""
        self.loads = self._loads()
        self.no_image = sum(load.no_image for load in self.loads)
        labels = Question.objects.filter(case=OuterRef("pk"), outcome=LABELLED)
        unlabelled = self.cases.filter(~Exists(labels))
        self.short_unlabelled = unlabelled.filter(state=Case.State.BEST_AVAILABLE).count()
        self.settled_unlabelled = unlabelled.filter(state=Case.State.SETTLED).count()

        # A saving is a question that was never put, and never will be, on an item that needs no
        # more. So none is in the warm-up, which everyone owes, or was shown to someone who left it.
        self.asked = self.answered.filter(case__state__in=FINISHED).count()
        self.everyone = self.finished * self.experts
        later = self.cases.filter(state__in=FINISHED, place__gte=self.brief.warm_up)
        self.saved = later.count() * self.experts - questions.filter(case__in=later).count()
        self.sampled, self.random_order = self._random_order()

        estimated = self.cases.filter(state__in=[Case.State.SETTLED, Case.State.BEST_AVAILABLE])
        sums = estimated.aggregate(
            errors=Sum(1 - F("certainty"), default=0.0), unknown=Count("pk") - Count("certainty")
        )
        self.errors, self.without_certainty = sums["errors"], sums["unknown"]
        self.with_certainty = self.finished + self.best_available - self.without_certainty

    @property
    def awaited(self) -> list[Load]:
        """Those who could still improve an item."""
        return [load for load in self.loads if load.kept or load.warm_up]

    @property
    def is_past_help(self) -> bool:
        """Whether some items are short of the error rate, and nobody is left to ask about them."""
        if self._awaits_news or not self.best_available:
            return False
        seats = [member.seat.pk for member in self.members if not member.is_gone]
        hopes = Question.objects.filter(case=OuterRef("pk"), seat__in=seats, trial=None)
        return self.cases.filter(~Exists(hopes), state=Case.State.BEST_AVAILABLE).exists()

    @property
    def may_reopen(self) -> bool:
        """Whether an item that is settled now may yet be put in doubt."""
        return self._awaits_news and self.counts[Case.State.SETTLED] > 0

    @property
    def _awaits_news(self) -> bool:
        return self.is_fitting or self.in_review > 0 or any(load.warm_up for load in self.loads)

    @property
    def at_random(self) -> float | None:
        return self.random_order and self.random_order * self.finished

    def shares(self) -> list[Share]:
        counts = {state.value: (state.label, self.counts[state]) for state in STATES}
        counts[NOT_BEGUN] = "Not begun", self.items - self.counts.total()
        shares, start = [], 0.0
        for state, (title, items) in counts.items():
            if items:
                shares.append(Share(state, title, items, start, 100 * items / self.items))
                start += shares[-1].width
        return shares

    def bars(self) -> list[Bar]:
        """Along the order of asking, in even stretches."""
        begun = self.panel.begun
        size = max(5, ceil(begun / MOST_BARS))
        stretches = self.answered.annotate(stretch=F("case__place") / size).values_list("stretch")
        asked = dict(stretches.annotate(Count("pk")))
        ends = [(start, min(start + size, begun)) for start in range(0, begun, size)]
        return [Bar(a + 1, b, asked.get(a // size, 0) / (b - a)) for a, b in ends]

    def _loads(self) -> list[Load]:
        waiting = Question.objects.filter(seat__panel=self.panel, trial=None)
        waiting = waiting.filter(case__place__gte=self.brief.warm_up)
        counted = waiting.values_list("seat", "state").annotate(Count("pk"))
        counts = Counter({(seat, state): number for seat, state, number in counted})
        outcomes = self.answered.values_list("seat", "outcome").annotate(Count("pk"))
        given = Counter({(seat, outcome): number for seat, outcome, number in outcomes})
        loads = []
        for member in self.members:
            deferred, queued, shown, lapsed, _ = (counts[member.seat.pk, s] for s in Question.State)
            warm_up = max(0, self.brief.warm_up - member.seat.answered)
            left = (0, 0, 0) if member.is_gone else (queued + shown, deferred + lapsed, warm_up)
            passed, no_image = given[member.seat.pk, PASSED], given[member.seat.pk, NO_IMAGE]
            loads.append(Load(member, passed, no_image, *left))
        return loads

    def _random_order(self) -> tuple[int, float | None]:
        """Its exact cost on the warm-up items that everyone labelled, which are a fair sample."""
        from relylab.fits.expert_query.baselines import random_order_queries

        warm_up = self.cases.filter(place__lt=min(self.brief.warm_up, MOST_FOR_RANDOM_ORDER))
        by_case = _by_case(list(warm_up.values_list("pk", flat=True)))
        votes = [as_votes(answers_to(each), self.brief) for each in by_case.values()]
        whole = [each for each in votes if UNASKED not in each]
        if not whole:
            return 0, None
        return len(whole), random_order_queries(np.array(whole), len(self.brief.classes))


class Cell(NamedTuple):
    """One expert, on one item."""

    label: str | None
    note: str
    chances: list[tuple[str, float]]
    """Of each label that they might give, the likeliest first."""


class Line(NamedTuple):
    number: int
    item: str
    question: str
    verdict: Verdict
    cells: list[Cell]


def lines_of(cases: Sequence[Case], members: list[Member], brief: Brief) -> list[Line]:
    by_case, lines = _by_case([case.pk for case in cases]), []
    for case in cases:
        answers, item = answers_to(by_case[case.pk]), brief.items[case.place]
        questions = {each.seat.place: each for each in by_case[case.pk]}
        cells = []
        for member in members:
            chances = zip(brief.classes, case.unasked.get(member.name, ()), strict=False)
            label, question = answers.get(member.place), questions.get(member.place)
            note = _note(question, member)
            cells.append(Cell(label, note, sorted(chances, key=lambda each: -each[1])))
        verdict = verdict_of(case, answers, brief)
        lines.append(Line(case.place + 1, item.id, item.question, verdict, cells))
    return lines


def _note(question: Question | None, member: Member) -> str:
    if member.has_withdrawn:
        return "Withdrew"
    if question is None or (member.is_gone and question.trial is None):
        return "Not asked"
    if question.state != Question.State.ANSWERED:
        return "Being asked" if member.is_here else "Kept for them"
    if question.outcome != LABELLED:
        return question.get_outcome_display()
    if question.certainty is None or question.fit is None:
        return question.get_reason_display()
    return f"{question.get_reason_display()}, at {question.certainty:.0%}"


def _by_case(cases: list[int]) -> dict[int, list[Question]]:
    found = defaultdict[int, list[Question]](list)
    for question in questions_about(cases):
        found[question.case_id].append(question)
    return found
