"""Who is at the door: read a study's link, and make links."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from urllib.parse import urlencode

from django.core import signing

from experiments.models import Study
from experiments.versions import design_of
from participants.models import LONGEST_ID, Source
from participants.recruiters.base import Reason, Recruiter, Refused, Visit
from participants.recruiters.known import RECRUITERS, sole_recruiter

__all__ = [
    "Arrival", "Reason", "Refused", "entry_path", "read_arrival", "recruiter_of", "rehearsal_id",
    "rehearsal_query", "scratch_query",
]  # fmt: skip

KEY_LIFETIME = timedelta(hours=24)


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


def recruiter_of(visit: Visit) -> Recruiter:
    """The one that the study names, or else the one whose link this is. A preview takes any."""
    if "key" not in visit.query and (named := _named_by(visit.study)):
        return named
    return next((each for each in RECRUITERS.values() if each.sent(visit)), RECRUITERS["link"])


def read_arrival(visit: Visit) -> Arrival:
    grant = _read_key(visit.study, visit.query["key"]) if "key" in visit.query else {}
    if "step" in grant:
        return Arrival(Source.PREVIEW.value, "link", {}, device={}, **grant)
    if not grant and visit.study.version_id is None:
        raise Refused("not_open")
    recruiter = recruiter_of(visit)
    person = recruiter.person(visit)
    if len(person) > LONGEST_ID or not person.isprintable():
        raise Refused("bad_id")
    return Arrival(person, recruiter.name, recruiter.params(visit), device={}, **grant)


def entry_path(study: Study) -> str:
    """The link to hand out, without the site's own address."""
    return (_named_by(study) or RECRUITERS["link"]).link(study)


def rehearsal_query(study: Study, source: Source, **choices: str | None) -> str:
    """The query that starts a new preview or simulated run. `choices` are `Arrival`'s."""
    key = _key(study, source=source, **choices)
    return urlencode({"participant": rehearsal_id(source), "key": key})


def scratch_query(study: Study, condition: str, step: str) -> str:
    """The query that starts a new preview at this step, each time that it is used."""
    return urlencode({"key": _key(study, source=Source.PREVIEW, condition=condition, step=step)})


def rehearsal_id(source: Source) -> str:
    return f"{source}-{secrets.token_hex(6)}"


def _named_by(study: Study) -> Recruiter | None:
    return sole_recruiter(design_of(study.version_id)) if study.version_id else None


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
