"""Lists of who has withdrawn. With one, a restored site can erase them again."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from django.db.models import QuerySet

from participants.models import Run
from participants.rights.models import Withdrawal
from participants.rights.withdrawing import withdraw
from relylab.errors import NoTrials, UserError

WELL_FORMED = re.compile(r"[\w-]+", re.ASCII)


class Listed(NamedTuple):
    """A follow-up study shares the pseudonym, and the person may have left only one of them."""

    slug: str
    pseudonym: str


def as_csv(withdrawals: QuerySet[Withdrawal]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["participant", "withdrawn_at", "status_before", "study"])
    rows = withdrawals.order_by("pk").values_list("run__pseudonym", "at", "was", "run__study__slug")
    for pseudonym, at, was, slug in rows:
        writer.writerow([pseudonym, at.isoformat(timespec="seconds"), was, slug])
    return text.getvalue()


def read_list(path: Path) -> list[Listed]:
    from relylab.tables import match_roles, read_table  # only now, since it brings in pandas

    try:
        table = read_table(path)
    except NoTrials:
        if b"withdrawn_at" not in path.read_bytes():  # a failed download, say
            raise
        return []
    # Without withdrawn_at it could be an export, and would erase everyone in it.
    wanted: dict[str, list[str]] = {"participant": [], "withdrawn_at": [], "study": []}
    if len(columns := match_roles(table.columns, wanted)) < len(wanted):
        raise UserError(
            f"{path.name} isn't a list of withdrawals, which has the columns {', '.join(wanted)}. "
            "Download one from the study's Participants tab."
        )
    listed = []
    for number, row in zip(table.frame.index, table.frame.to_dict("records"), strict=True):
        slug, pseudonym = (row[columns[name]].strip() for name in ("study", "participant"))
        if not (WELL_FORMED.fullmatch(slug) and WELL_FORMED.fullmatch(pseudonym)):
            raise UserError(
                f"{path.name}, {table.place(number)}: {pseudonym!r} and {slug!r} should be a "
                "participant's pseudonym and a study's slug."
            )
        listed.append(Listed(slug.lower(), pseudonym.upper()))
    return listed


def still_here(listed: Iterable[Listed]) -> list[Run]:
    """Those who began after a backup was made aren't in it, and are passed over."""
    answered = Run.objects.filter(withdrawal__isnull=True)
    found = (
        answered.filter(study__slug__iexact=slug, pseudonym=pseudonym).first()
        for slug, pseudonym in dict.fromkeys(listed)
    )
    return [run for run in found if run]


def withdraw_listed(listed: Iterable[Listed]) -> int:
    return sum(withdraw(run, by=None) for run in still_here(listed))
