"""A study's tables, as described columns and a stream of rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from heapq import merge
from itertools import starmap
from typing import Any, TypeVar

from django.db.models import Exists, Max, OuterRef

from analysis import columns, messages, panels, players, rounds
from analysis.contents import Content, contents_of
from analysis.exclusions import reasons_for
from analysis.items import items_of
from analysis.layout import Layout, participant_columns, trial_columns
from analysis.stored import Row as Row
from analysis.stored import StoredRows, trial_blocks, trial_rows
from core.fields import to_json
from experiments.declare import Column
from experiments.engine import Progress
from experiments.models import Study, Version
from experiments.studies import study_file
from experiments.versions import design_of
from participants.models import Event, Run, ServerEvent, Status
from participants.playing import bonus_cents
from participants.quality.assessing import evidence_of
from participants.quality.speed import speed_limits
from participants.recruiters.departures import shown_codes

RUNS_AT_ONCE = 200
# All that a run's shared cells need. The rest takes as long again to load.
BRIEFLY = ("study", "version", "source", "condition", "pseudonym", "seq", "ending", "duration")

Own = TypeVar("Own")
Reader = Callable[[list[Run]], Iterable[tuple[int, Own]]]


@dataclass(frozen=True)
class Table:
    name: str
    study: Study
    source: str
    versions: Sequence[Version]
    columns: Sequence[Column]
    rows: Iterator[Row]
    """A row may lack a column, as when its step has no such measure."""

    @property
    def contents(self) -> list[Content]:
        return contents_of(self.versions)


def study_table(study: Study, name: str, source: str, *, with_ids: bool = False) -> Table:
    """The table for the runs that have begun by now. Its memory use doesn't grow with them."""
    if name in panels.TABLES:
        return Table(name, study, source, *panels.panel_table(study, name, source))
    runs = _Runs(study, source)
    if name == "items":
        return Table(name, study, source, runs.versions, *items_of(runs.versions))
    own_columns, read_rows = RUN_TABLES[name]
    contents, today = contents_of(runs.versions), study_file(study).design
    read_columns, played = own_columns(contents), players.player_columns(study, source)
    own = [*(columns.recruiter_columns(name) if with_ids else []), *read_columns]
    layout = Layout(name, contents, today, own, played)
    rules, keying, carried, quality = today.exclude, layout.keying, layout.carried, layout.quality

    def with_shared(read: Reader[Own]) -> Iterator[tuple[Row, Own]]:
        limits = speed_limits([study.pk])
        for batch in runs.in_batches(whole=with_ids or name == "participants"):
            shared = {run.pk: _run_cells(run, layout) for run in batch}
            if with_ids:
                codes = shown_codes(batch)
                for run in batch:
                    shared[run.pk] |= _recruiter_cells(run, codes.get(run.pk))
            for run_id, cells in players.player_cells(batch).items() if played else ():
                shared[run_id] |= cells
            answers = keying.answers_of(batch) if carried.columns or name == "participants" else {}
            for run in batch if answers else ():
                given = answers[run.pk]
                if carried.columns:
                    given = carried.cells(run.version_id, run.condition, given)
                shared[run.pk] |= given
            evidence = evidence_of(batch, limits) if quality or rules.flags() else {}
            for run_id, found in evidence.items():
                measured = columns.quality_cells(found)
                shared[run_id] |= {column.name: measured[column.name] for column in quality}
            excluded = reasons_for(batch, rules, evidence, keying)
            for cells in shared.values():
                cells["excluded_for"] = excluded.get(cells["participant"])
            for run_id, each in read(batch):
                yield shared[run_id], each

    rows: Iterator[Row]
    if name == "trials":
        names = [each.name for each in read_columns]
        rows = StoredRows(with_shared(trial_blocks), names, layout.join)
    else:
        rows = starmap(layout.join, with_shared(read_rows))
        rows = map(players.untimed, rows) if played and name == "participants" else rows
    return Table(name, study, source, runs.versions, layout.columns, rows)


