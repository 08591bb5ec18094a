"""Take a model through one screen, a question at a time.

Nothing here waits for the model. It yields each prompt and is sent the reply, so that many runs
can be asked together. A screen that is begun again makes the same prompts, which the cache answers.
"""

from collections.abc import Generator
from dataclasses import dataclass, field
from typing import Any
from zlib import crc32

from experiments.in_words import Elapsed, Instructions, Question, Telling
from experiments.paradigms.base import Json
from participants.model_player import answers
from participants.model_player.memory import Memory, Page
from participants.model_player.models import Exchange
from participants.model_player.setup import Setup
from stimuli.llm.chat import Message, Prompt, Reply
from stimuli.llm.refusals import refuses
from stimuli.llm.replies import declines

ROLE = (
    "You are a participant in an online study. You are shown its screens as text, and asked one "
    "thing at a time. Follow the study's instructions, and reply in exactly the form asked for."
)
TRIES = 2
LONGEST_REMINDER = 300
Outcome = Exchange.Outcome


class Stopped(Exception):
    """The run can't go on without an answer that the model didn't give."""


@dataclass
class Interview:
    setup: Setup
    memory: Memory
    page: Page
    seed: str
    exchanges: list[Exchange] = field(default_factory=list)
    seconds: float = 0

    def hold(self, telling: Telling) -> Generator[Prompt, Reply, Json | None]:
        """Returns the screen's action, or None to wait."""
        answer = None
        while True:
            try:
                part, answer = telling.send(answer), None
            except StopIteration as told:
                if self.page.lines and not self.exchanges:
                    self._note(Outcome.READ)
                action: Json | None = told.value
                return action
            match part:
                case Question():
                    answer = yield from self._ask(part)
                    said = answers.in_words(part, answer)[:LONGEST_REMINDER]
                    self.page.answers.append(" ".join(f"{part.text} → {said}".split()))
                case Elapsed(seconds):
                    self.seconds += seconds
                case Instructions(text):
                    self.page.lines.append(text)
                    self.page.instructs = True
                case _ if part:
                    self.page.lines.append(part)

    def _ask(self, question: Question) -> Generator[Prompt, Reply, Any]:
        posed = answers.posed(question)
        system = "\n\n".join(filter(None, [ROLE, self.setup.persona]))
        text = self.memory.around(self.page, posed, span=self.setup.memory)
        messages = [Message(role="system", content=system), Message(role="user", content=text)]
        for attempt in range(TRIES):
            reply = yield self._prompt(messages)
            outcome, answer, taken_as = _judged(question, reply)
            self._note(
                outcome,
                question=posed,
                messages=[message.model_dump() for message in messages],
                said=reply.text,
                taken_as=taken_as,
                is_retry=attempt > 0,
            )
            if outcome in (Outcome.ANSWERED, Outcome.SKIPPED):
                return answer
            if outcome == Outcome.FAILED:  # the provider rejects this prompt, as too long, say
                raise Stopped(taken_as)
            messages += [
                Message(role="assistant", content=reply.text or "(no reply)"),
                Message(role="user", content=f"{taken_as} Try once more.\n\n{posed}"),
            ]
        if question.required:
            asked = " ".join(question.text.split())
            raise Stopped(f"No usable reply to “{asked}” in {TRIES} tries. {taken_as}")
        return None

    def _prompt(self, messages: list[Message]) -> Prompt:
        temperature = self.setup.temperature
        own = crc32(f"{self.seed}:{len(self.exchanges)}".encode()) >> 1
        return Prompt(
            messages=tuple(messages),
            max_tokens=self.setup.max_tokens,
            temperature=temperature,
            sample=own if temperature else 0,
        )

    def _note(self, outcome: str, **details: Any) -> None:
        place = {"step": self.page.step, "shown": self.page.text}
        self.exchanges.append(Exchange(outcome=outcome, **place, **details))


def _judged(question: Question, reply: Reply) -> tuple[str, Any, str]:
    """The outcome, the answer if any, and that answer or its fault in words."""
    if reply.outcome == "failed":
        return Outcome.FAILED, None, f"The provider gave no reply. {reply.problem}".strip()
    if reply.outcome != "answered":
        fault = "was a refusal" if reply.outcome == "refused" else "was empty"
        fault += ", and was cut off" if reply.cut_short else ""
        return reply.outcome, None, f"The reply {fault}."
    try:
        answer = answers.read(question, reply)
    except answers.Unreadable as fault_found:
        refused = declines(reply.text) or refuses(reply.text)
        return Outcome.REFUSED if refused else Outcome.UNREADABLE, None, str(fault_found)
    outcome = Outcome.SKIPPED if answer is None else Outcome.ANSWERED
    return outcome, answer, answers.in_words(question, answer)
