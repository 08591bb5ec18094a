"""Who is at the door: read a study's link, and make links."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Literal, NamedTuple
from urllib.parse import urlencode

from django.core import signing
from django.urls import reverse

from experiments.models import Study
from experiments.versions import design_of
from participants.models import LONGEST_ID, Source

KEY_LIFETIME = timedelta(hours=24)
# A link's template that nothing filled in, such as {{%PROLIFIC_PID%}} or ${workerId}.
PLACEHOLDER = re.compile(r"[{$%\[]+[\w:/ .-]+[%}\]]+")


class Recruiter(NamedTuple):
    id_param: str
    other_params: tuple[str, ...] = ()
    link_query: str = ""
    """What the researcher's link needs for the recruiter to fill in."""


# A recruiter adds its parameters to whatever the link holds, so `link` is tried last.
RECRUITERS = {
    "prolific": Recruiter(
        "PROLIFIC_PID",
        ("STUDY_ID", "SESSION_ID"),
        "PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}",
    ),
    "mturk": Recruiter("workerId", ("assignmentId", "hitId")),
    "connect": Recruiter("participantId", ("assignmentId", "projectId")),
    "link": Recruiter("participant"),
}

Reason = Literal[
    "no_id", "bad_id", "wrong_recruiter", "bad_key", "not_open", "paused", "closed", "full",
    "other_browser", "took_part_before", "not_invited", "wrong_device",
]  # fmt: skip


class Refused(Exception):
    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason


@dataclass(frozen=True)
class Arrival:
    recruiter_id: str
    recruiter: str = "link"
    params: Mapping[str, str] = field(default_factory=dict)
    source: str = Source.LIVE
    condition: str | None = None
    """Only a preview or a bot can choose its condition, or its seed."""
    seed: str | None = None
    step: str | None = None
    """Where a run from the Preview tab starts. Such a run is scratch, and is never resumed."""
    device: Mapping[str, str] = field(default_factory=dict)
    """The Start form's fields, and `user_agent`. It is empty on the landing page."""


def read_arrival(study: Study, query: Mapping[str, str], *, only: str | None = None) -> Arrival:
    """`only` is the one recruiter that the study takes, if it names one."""
    grant = _read_key(study, query["key"]) if "key" in query else {}
    if "step" in grant:
        return Arrival(Source.PREVIEW.value, "link", {}, **grant)
    given = {
        name: text
        for name, recruiter in RECRUITERS.items()
        if (text := query.get(recruiter.id_param, "").strip()) and not PLACEHOLDER.fullmatch(text)
    }
    if only and not grant:
        if only not in given:
            raise Refused("no_id" if only == "link" else "wrong_recruiter")
        given = {only: given[only]}
    if not given:
        raise Refused("no_id")

    name, recruiter_id = next(iter(given.items()))
    if len(recruiter_id) > LONGEST_ID or not recruiter_id.isprintable():
        raise Refused("bad_id")
    params = {key: query[key][:LONGEST_ID] for key in RECRUITERS[name].other_params if key in query}
    return Arrival(recruiter_id, name, params, **grant)


def entry_path(study: Study) -> str:
    """The link to hand out, without the site's own address."""
    recruiter = design_of(study.version_id).recruiter if study.version_id else None
    query = RECRUITERS[recruiter].link_query if recruiter else ""
    return reverse("landing", args=[study.slug]) + (f"?{query}" if query else "")


def rehearsal_query(study: Study, source: Source, **choices: str | None) -> str:
    """The query that starts a new preview or simulated run. `choices` are `Arrival`'s."""
    key = _key(study, source=source, **choices)
    return urlencode({"participant": rehearsal_id(source), "key": key})


def scratch_query(study: Study, condition: str, step: str) -> str:
    """The query that starts a new preview at this step, each time that it is used."""
    return urlencode({"key": _key(study, source=Source.PREVIEW, condition=condition, step=step)})


def rehearsal_id(source: Source) -> str:
    return f"{source}-{secrets.token_hex(6)}"


def _key(study: Study, **grant: str | None) -> str:
    return signing.dumps(grant, salt=_salt(study))


def _read_key(study: Study, key: str) -> dict[str, str]:
    try:
        grant: dict[str, str] = signing.loads(key, salt=_salt(study), max_age=KEY_LIFETIME)
    except signing.BadSignature:
        raise Refused("bad_key") from None
    return grant


def _salt(study: Study) -> str:
    return f"relylab.entry.{study.slug}"
