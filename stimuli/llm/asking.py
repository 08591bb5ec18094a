"""Put prompts to a model, and keep every reply, so that nothing is asked twice."""

import threading
from collections import Counter, deque
from collections.abc import Callable, Sequence
from hashlib import sha256
from queue import Empty, SimpleQueue

from django.db import transaction
from django.db.models import F, Model

from core.fields import to_json
from core.jobs import Attempt
from core.models import Job, subject_name
from relylab.errors import UserError
from stimuli.llm.chat import LanguageModel, Prompt, Reply
from stimuli.llm.models import Call, Inquiry
from stimuli.llm.providers import allowed_budget, find_provider, model_of

OnProgress = Callable[[float, str], object]
Batch = dict[str, Prompt]
"""Prompts by their digests."""

FAILURES_IN_A_ROW = 5
LOOKED_UP_AT_ONCE = 500
SECONDS_BETWEEN_PROGRESS = 0.5
KEPT = "The replies so far are kept, and won't be asked for again."


class BudgetSpent(UserError):
    pass


class Asker:
    """An `Ask` for one inquiry. It raises `UserError` once `budget` tokens are spent.

    With `afresh`, it takes no reply from any other inquiry.
    """

    def __init__(
        self,
        model: LanguageModel,
        *,
        purpose: str,
        subject: Model | None = None,
        budget: int | None = None,
        afresh: bool = False,
        job: Job | None = None,
        on_progress: OnProgress = lambda share, doing: None,
    ) -> None:
        self.model, self.budget, self.afresh, self.on_progress = model, budget, afresh, on_progress
        about = {"purpose": purpose, "subject": subject_name(subject), "identity": model.identity}
        earlier = Inquiry.objects.filter(job=job, **about).first() if job else None
        self.inquiry = earlier or Inquiry.objects.create(job=job, **about)
        self.asked = self.cached = 0
        self.outcomes: Counter[str] = Counter()
        self.last_failure: Reply | None = None
        self.adjusted: set[str] = set()
        """Settings that the provider refused, which a result should own up to."""
        # By messages, so that one bad prompt's many samples don't pass for an outage.
        self._failures: dict[object, Reply] = {}

    def __call__(self, prompts: Sequence[Prompt], doing: str) -> list[Reply]:
        digests = [self._digest(prompt) for prompt in prompts]
        wanted = dict(zip(digests, prompts, strict=True))
        replies = self._recall(list(wanted))
        missing = [(digest, prompt) for digest, prompt in wanted.items() if digest not in replies]
        if self.model.batch > 1:  # like lengths need little padding, and samples stay together
            missing.sort(key=lambda each: each[1].rough_tokens)
        waiting, flights = deque(missing), Flights(self.model)
        stop: Exception | None = None
        while flights or (waiting and not stop):
            self.on_progress(len(replies) / len(wanted), doing)
            while not stop and flights.have_room and (batch := self._take(waiting, flights)):
                flights.send(batch)
            if not flights:
                raise BudgetSpent(
                    f"The budget of {self.budget:,} tokens is spent, with {len(waiting):,} of "
                    f"this step's {len(wanted):,} prompts to go. {self._way_on}"
                )
            # Whatever stops the work, the replies under way are paid for, and so are waited for.
            try:
                replies |= self._store(*flights.land())
                self._check_health()
            except Empty:
                continue
            except UserError as error:
                stop = stop or error
        if stop:
            raise stop
        if self.last_failure and self.last_failure.passing and not self._has_replied:
            raise UserError(f"The model replied to nothing. {self.last_failure.problem}")
        self.on_progress(1, doing)
        return [replies[digest] for digest in digests]

    @property
    def _way_on(self) -> str:
        if self.afresh:
            return (
                "The replies so far are kept. Start it again without asking afresh to go on, "
                "though older replies will then serve for the rest, where there are any."
            )
        return f"{KEPT} Start it again to go on."

    def _digest(self, prompt: Prompt) -> str:
        # Without its defaults, so that a new setting leaves the cache valid.
        asked = [self.inquiry.identity, prompt.model_dump(mode="json", exclude_defaults=True)]
        return sha256(to_json(asked).encode()).hexdigest()

    def _recall(self, digests: list[str]) -> dict[str, Reply]:
        """The newest stored reply to each of these prompts that has one."""
        source = self.inquiry.calls if self.afresh else Call.objects
        replies: dict[str, Reply] = {}
        for start in range(0, len(digests), LOOKED_UP_AT_ONCE):
            found = source.filter(digest__in=digests[start : start + LOOKED_UP_AT_ONCE])
            usable = found.filter(failed=False).only("digest", "reply").order_by("pk")
            calls = {call.digest: call for call in usable}
            self.inquiry.calls.add(*calls.values())
            replies |= {digest: Reply(**call.reply) for digest, call in calls.items()}
        self.cached += len(replies)
        for reply in replies.values():
            self._count(reply)
        return replies

    def _take(self, waiting: deque[tuple[str, Prompt]], flights: "Flights") -> Batch:
        """The next prompts, while the budget would last even if all replies ran to their limit."""
        batch: Batch = {}
        promised = self.inquiry.tokens + flights.tokens
        while waiting and len(batch) < self.model.batch:
            if self.budget is not None and promised >= self.budget:
                break
            digest, batch[digest] = waiting.popleft()
            promised += _most_tokens(batch[digest])
        return batch

    @transaction.atomic
    def _store(self, batch: Batch, replies: list[Reply]) -> dict[str, Reply]:
        calls = []
        for (digest, prompt), reply in zip(batch.items(), replies, strict=True):
            calls.append(
                Call(
                    digest=digest,
                    identity=self.inquiry.identity,
                    prompt=prompt.model_dump(mode="json") | {"seed": prompt.seed},
                    reply=reply.model_dump(mode="json"),
                    failed=reply.outcome == "failed",
                )
            )
            self._count(reply)
            if reply.outcome != "failed":
                self._failures.clear()
            # Later work asks just those that failed before, and they would pass for an outage too.
            elif not Call.objects.filter(digest=digest, failed=True).exists():
                self._failures[prompt.messages] = reply
        self.asked += len(calls)
        self.inquiry.calls.add(*Call.objects.bulk_create(calls))
        spent = sum(reply.tokens for reply in replies)
        Inquiry.objects.filter(pk=self.inquiry.pk).update(tokens=F("tokens") + spent)
        self.inquiry.refresh_from_db(fields=["tokens"])
        return dict(zip(batch, replies, strict=True))

    def _count(self, reply: Reply) -> None:
        self.outcomes[reply.outcome] += 1
        if reply.outcome == "failed":
            self.last_failure = reply
        self.adjusted.update(reply.adjusted)

    @property
    def _has_replied(self) -> bool:
        return self.outcomes.total() > self.outcomes["failed"]

    def _check_health(self) -> None:
        """A model that has answered may reject some prompts, such as the longest, and go on."""
        failures = [
            each for each in self._failures.values() if each.passing or not self._has_replied
        ]
        if len(failures) >= FAILURES_IN_A_ROW:
            raise UserError(
                f"The model gave no reply to {len(failures)} prompts in a row, so the work was "
                f"stopped. {failures[-1].problem} {self._way_on}"
            )


