"""The record of calls: written out for a download, and deleted with what it was about."""

from collections.abc import Collection, Iterable, Iterator

from django.apps import apps
from django.db import transaction
from django.db.models import Count, Model, QuerySet
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from core import audit
from core.access import Actor
from core.fields import to_json
from core.models import subject_name
from relylab.errors import UserError
from stimuli.llm.models import Call, Inquiry

READ_AT_ONCE = 200
# JSON allows these in a string, but some readers of lines would break there.
LINE_BREAKS = {ord(mark): f"\\u{ord(mark):04x}" for mark in "\x85\u2028\u2029"}


def find_inquiry(number: int) -> Inquiry:
    if inquiry := Inquiry.objects.filter(pk=number).first():
        return inquiry
    raise UserError(f"No work with a model has the number {number}. relylab llm calls lists them.")


def summaries() -> list[dict[str, object]]:
    return [
        {
            "inquiry": inquiry.pk,
            "purpose": inquiry.purpose,
            "about": _named(inquiry.subject),
            "date": inquiry.began_at.isoformat(timespec="seconds"),
            "model": inquiry.identity["model"],
            "calls": inquiry.count,
            "tokens": inquiry.tokens,
        }
        for inquiry in Inquiry.objects.annotate(count=Count("calls")).order_by("pk")
    ]


def _named(subject: str) -> str:
    """Such as "bank quiz". Empty if there is none."""
    if not subject:
        return ""
    label, _, pk = subject.partition(":")
    found = apps.get_model(label)._default_manager.filter(pk=pk).first()
    return f"{found._meta.verbose_name} {getattr(found, 'slug', found)}" if found else ""


def inquiries_about(subject: Model) -> QuerySet[Inquiry]:
    return Inquiry.objects.filter(subject=subject_name(subject)).order_by("pk")


def call_lines(inquiries: Iterable[Inquiry]) -> Iterator[bytes]:
    """JSON Lines, with a line for each call of each inquiry."""
    for inquiry in inquiries:
        calls, last = inquiry.calls.order_by("pk"), 0
        while page := list(calls.filter(pk__gt=last)[:READ_AT_ONCE]):
            yield "".join(_line(inquiry, call) for call in page).encode()
            last = page[-1].pk


def calls_response(
    inquiries: Iterable[Inquiry], *, by: Actor, subject: Model
) -> StreamingHttpResponse:
    """The download, for a view that has checked the permission."""
    audit.record(by, audit.EXPORT, subject, "Exported the calls to a language model.")
    name = f"{getattr(subject, 'slug', subject)}-calls.jsonl"
    return StreamingHttpResponse(
        call_lines(list(inquiries)),
        content_type="application/jsonl",
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )


@transaction.atomic
def delete_inquiries(inquiries: Collection[Inquiry], *, by: Actor = None) -> int:
    for inquiry in inquiries:
        audit.record(by, audit.DELETION, inquiry, "Deleted the calls to a language model.")
    return forget_calls(inquiries)


@transaction.atomic
def forget_calls(inquiries: Iterable[Inquiry]) -> int:
    """Delete them, and their calls but for those that other results rest on. Says how many."""
    if not (numbers := [inquiry.pk for inquiry in inquiries]):
        return 0
    others = Inquiry.objects.exclude(pk__in=numbers)
    own = Call.objects.filter(inquiries__in=numbers).exclude(inquiries__in=others)
    _, counts = own.only("pk").delete()
    Inquiry.objects.filter(pk__in=numbers).delete()
    return counts.get(Call._meta.label, 0)


def _line(inquiry: Inquiry, call: Call) -> str:
    settings = dict(call.prompt)
    record = {
        "inquiry": inquiry.pk,
        "purpose": inquiry.purpose,
        "date": call.made_at.isoformat(timespec="seconds"),
        "model": call.identity,
        "prompt": settings.pop("messages"),
        "settings": settings,
        "reply": call.reply,
    }
    return f"{to_json(record).translate(LINE_BREAKS)}\n"