class _Runs:
    def __init__(self, study: Study, source: str) -> None:
        last = Run.objects.aggregate(last=Max("pk", default=0))["last"]
        begun = Run.objects.filter(source=source, pk__lte=last)
        self.runs = begun.filter(study=study)
        used = study.versions.filter(Exists(begun.filter(version=OuterRef("pk"))))
        # With no runs yet, the table still shows what it will hold.
        self.versions = list(used or study.versions.order_by("-number")[:1])

    def in_batches(self, *, whole: bool) -> Iterator[list[Run]]:
        """Short queries, so that an export never keeps a transaction open."""
        runs, last = self.runs.with_status().order_by("pk"), 0
        runs = runs if whole else runs.only(*BRIEFLY)
        while batch := list(runs.filter(pk__gt=last)[:RUNS_AT_ONCE]):
            yield batch
            last = batch[-1].pk


def _run_cells(run: Any, layout: Layout) -> Row:
    cells = {"participant": run.pseudonym, "status": run.status, "source": run.source}
    return layout.shared_cells(run.version_id, run.condition) | cells


def _recruiter_cells(run: Run, code: str | None) -> Row:
    return {
        "recruiter": run.recruiter,
        "recruiter_id": run.recruiter_id,
        "recruiter_params": to_json(run.recruiter_params),
        "completion_code": code,
    }


def _doubtful_rows(runs: list[Run]) -> Iterable[tuple[int, Row]]:
    return ((run_id, row) for run_id, row in trial_rows(runs) if row.get("doubtful"))


def _participant_rows(runs: list[Run]) -> Iterable[tuple[int, Row]]:
    for run in runs:
        if run.ending == Status.WITHDRAWN:  # a zero would pass for something that they did
            yield run.pk, {"started_at": _iso(run.started_at), "trials": 0}
            continue
        design, progress = design_of(run.version_id), Progress.model_validate(run.progress)
        steps = design.condition(run.condition).steps
        cells = {
            "late": run.late,
            "submission_returned": run.released,
            "last_step": steps[progress.order[min(progress.step, len(steps) - 1)]].name,
            "started_at": _iso(run.started_at),
            "last_seen_at": _iso(run.last_seen_at),
            "duration_s": round((run.last_seen_at - run.started_at).total_seconds(), 3),
            "trials": progress.trials,
            "points": float(progress.points),
            "bonus_cents": bonus_cents(design, progress),
            "currency": design.bonus.currency if design.bonus else None,
            "slot": run.slot,
            "seed": run.seed,
        }
        yield run.pk, cells


def _event_columns(contents: Sequence[Content]) -> list[Column]:
    versions = [content.key for content in contents]
    has_effects = ServerEvent.objects.filter(errand__run__version__in=versions).exists()
    return [*columns.EVENT, columns.SERVER_EVENT] if has_effects else columns.EVENT


def _event_rows(runs: list[Run]) -> Iterable[tuple[int, Row]]:
    """In the order in which they were applied, so that they can be replayed."""
    return merge(_server_events(runs), _actions(runs), key=lambda row: (row[0], row[1]["seq"]))


def _server_events(runs: list[Run]) -> Iterable[tuple[int, Row]]:
    events = ServerEvent.objects.filter(errand__run__in=runs).select_related("errand")
    for event in events.order_by("errand__run_id", "before_seq", "pk").iterator():
        errand = event.errand
        news = {"effect_of": errand.seq, "applied": event.applied, "result": event.result}
        cells = {"seq": event.before_seq, "step": errand.step, "server_event": to_json(news)}
        yield errand.run_id, cells | {"received_at": _iso(event.received_at)}


def _actions(runs: list[Run]) -> Iterable[tuple[int, Row]]:
    for event in Event.objects.filter(run__in=runs).order_by("run_id", "seq").iterator():
        cells = {"seq": event.seq, "step": event.step, "received_at": _iso(event.received_at)}
        logged = {name: to_json(getattr(event, name)) for name in ("action", "client", "screen")}
        yield event.run_id, cells | logged


def _iso(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds")


RUN_TABLES: dict[str, tuple[Callable[[Sequence[Content]], Sequence[Column]], Reader[Row]]] = {
    "trials": (trial_columns, trial_rows),
    "participants": (participant_columns, _participant_rows),
    "events": (_event_columns, _event_rows),
    "review": (trial_columns, _doubtful_rows),
    "messages": (lambda _: messages.COLUMNS + messages.WHOLE_RECORD, messages.message_rows),
    "rounds": (lambda _: rounds.ROUND_COLUMNS, rounds.round_rows),
    "moves": (lambda _: rounds.MOVE_COLUMNS, rounds.move_rows),
}
TABLES = [*RUN_TABLES, "items"]
