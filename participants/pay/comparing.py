"""Who finished here but not on the recruiter's side, and the reverse."""

import csv
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from django.db.models import Q, QuerySet

from experiments.models import Study
from participants.models import Run, Source, Status
from participants.prolific.models import Submission
from relylab.errors import UserError
from relylab.tables import plain_name, read_table
from relylab.tables.decoding import decode

MOST_SHOWN = 200
LARGEST_LIST = 5_000_000
ID_COLUMNS = {"participantid", "workerid", "prolificpid", "recruiterid", "surveycode"}
NO_COLUMN = "No column is called “Participant id” or “WorkerId”. Paste just the column of IDs."
NEVER_CAME = "Never started"

FINISHED_HERE = Q(ending=Status.COMPLETED) | Q(withdrawal__was=Status.COMPLETED)
There = Submission.Status
FINISHED_THERE = [There.AWAITING_REVIEW, There.APPROVED, There.PARTIALLY_APPROVED]


class Mismatch(NamedTuple):
    run: Run | None
    recruiter_id: str
    here: str
    there: str


class Side(NamedTuple):
    size: int
    shown: list[Mismatch]


class Comparison(NamedTuple):
    agreed: int
    only_here: Side
    only_there: Side


def with_prolific(study: Study) -> Comparison:
    """As of the last sync."""
    all_finished = study.runs.filter(FINISHED_HERE)
    finished = _with_ids(study).filter(FINISHED_HERE, recruiter="prolific")
    agreed = Q(submission__status__in=FINISHED_THERE)
    here = finished.exclude(agreed).select_related("submission").order_by("pk")
    there = (
        Submission.objects.filter(listing__study=study, status__in=FINISHED_THERE)
        .exclude(run__in=all_finished)
        .exclude(participant_id="")
        .select_related("run")
        .order_by("pk")
    )
    only_here = [
        Mismatch(run, run.recruiter_id, _here(run), _there(getattr(run, "submission", None)))
        for run in here[:MOST_SHOWN]
    ]
    only_there = [
        Mismatch(each.run, each.participant_id, _here(each.run), _there(each))
        for each in there[:MOST_SHOWN]
    ]
    sides = Side(here.count(), only_here), Side(there.count(), only_there)
    return Comparison(finished.filter(agreed).count(), *sides)


def with_list(study: Study, ids: Sequence[str]) -> Comparison:
    """`ids` are those who finished, by the recruiter's account. Case is ignored."""
    listed = {each.casefold(): each for each in ids}
    runs = _with_ids(study).only("study", "pseudonym", "recruiter_id", "ending")
    by_id = {run.recruiter_id.casefold(): run for run in runs.order_by("pk")}
    ended_well = set(study.runs.filter(FINISHED_HERE).values_list("pk", flat=True))
    finished = {key: run for key, run in by_id.items() if run.pk in ended_well}
    here = [
        Mismatch(run, run.recruiter_id, _here(run), "Not in the list")
        for key, run in finished.items()
        if key not in listed
    ]
    there = [
        Mismatch(by_id.get(key), typed, _here(by_id.get(key)), "In the list")
        for key, typed in listed.items()
        if key not in finished
    ]
    sides = (Side(len(side), side[:MOST_SHOWN]) for side in (here, there))
    return Comparison(len(finished.keys() & listed.keys()), *sides)


def ids_in_file(name: str, content: bytes) -> list[str]:
    """A table in any form that banks can have, or else a bare list."""
    with TemporaryDirectory() as folder, suppress(UserError):
        (path := Path(folder, f"list{Path(name).suffix[:10]}")).write_bytes(content)
        table = read_table(path)
        for column in (each for each in table.columns if plain_name(each) in ID_COLUMNS):
            if ids := [cell.strip() for cell in table.frame[column] if cell.strip()]:
                return ids
    if content.startswith(b"PK"):  # a workbook
        raise UserError(NO_COLUMN)
    return read_ids(decode(content, name, None).text)


def read_ids(text: str) -> list[str]:
    """A bare list, or a table whose column of IDs has a usual name."""
    lines = text.strip().splitlines(keepends=True) or [""]
    try:
        rows = list(csv.reader(lines, delimiter=max(",;\t", key=lines[0].count)))
    except csv.Error:
        raise UserError("That couldn't be read as a list. Paste just the column of IDs.") from None
    names = [plain_name(cell) for cell in rows[0]]
    if column := [place for place, name in enumerate(names) if name in ID_COLUMNS]:
        cells = [row[column[0]] for row in rows[1:] if len(row) > column[0]]
    elif len(rows) == 1 or not any("".join(row[1:]).strip() for row in rows):
        cells = [cell for row in rows for cell in row]
    else:
        raise UserError(NO_COLUMN)
    if not (ids := [cell.strip() for cell in cells if cell.strip()]):
        raise UserError("Paste the IDs, or choose a file that has some.")
    return ids


def _with_ids(study: Study) -> QuerySet[Run]:
    return study.runs.filter(source=Source.LIVE).exclude(recruiter_id="")


def _here(run: Run | None) -> str:
    if run is None:
        return NEVER_CAME
    return Status(run.ending).label if run.ending else "Not finished"


def _there(submission: Submission | None) -> str:
    return submission.get_status_display() if submission else "No submission"
