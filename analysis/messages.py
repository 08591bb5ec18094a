"""The table of what participants wrote to a language model, and what it replied."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from analysis.stored import Row
from core.fields import to_json
from experiments.declare import Column
from experiments.models import Version
from experiments.versions import design_of
from participants.assistant.transcripts import OUTCOMES, Sent, messages_of
from participants.models import Run

COLUMNS = [
    Column("block", str, "The name of the timeline's step."),
    Column("trial", int, "As in the trial table, which lacks a trial that was never finished."),
    Column("message_number", int, "The message's number in its trial, from 1."),
    Column("sent_at", str, "When the server received the message, in UTC."),
    Column("message", str, "What the participant wrote, exactly."),
    Column("reply", str, "The reply as it was shown. Of one that failed, as much as had come."),
    Column(
        "outcome",
        str,
        "How the reply ended. One that is unfinished was still under way, or was lost with a "
        "server after the participant had gone on.",
        OUTCOMES,
    ),
    Column("cut_short", bool, "Whether the reply ran into its length limit."),
    Column("in_time", bool, "Whether it ended before the participant went on."),
    Column(
        "characters_seen",
        int,
        "If they responded while the reply was still coming, how many of its characters were on "
        "their screen, by the browser's count.",
    ),
    Column("points_spent", float, "What it cost the participant."),
    Column("first_words_ms", int, "Milliseconds from the message to the reply's first words."),
    Column("reply_ms", int, "Milliseconds from the message to the reply's end."),
    Column("simulated_reply", bool, "The reply is a stand-in for a bot. No model was asked."),
    Column("provider", str, "The language model's name on this site."),
    Column("model", str, "The model, as its provider names it."),
    Column("tokens", int, "In the prompt and the reply together."),
    Column("temperature", float, "The temperature that was asked for."),
    Column("max_tokens", int, "The length limit that was asked for."),
]
WHOLE_RECORD = [
    Column("problem", str, "Why there was no complete reply."),
    Column("prompt", str, "The system prompt, the chat so far and the settings, as JSON."),
    Column("raw_reply", str, "All that the provider sent."),
    Column("reply_details", str, "Whatever else is known of the reply, as JSON."),
]
"""These can repeat what was typed, in forms in which no ID could be found."""
TYPED = ["message", "reply"]


def has_assistant(versions: Sequence[Version]) -> bool:
    return any(design_of(version.pk).providers for version in versions)


def message_rows(runs: list[Run]) -> Iterator[tuple[int, Row]]:
    return ((sent.errand.run_id, _row(sent)) for sent in messages_of(runs))


def _row(sent: Sent) -> Row:
    errand, prompt, result = sent.errand, sent.asked.prompt, sent.result
    details = dict(result.details) if result else {}
    details.pop("outcome", None)

    def since_sent(moment: datetime | None) -> int | None:
        return round((moment - errand.asked_at).total_seconds() * 1000) if moment else None

    return {
        "block": errand.step,
        "trial": errand.trial,
        "message_number": sent.number,
        "sent_at": errand.asked_at.isoformat(timespec="milliseconds"),
        "message": sent.asked.message,
        "reply": sent.reply,
        "outcome": sent.outcome,
        "cut_short": details.pop("cut_short", False),
        "in_time": sent.in_time,
        "characters_seen": sent.characters_seen,
        "points_spent": sent.points,
        "first_words_ms": since_sent(sent.began_at),
        "reply_ms": since_sent(sent.ended_at),
        "simulated_reply": bool(result and result.simulated),
        "provider": sent.asked.provider,
        "model": details.pop("model", None),
        "tokens": details.pop("tokens", None),
        "temperature": prompt.temperature,
        "max_tokens": prompt.max_tokens,
        "problem": result.problem if result else None,
        "prompt": prompt.model_dump_json(),
        "raw_reply": details.pop("raw", None),
        "reply_details": to_json(details) if details else None,
    }
