"""Who is asked what. A sitting is one short turn at a panel, under its lock."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet

from experiments.paradigms.expert_labels.bank import probabilities_of
from participants.models import Trial
from participants.panel.answers import Answers, answers_to, as_votes, questions_about
from participants.panel.brief import brief_of
from participants.panel.fitting import forecaster_of
from participants.panel.models import Case, Panel, Question
from participants.panel.roster import Member, members_of
from relylab.models.experts import Outlook, is_decided, leaders, next_refit

REVIEWS = 15
"""Of items, in one sitting. They bound its cost, and so how long the lock is held."""
QUEUE = 2
"""The questions to have ready for an expert, behind the one on their screen."""
OPEN_FOR_EACH = 6
"""With this many open questions for each expert, no new item is taken up."""

DEFERRED, QUEUED, SHOWN, LAPSED, ANSWERED = Question.State


class Sitting:
    """The caller holds the panel's lock, and calls `close` before letting go of it."""

    def __init__(self, panel: Panel, now: datetime) -> None:
        self.panel, self.now, self.brief = panel, now, brief_of(panel.version_id)
        self.members = members_of(panel, now)
        for member in self.members:
            if member.seat.pk is None:
                member.seat.save()
        self.forecaster = forecaster_of(panel)
        self.fit = panel.fit_number if self.forecaster else None
        self.reviews_left = REVIEWS
        self.looking: Member | None = None

    @property
    def is_spent(self) -> bool:
        """Whether there may be more to do than this sitting had time for."""
        return self.reviews_left <= 0

    def catch_up(self) -> None:
        """Take in new labels, and take back the questions of those who aren't here."""
        for member in self.members:
            self._take_in(member)
        absent = [member for member in self.members if not member.is_here]
        held = self._questions(absent, QUEUED, SHOWN)
        if cases := list(held.values_list("case", flat=True)):
            held.filter(state=SHOWN).update(state=LAPSED)
            held.update(state=DEFERRED)
            Case.objects.filter(pk__in=cases).update(stale=True)
        # Those that were being asked come first, however many others are in doubt.
        self._review_stale(self.panel.cases.filter(pk__in=cases))

    def review_stale(self) -> None:
        self._review_stale(self.panel.cases.all())

    def serve(self, member: Member) -> int | None:
        """The place of the item to show them now, if this sitting finds one."""
        self.looking = member
        # They are asking for an item, so one that was meant for their screen never got there.
        for lost in self._questions([member], SHOWN, LAPSED).select_related("case"):
            lost.delete()
            self._review(lost.case)
        if member.seat.answered < self.brief.warm_up:
            return self._show_warm_up(member)
        while not self.is_spent:
            self.fill_queue(member, 1)
            queue = self._questions([member], QUEUED).select_related("case").order_by("case")
            if (question := queue.first()) is None:
                break
            if question.case.stale or question.fit != self.fit:
                self._review(question.case)  # a newer fit may need nobody, or someone else
                continue
            question.state, question.shown_at = SHOWN, self.now
            question.save()
            self.fill_queue(member, QUEUE)
            return question.case.place
        return None

    def fill_queue(self, member: Member, length: int) -> None:
        """First with items that closed without them, and then with new ones."""
        while not self.is_spent and self._questions([member], QUEUED).count() < length:
            if self._open_questions() >= OPEN_FOR_EACH * len(self.members):
                return
            deferred = self._questions([member], DEFERRED).select_related("case").order_by("case")
            if question := deferred.first():
                self._review(question.case)
            elif not self.take_up_next():
                return

    def take_up_next(self) -> bool:
        """False if there is no item left."""
        if self.panel.begun == len(self.brief.items):
            return False
        self._review(self._case(self.panel.begun))
        self.panel.begun += 1
        return True

    def is_done_with(self, member: Member) -> bool:
        """Whether no item could need them any more. A colleague's absence never makes it so."""
        if member.seat.answered >= len(self.brief.items):
            return True
        panel = self.panel
        if self.is_spent or panel.begun < len(self.brief.items) or self._is_warming_up(member):
            return False
        # A colleague's warm-up, and the fit that follows it, may put settled items in doubt.
        warming_up = [each for each in self.members if self._is_warming_up(each)]
        unlearned = len(self.members) - len(warming_up) > panel.fit_experts
        if any(each.is_here for each in warming_up) or panel.cases.filter(stale=True).exists():
            return False
        if unlearned and (panel.expects_a_fit(self.now) or self._fit_is_due()):
            return False
        answered = Question.objects.filter(seat=member.seat, state=ANSWERED).values("case")
        being_asked = self._questions(self.members, QUEUED, SHOWN).exclude(case__in=answered)
        return not (being_asked.exists() or self._questions([member], DEFERRED, QUEUED).exists())

    def close(self) -> int | None:
        """Store the counts. Returns the number of a fit to make, if one is due."""
        panel, number = self.panel, None
        if self._fit_is_due():
            number, panel.closed_then = panel.ask_for_a_fit(self.now), self._closed()
            for member in self.members:
                if not self._is_warming_up(member):
                    member.seat.answered_then = member.seat.answered
        for member in self.members:
            member.seat.save()
        panel.save()

        # A warm-up item has no open question of its own: it is open while someone is on their way.
        reached = min((m.seat.answered for m in self.members if m.is_here), default=panel.begun)
        warm_up = panel.cases.filter(place__lt=self.brief.warm_up)
        is_open, is_closed = Case.State.OPEN, Case.State.BEST_AVAILABLE
        warm_up.filter(state=is_open, place__lt=reached).update(state=is_closed)
        warm_up.filter(state=is_closed, place__gte=reached).update(state=is_open)
        return number

    def _take_in(self, member: Member) -> None:
        seat = member.seat
        if seat.run_id is None or self.is_spent:
            return
        rows = Trial.objects.filter(run=seat.run_id, number__gt=seat.read).order_by("number")
        for number, row in rows.values_list("number", "data")[: self.reviews_left]:
            seat.read = number
            if not self.brief.is_answer(row):
                self.reviews_left -= 1
                continue
            seat.passed += row["passed"]
            seat.labelled += not row["passed"]
            case = self._case(self.brief.places[row["item"]])
            case.questions.update_or_create(
                seat=seat, defaults={"state": ANSWERED, "trial": number}
            )
            self._review(case)

    def _show_warm_up(self, member: Member) -> int:
        """Everyone has the same items, in the same order."""
        place = member.seat.answered
        if place == self.panel.begun:
            self.take_up_next()
        asked = {"state": SHOWN, "reason": Question.Reason.WARM_UP, "shown_at": self.now}
        self._case(place).questions.update_or_create(seat=member.seat, defaults=asked)
        return place

    def _review_stale(self, cases: QuerySet[Case]) -> None:
        for case in cases.filter(stale=True).order_by("place")[: max(self.reviews_left, 0)]:
            self._review(case)

    def _review(self, case: Case) -> None:
        """Judge an item by its labels so far, and bring its questions into line with that."""
        self.reviews_left -= 1
        questions = list(questions_about([case.pk]))
        answers = answers_to(questions)
        outlook = self._judge(case, answers)
        wanted: dict[int, dict[str, Any]] = {}
        if case.state == Case.State.OPEN and case.place >= self.brief.warm_up:
            on_screen = {each.seat.place for each in questions if each.state in (SHOWN, LAPSED)}
            rest = [m for m in self.members if m.place not in {*answers, *on_screen}]
            if not any(each.state == SHOWN for each in questions):
                wanted = self._whom_to_ask(case, [m for m in rest if not m.is_gone], outlook)
        case.stale = False
        case.save()

        unseen = {each.seat.place: each for each in questions if each.state in (DEFERRED, QUEUED)}
        Question.objects.filter(pk__in=[each.pk for each in unseen.values()]).delete()
        Question.objects.bulk_create(
            Question(case=case, seat=self.members[place].seat, **fields)
            for place, fields in wanted.items()
        )

    def _judge(self, case: Case, answers: Answers) -> Outlook | None:
        """Set what is known of the item. It is left open if another label could help."""
        brief, votes = self.brief, as_votes(answers, self.brief)
        case.fit, case.state = self.fit, Case.State.OPEN
        case.certainty, case.consensus, case.unasked, outlook = None, [], {}, None
        if self.forecaster:
            outlook = self.forecaster(probabilities_of(brief.items[case.place])).outlook(votes)
            case.certainty, case.consensus = outlook.certainty, _rounded(outlook.consensus)
            case.unasked = {
                member.name: _rounded(outlook.votes[member.place])
                for member in self.members
                if answers.get(member.place) is None
            }
            if outlook.settled(brief.settings.error_rate):
                case.state = Case.State.SETTLED
        if is_decided(votes, len(brief.classes)):
            leading = leaders(votes, len(brief.classes))
            case.state = Case.State.TIE if leading.sum() > 1 else Case.State.DECIDED
            case.certainty, case.consensus = 1 / leading.sum(), _rounded(leading / leading.sum())
        return outlook

    def _whom_to_ask(
        self, case: Case, rest: list[Member], outlook: Outlook | None
    ) -> dict[int, dict[str, Any]]:
        """By expert's place: a question for the best one here, or else one for each to come to."""
        here = [member for member in rest if member.is_here]
        if not here or self._open_questions(apart_from=case) >= OPEN_FOR_EACH * len(self.members):
            case.state = Case.State.BEST_AVAILABLE
            return {member.place: {"state": DEFERRED} for member in rest}
        if outlook:
            left = outlook.entropies.round(9)  # NaN, which is less than nothing, once they voted
            best = min(here, key=lambda member: left[member.place])
            is_best = not (left < left[best.place]).any()
            reason = Question.Reason.BEST if is_best else Question.Reason.NEXT_BEST
        else:
            best = min(here, key=lambda member: (member is not self.looking, member.seat.answered))
            reason = Question.Reason.NO_FIT
        why = {"reason": reason, "certainty": case.certainty, "fit": self.fit}
        return {best.place: {"state": QUEUED, **why}}

    def _fit_is_due(self) -> bool:
        """On the model's schedule, by the items closed or by any one expert's answers.

        The second is for an expert who comes late, and labels items that have closed already.
        """
        warm_up, seats = self.brief.warm_up, [member.seat for member in self.members]
        if any(seat.answered >= next_refit(seat.answered_then, warm_up) for seat in seats):
            return True
        has_news = any(seat.answered > max(seat.answered_then, warm_up) for seat in seats)
        return has_news and self._closed() >= next_refit(self.panel.closed_then, warm_up)

    def _closed(self) -> int:
        return self.panel.begun - self._open_questions()

    def _is_warming_up(self, member: Member) -> bool:
        return member.seat.answered < self.brief.warm_up

    def _open_questions(self, apart_from: Case | None = None) -> int:
        after_warm_up = ~Q(reason=Question.Reason.WARM_UP) & ~Q(case=apart_from)
        return self._questions(self.members, QUEUED, SHOWN).filter(after_warm_up).count()

    def _questions(self, members: Iterable[Member], *states: str) -> QuerySet[Question]:
        return Question.objects.filter(seat__in=[m.seat for m in members], state__in=states)

    def _case(self, place: int) -> Case:
        return Case.objects.get_or_create(panel=self.panel, place=place)[0]


def _rounded(chances: Iterable[float]) -> list[float]:
    return [round(float(chance), 4) for chance in chances]