class Flights:
    """The batches under way. Their threads only wait for the model, and touch no database."""

    def __init__(self, model: LanguageModel) -> None:
        self._model = model
        self._out: list[Batch] = []
        self._back: SimpleQueue[tuple[Batch, list[Reply] | Exception]] = SimpleQueue()

    def __len__(self) -> int:
        return len(self._out)

    @property
    def have_room(self) -> bool:
        return len(self) < self._model.at_once

    @property
    def tokens(self) -> int:
        return sum(_most_tokens(prompt) for batch in self._out for prompt in batch.values())

    def send(self, batch: Batch) -> None:
        self._out.append(batch)
        if self._model.at_once == 1:  # PyTorch can't be left running in a thread at Ctrl+C
            self._fly(batch)
        else:  # a pool would make Ctrl+C wait for the slowest reply
            threading.Thread(target=self._fly, args=[batch], daemon=True).start()

    def land(self) -> tuple[Batch, list[Reply]]:
        """Raises what the model raised, or `Empty` when it is time to report progress."""
        batch, replies = self._back.get(timeout=SECONDS_BETWEEN_PROGRESS)
        self._out.remove(batch)
        if isinstance(replies, Exception):
            raise replies
        return batch, replies

    def _fly(self, batch: Batch) -> None:
        try:
            self._back.put((batch, self._model.complete(list(batch.values()))))
        except Exception as error:
            self._back.put((batch, error))


def _most_tokens(prompt: Prompt) -> int:
    return prompt.rough_tokens + prompt.max_tokens


def job_asker(
    attempt: Attempt,
    provider: str,
    *,
    subject: Model | None,
    budget: int | None = None,
    afresh: bool = False,
) -> Asker:
    """For a background job. A later attempt goes on with the same inquiry and the same budget."""
    found = find_provider(provider)
    return Asker(
        model_of(found),
        purpose=attempt.job.kind,
        subject=subject,
        budget=allowed_budget(found, budget),
        afresh=afresh,
        job=attempt.job,
        on_progress=attempt.progress,
    )
