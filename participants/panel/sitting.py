"""Who is asked what. A sitting is one short turn at a panel, under its lock."""

from datetime import datetime
from functools import reduce
from operator import or_

from django.db.models import Q

from participants.models import Trial
from participants.panel.answers import answers_to, outcome_of, questions_about
from participants.panel.brief import brief_of
from participants.panel.fitting import forecaster_of
from participants.panel.judging import judge
from participants.panel.models import Case, Panel, Question
from participants.panel.roster import Member, members_of
from relylab.models.experts import Outlook, next_refit

REVIEWS = 15
"""Of items, in one sitting. They bound its cost, and so how long the lock is held."""
QUEUE = 2
"""The questions to have ready for an expert, behind the one on their screen."""
OPEN_FOR_EACH = 6
"""With this many open questions for each expert, no more are opened."""

DEFERRED, QUEUED, SHOWN, LAPSED, ANSWERED = Question.State


class Sitting:
    """The caller holds the panel's lock, and calls `close` before letting go of it."""

    def __init__(self, panel: Panel, now: datetime) -> None:
        self.panel, self.now, self.brief = panel, now, brief_of(panel.version_id)
        self.members = members_of(panel, now)
        for member in self.members:
            if member.is_new:
                member.seat.save()
        self.forecaster = forecaster_of(panel)
        self.fit = panel.fit_number if self.forecaster else None
        self.reviews_left = REVIEWS
        self.looking: Member | None = None
        seats = [member.seat for member in self.members]
        unanswered = Question.objects.filter(seat__in=seats, state__in=[QUEUED, SHOWN, LAPSED])
        self.pending = list(unanswered.select_related("case"))
        """All that are in a queue or on a screen, which are never many."""

    @property
    def is_spent(self) -> bool:
        """Whether there may be more to do than this sitting had time for."""
        return self.reviews_left <= 0

    def catch_up(self) -> None:
        """Take in new labels, and take back the questions of those who aren't here."""
        self._take_in_answers()
        for member in self.members:
            while not (member.is_here or self.is_spent) and (
                held := self._pending(member, QUEUED, SHOWN)
            ):
                Question.objects.filter(pk=held[0].pk, state=SHOWN).update(state=LAPSED)
                self._review(held[0].case)

    def review_stale(self) -> bool:
        """Whether there was any to review."""
        stale = self.panel.cases.filter(stale=True).order_by("place")[: max(self.reviews_left, 0)]
        for case in stale:
            self._review(case)
        return bool(stale)

    def serve(self, member: Member) -> int | None:
        """The place of the item to show them now, if this sitting finds one."""
        self.looking = member
        # They are asking for an item, so one that was meant for their screen never got there.
        for lost in self._pending(member, SHOWN, LAPSED):
            lost.delete()
            self._review(lost.case)
        if self.is_warming_up(member):
            return self._show_warm_up(member)
        while not self.is_spent:
            self.fill_queue(member, 1)
            if not (queue := self._pending(member, QUEUED)):
                break
            question = min(queue, key=lambda each: each.case.place)
            if question.case.stale or question.fit != self.fit:
                self._review(question.case)  # a newer fit may need nobody, or someone else
                continue
            question.state, question.shown_at = SHOWN, self.now
            question.save(update_fields=["state", "shown_at"])
            self.fill_queue(member, QUEUE)
            return question.case.place
        return None

    def fill_queue(self, member: Member, length: int) -> None:
        """First from the items that closed without them, and then from new ones."""
        kept = member.seat.questions.filter(state=DEFERRED).select_related("case").order_by("case")
        while len(self._pending(member, QUEUED)) < length and self._has_room():
            if self.is_spent:
                return
            if question := kept.first():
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

    def is_warming_up(self, member: Member) -> bool:
        return member.seat.answered < self.brief.warm_up

    def is_done_with(self, member: Member) -> bool:
        """Whether no item could need them any more. A colleague's absence never makes it so."""
        panel, theirs = self.panel, member.seat.questions
        if member.seat.answered >= len(self.brief.items):
            return True
        if self.is_spent or panel.begun < len(self.brief.items) or self.is_warming_up(member):
            return False
        # A colleague's warm-up, and the fit that follows it, may put settled items in doubt.
        warming_up = list(filter(self.is_warming_up, self.members))
        unlearned = len(self.members) - len(warming_up) > panel.fit_experts
        if unlearned and (panel.expects_a_fit(self.now) or self._fit_is_due()):
            return False
        if any(each.is_here for each in warming_up) or theirs.filter(state=DEFERRED).exists():
            return False
        being_asked = {question.case_id for question in self._open()}
        return theirs.filter(case__in=being_asked, state=ANSWERED).count() == len(being_asked)

    def close(self) -> int | None:
        """Store the counts. Returns the number of a fit to make, if one is due."""
        panel, number = self.panel, None
        if self._fit_is_due():
            number, panel.closed_then = panel.ask_for_a_fit(self.now), self._closed()
            for member in self.members:
                member.seat.answered_then = member.seat.answered
                member.seat.save(update_fields=["answered_then"])
        panel.save()
        if any(map(self.is_warming_up, self.members)):
            warm_up, reached = panel.cases.filter(place__lt=self.brief.warm_up), self._reached()
            is_open, is_closed = Case.State.OPEN, Case.State.BEST_AVAILABLE
            warm_up.filter(state=is_open, place__lt=reached).update(state=is_closed)
            warm_up.filter(state=is_closed, place__gte=reached).update(state=is_open)
        return number

    def _take_in_answers(self) -> None:
        seats = {member.seat.run_id: member.seat for member in self.members}
        unread = reduce(or_, (Q(run=run or 0, number__gt=seat.read) for run, seat in seats.items()))
        rows = Trial.objects.filter(unread).order_by("number").values_list("run", "number", "data")
        for run, number, row in rows[:REVIEWS]:
            seat = seats[run]
            seat.read = number
            if self.brief.is_answer(row):
                seat.passed += row["passed"]
                seat.labelled += not row["passed"]
                case = self._case(self.brief.places[row["item"]])
                answer = {"state": ANSWERED, "trial": number, "outcome": outcome_of(row)}
                if not case.questions.filter(seat=seat).update(**answer):
                    case.questions.create(seat=seat, **answer)
                self._review(case)
            else:
                self.reviews_left -= 1
            seat.save()

    def _show_warm_up(self, member: Member) -> int:
        """Everyone has the same items, in the same order."""
        place = member.seat.answered
        if place == self.panel.begun:
            self.take_up_next()
        self._case(place).questions.create(
            seat=member.seat, state=SHOWN, reason=Question.Reason.WARM_UP, shown_at=self.now
        )
        return place

    def _review(self, case: Case) -> None:
        """Judge an item by its labels so far, and bring its questions into line with that."""
        self.reviews_left -= 1
        questions = list(questions_about([case.pk]))
        seen = [each for each in questions if each.state not in (DEFERRED, QUEUED)]
        if len(seen) < len(questions):
            case.questions.filter(state__in=[DEFERRED, QUEUED]).delete()
        self.pending = [each for each in self.pending if each.case_id != case.pk]

        case.fit, case.stale, wanted = self.fit, False, []
        outlook = judge(case, answers_to(questions), self.brief, self.forecaster)
        if case.state == Case.State.OPEN and case.place < self.brief.warm_up:
            if case.place < self._reached():
                case.state = Case.State.BEST_AVAILABLE
        elif case.state == Case.State.OPEN and not any(each.state == SHOWN for each in seen):
            asked = {each.seat_id for each in seen}
            rest = [each for each in self.members if not (each.is_gone or each.seat.pk in asked)]
            wanted = Question.objects.bulk_create(self._ask_or_close(case, rest, outlook))
        case.save()

        for question in (*seen, *wanted):
            if question.state in (QUEUED, SHOWN, LAPSED):
                question.case = case
                self.pending.append(question)

    def _ask_or_close(
        self, case: Case, rest: list[Member], outlook: Outlook | None
    ) -> list[Question]:
        """One question for the best of them who is here, or else one for each to come to."""
        here = [member for member in rest if member.is_here]
        if not (here and self._has_room()):
            case.state = Case.State.BEST_AVAILABLE
            return [Question(case=case, seat=member.seat, state=DEFERRED) for member in rest]
        if outlook:
            left = outlook.entropies.round(9)  # NaN for those who voted, which is never less
            best = min(here, key=lambda member: left[member.place])
            is_best = not (left < left[best.place]).any()
            reason = Question.Reason.BEST if is_best else Question.Reason.NEXT_BEST
        else:
            best = min(here, key=lambda member: (member is not self.looking, member.seat.answered))
            reason = Question.Reason.NO_FIT
        why = {"reason": reason, "certainty": case.certainty, "fit": self.fit}
        return [Question(case=case, seat=best.seat, state=QUEUED, **why)]

    def _fit_is_due(self) -> bool:
        """On the model's schedule, which counts closed items, and as each expert's labels grow.

        The second is for one who comes late, and labels items that have closed already.
        """
        warm_up, seats = self.brief.warm_up, [member.seat for member in self.members]
        for seat in seats:
            then = seat.answered_then
            if seat.answered >= (warm_up if then < warm_up else max(2 * then, then + 10)):
                return True
        has_news = any(seat.answered > max(seat.answered_then, warm_up) for seat in seats)
        return has_news and self._closed() >= next_refit(self.panel.closed_then, warm_up)

    def _reached(self) -> int:
        """A warm-up item has no queue. It is open while someone who is here is on their way."""
        answered = (member.seat.answered for member in self.members if member.is_here)
        return min(answered, default=self.brief.warm_up)

    def _open(self) -> list[Question]:
        after_warm_up = (each for each in self.pending if each.case.place >= self.brief.warm_up)
        return [question for question in after_warm_up if question.state != LAPSED]

    def _has_room(self) -> bool:
        return len(self._open()) < OPEN_FOR_EACH * len(self.members)

    def _closed(self) -> int:
        return max(0, self.panel.begun - len(self._open()))

    def _pending(self, member: Member, *states: str) -> list[Question]:
        theirs = (each for each in self.pending if each.seat_id == member.seat.pk)
        return [question for question in theirs if question.state in states]

    def _case(self, place: int) -> Case:
        known = (question.case for question in self.pending if question.case.place == place)
        return next(known, None) or Case.objects.get_or_create(panel=self.panel, place=place)[0]
