"""What participants were told, against the tables that `relylab export` writes."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from benchmarks._faults.people import Person
from benchmarks._rig.site import CONDITIONS

Row = Mapping[str, str]
Export = Mapping[str, Sequence[Row]]
TABLES = ("participants", "events", "trials")


def differences(people: Sequence[Person], export: Export, lengths: Mapping[int, int]) -> list[str]:
    """`lengths` is the number of trials in each version of the study."""
    runs, events, trials = (_by_person(export[table]) for table in TABLES)
    strangers = {*runs, *events, *trials} - {person.name for person in people}
    found = [f"{name}: stored, but never came" for name in sorted(strangers)]
    for person in people:
        name = person.name
        theirs = [
            *_run(person, runs[name], lengths),
            *_events(person, events[name]),
            *_trials(person, trials[name]),
        ]
        found += [f"{name}: {difference}" for difference in theirs]
    return [*found, *_balance(export["participants"])]


def count_lost_replies(people: Sequence[Person], export: Export) -> None:
    """Tally the responses that a failed try had stored, which a careless retry would double."""
    stored_at = {
        (row["recruiter_id"], int(row["seq"])): datetime.fromisoformat(row["received_at"])
        for row in export["events"]
    }
    for person in people:
        for seq, response in enumerate(person.responses):
            if response.setback and (at := stored_at.get((person.name, seq))):
                rounded_off = 0.001
                early = at.timestamp() + rounded_off < response.sent_at
                response.setback.counts["stored_before_the_retry"] += early


def _by_person(rows: Sequence[Row]) -> dict[str, list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["recruiter_id"]].append(row)
    return grouped


def _run(person: Person, rows: Sequence[Row], lengths: Mapping[int, int]) -> Iterator[str]:
    if len(rows) != 1 or len(person.runs) != 1:
        yield f"was given {len(person.runs)} runs, and has {len(rows)} stored"
        return
    run = rows[0]
    version = int(run["version"].removeprefix("v").partition("-")[0])  # as in v2-8037d748
    if not person.code or run["status"] != "completed":
        yield "did not finish"
    elif run["completion_code"] != person.code:
        yield "was shown another code than the stored one"
    elif version not in person.versions or len(person.responses) != 2 * lengths[version]:
        yield "did not finish on the version that they began"


def _events(person: Person, rows: Sequence[Row]) -> Iterator[str]:
    order = [int(row["seq"]) for row in rows]
    if order != sorted(order):
        yield "responses are out of order"
    for seq in range(len(person.responses)):
        if (times := order.count(seq)) != 1:
            yield f"response {seq} is stored {times} times" if times else f"response {seq} is lost"
    for seq, row in zip(order, rows, strict=True):
        if seq not in range(len(person.responses)):
            yield f"response {seq} is stored, but was never acknowledged"
            continue
        for part in ("screen", "action", "client"):
            if json.loads(row[part]) != getattr(person.responses[seq], part):
                yield f"response {seq} is stored with another {part}"


def _trials(person: Person, rows: Sequence[Row]) -> Iterator[str]:
    given = [(each.action["answer"], each.action["confidence"]) for each in person.responses]
    stored = [
        (row[stage], float(row[f"{stage}_confidence"]))
        for row in rows
        for stage in ("initial", "final")
    ]
    if stored != given[: len(given) // 2 * 2]:
        yield "trials don't match the responses"


def _balance(rows: Sequence[Row]) -> Iterator[str]:
    sizes = Counter(dict.fromkeys(CONDITIONS, 0))
    sizes.update(row["condition"] for row in rows)
    if max(sizes.values()) - min(sizes.values()) > 1:
        yield f"conditions are out of balance: {dict(sizes)}"
