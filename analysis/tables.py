"""A study's tables, as described columns and a stream of rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from heapq import merge
from itertools import starmap
from typing import Any, TypeVar

from django.db.models import Exists, Max, OuterRef

from analysis import columns, messages, players
from analysis.carried import Carried
from analysis.exclusions import reasons_for
from analysis.items import items_of
from analysis.keying import Keying
from analysis.stored import Row as Row
from analysis.stored import StoredRows, trial_blocks, trial_rows
from core.fields import to_json
from experiments.declare import Column
from experiments.engine import Progress
from experiments.models import Study, Version
from experiments.studies import study_file
from experiments.versions import banks_of, design_of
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


def study_table(study: Study, name: str, source: str, *, with_ids: bool = False) -> Table:
    """The table for the runs that have begun by now. Its memory use doesn't grow with them."""
    runs = _Runs(study, source)
    if name == "items":
        return Table(name, study, source, runs.versions, *items_of(runs.versions))
    own_columns, read_rows = RUN_TABLES[name]
    today = study_file(study).design  # so that everyone is judged and analysed alike
    rules, keying = today.exclude, Keying(runs.versions, today)
    read_columns = own_columns(runs.versions)
    if name == "participants":
        read_columns = [keying.described(column, column.name) for column in read_columns]
    own = [*(columns.recruiter_columns(name) if with_ids else []), *read_columns]
    quality, played = columns.quality_columns(name), players.player_columns(study, source)

    # A factor may be called `adviser`, say, like a column that is there already.
    taken = {each.name for each in (*columns.RUN, *played, columns.EXCLUDED_FOR, *own, *quality)}
    factors = {
        factor: replace(column, name=f"factor_{factor}") if factor in taken else column
        for factor, column in _factor_columns(
            runs.versions, within=name in ("trials", "review")
        ).items()
    }
    named = {factor: column.name for factor, column in factors.items()}
    carried = Carried(runs.versions, today.moderators, named, keying) if name == "trials" else None

    def with_shared(read: Reader[Own]) -> Iterator[tuple[Row, Own]]:
        limits = speed_limits([study.pk])
        for batch in runs.in_batches(whole=with_ids or name == "participants"):
            shared = {run.pk: runs.shared_cells(run, factors) for run in batch}
            if with_ids:
                codes = shown_codes(batch)
                for run in batch:
                    shared[run.pk] |= _recruiter_cells(run, codes.get(run.pk))
            for run_id, cells in players.player_cells(batch).items() if played else ():
                shared[run_id] |= cells
            for run_id, cells in carried.cells(batch) if carried else ():
                shared[run_id] |= cells
            for run_id, cells in keying.answers_of(batch).items() if name == "participants" else ():
                shared[run_id] |= cells
            evidence = evidence_of(batch, limits) if quality or rules.flags() else {}
            for run_id, found in evidence.items():
                measured = columns.quality_cells(found)
                shared[run_id] |= {column.name: measured[column.name] for column in quality}
            excluded = reasons_for(batch, rules, evidence, keying)
            for cells in shared.values():
                cells["excluded_for"] = excluded.get(cells["participant"])
            for run_id, each in read(batch):
                yield shared[run_id], each

    def join(shared: Row, row: Row) -> Row:
        levels = row.pop("levels", {})
        joined = shared | row | {named[key]: levels[key] for key in levels}
        return joined | carried.at(shared, levels) if carried and carried.repeated else joined

    rows: Iterator[Row]
    if name == "trials":
        rows = StoredRows(with_shared(trial_blocks), [each.name for each in read_columns], join)
    else:
        rows = starmap(join, with_shared(read_rows))
        rows = map(players.untimed, rows) if played and name == "participants" else rows
    first, rest = columns.RUN[:2], [*columns.RUN[2:], *played, columns.EXCLUDED_FOR, *quality]
    own += carried.columns if carried else []
    return Table(name, study, source, runs.versions, [*first, *factors.values(), *own, *rest], rows)


class _Runs:
    def __init__(self, study: Study, source: str) -> None:
        last = Run.objects.aggregate(last=Max("pk", default=0))["last"]
        begun = Run.objects.filter(source=source, pk__lte=last)
        self.runs = begun.filter(study=study)
        used = study.versions.filter(Exists(begun.filter(version=OuterRef("pk"))))
        # With no runs yet, the table still shows what it will hold.
        self.versions = list(used or study.versions.order_by("-number")[:1])
        self.labels = {version.pk: str(version) for version in self.versions}

    def in_batches(self, *, whole: bool) -> Iterator[list[Run]]:
        """Short queries, so that an export never keeps a transaction open."""
        runs, last = self.runs.with_status().order_by("pk"), 0
        runs = runs if whole else runs.only(*BRIEFLY)
        while batch := list(runs.filter(pk__gt=last)[:RUNS_AT_ONCE]):
            yield batch
            last = batch[-1].pk

    def shared_cells(self, run: Any, factors: dict[str, Column]) -> Row:
        levels = design_of(run.version_id).condition(run.condition).levels
        cells = {factors[factor].name: level for factor, level in levels.items()}
        cells |= {
            "participant": run.pseudonym,
            "condition": run.condition,
            "status": run.status,
            "source": run.source,
            "version": self.labels[run.version_id],
        }
        return cells


def _recruiter_cells(run: Run, code: str | None) -> Row:
    return {
        "recruiter": run.recruiter,
        "recruiter_id": run.recruiter_id,
        "recruiter_params": to_json(run.recruiter_params),
        "completion_code": code,
    }


def _factor_columns(versions: Sequence[Version], *, within: bool) -> dict[str, Column]:
    found = columns.merged(
        Column(factor, str, f"The {whose}'s level of this factor.", tuple(levels))
        for design in (design_of(version.pk) for version in versions)
        for whose, factors in [
            ("participant", design.factors),
            ("trial", design.within if within else {}),
        ]
        for factor, levels in factors.items()
    )
    return {column.name: column for column in found}


def _trial_columns(versions: Sequence[Version]) -> list[Column]:
    own = (column for version in versions for column in _paradigms_columns(version.pk))
    return columns.merged([*columns.TRIAL, *own])


@lru_cache(maxsize=128)
def _paradigms_columns(digest: str) -> list[Column]:
    """Cached, since a paradigm may look at every item."""
    banks, found = banks_of(digest), []
    for condition in design_of(digest).conditions:
        for step in condition.steps:
            found += [columns.BLOCK_ORDER] if step.within else []
            for paradigm in step.paradigms:
                found += paradigm.trial_columns(banks)
        for each in condition.advisers.values():
            found += each.adviser.trial_columns()
    return found


def _doubtful_rows(runs: list[Run]) -> Iterable[tuple[int, Row]]:
    return ((run_id, row) for run_id, row in trial_rows(runs) if row.get("doubtful"))


def _participant_columns(versions: Sequence[Version]) -> list[Column]:
    answers = (
        replace(column, name=f"{step.name}.{column.name}")
        for version in versions
        for step in design_of(version.pk).steps
        for column in step.paradigm.answer_columns()
    )
    return columns.merged([*columns.PARTICIPANT, *answers])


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


def _event_columns(versions: Sequence[Version]) -> list[Column]:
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


RUN_TABLES: dict[str, tuple[Callable[[Sequence[Version]], Sequence[Column]], Reader[Row]]] = {
    "trials": (_trial_columns, trial_rows),
    "participants": (_participant_columns, _participant_rows),
    "events": (_event_columns, _event_rows),
    "review": (_trial_columns, _doubtful_rows),
    "messages": (lambda _: messages.COLUMNS + messages.WHOLE_RECORD, messages.message_rows),
}
TABLES = [*RUN_TABLES, "items"]
