"""Who was recruited, who was lost on the way, who was analysed, and what they were paid."""

from collections.abc import Iterator

import pandas as pd

from analysis.documents.methods.document import (
    Blank,
    Block,
    Italic,
    Paragraph,
    Sentence,
    Table,
    spans,
)
from analysis.documents.methods.record import Record, Sample
from analysis.documents.methods.sections.demographics import demographics
from analysis.documents.methods.words import all_quoted, counted, listed, number, quoted
from experiments.money import money
from experiments.studyfile.entry import Entry
from experiments.studyfile.panels import panel_of
from relylab.exclusions import Exclusions, reason_in_words
from relylab.quality.flags import FLAGS
from relylab.report.chapters.flow import ANALYSED, NO_PARTNER, WITHDREW, WITHOUT_TRIALS

RECRUITERS = {
    "prolific": "Prolific",
    "mturk": "Amazon Mechanical Turk",
    "connect": "CloudResearch Connect",
    "sona": "a Sona participant pool",
    "link": "a link to the study",
    "anonymous": "an anonymous link",
    "lab": "single-use links",
}
UNFINISHED = {
    "declined": "declined consent",
    "screened_out": "did not pass a check and could not continue",
    "unmatched": "found no partner in the waiting room",
    "left": "chose to leave",
    "expired": "stopped responding",
    "withdrawn": "withdrew their data",
    "active": "had yet to finish",
}
ENDINGS = {
    "completed": "Finished",
    "declined": "Unfinished: declined consent",
    "screened_out": "Unfinished: screened out",
    "unmatched": "Unfinished: found no partner",
    "left": "Unfinished: chose to leave",
    "expired": "Unfinished: stopped responding",
    "active": "Unfinished: still active",
}


def blocks(record: Record) -> Iterator[Block]:
    sample, design = record.sample, record.design
    ethics = Blank("the ethics committee that approved the study, and its reference number"), "."
    yield Paragraph.of(
        [*_recruiting(record), *_entry(design.entry), *_planned_size(record), ethics]
    )
    if sample is None:
        counts = Blank("how many started, finished, withdrew, were excluded and were analysed")
        yield Paragraph.of([*_rules(design.exclude), (counts, "."), *demographics(record)])
    else:
        flow = [*_endings(record, sample), *_rules(sample.rules), *_changed_rules(record, sample)]
        yield Paragraph.of([*flow, *_fates(record, sample), *demographics(record)])
        yield _table(record, sample)
    yield Paragraph.of([*_time(record), *_base_pay(record), *_bonuses(record)])


def _recruiting(record: Record) -> Iterator[Sentence]:
    if panel_of(record.design) and record.is_live:
        when = _dates(record.sample.people) if record.sample else Blank("the dates")
        yield "Experts were invited, each by a link of their own, and took part ", when, "."
        yield Blank("the experts' qualifications, and how they were chosen"), "."
        return
    if not (sample := record.sample):
        where = RECRUITERS.get(record.design.recruiter or "") or Blank("the recruiter")
        yield (
            f"{record.role.capitalize()}s were recruited through ",
            where,
            " ",
            Blank("the dates"),
            ".",
        )
        return
    when = _dates(sample.people)
    if record.source == "preview":
        yield f"The sessions counted here were previews, run {when}. Nobody was recruited."
    elif not record.is_live:
        players = ["bots" if name == "bot" else f"the model {name}" for name in sample.players]
        yield f"The {record.role}s were simulated {when} by {listed(players)}. No person took part."
    else:
        several = len(sample.recruiters) > 1
        places = (
            RECRUITERS.get(name, name) + (f" ({count:,})" if several else "")
            for name, count in sample.recruiters.items()
        )
        yield f"Participants were recruited through {listed(places)} {when}."


def _dates(people: pd.DataFrame) -> str:
    times = pd.concat([people["started_at"], people["last_seen_at"]]).dropna()
    first, last = (f"{t.day} {t:%B %Y}" for t in map(pd.Timestamp, [times.min(), times.max()]))
    return f"on {first}" if first == last else f"between {first} and {last}"


def _entry(entry: Entry) -> Iterator[str]:
    if follow_up := entry.follow_up:
        hours = {"at least": follow_up.earliest_hours, "at most": follow_up.latest_hours}
        limits = [f"{words} {number(limit)} h" for words, limit in hours.items() if limit]
        earlier = f" {listed(limits)} earlier" if limits else ""
        yield f"They had to have finished the study {quoted(follow_up.of)}{earlier}."
    if entry.require_studies:
        yield f"Only people who had finished {all_quoted(entry.require_studies)} could enter."
    if entry.exclude_studies:
        who = "had begun" if entry.exclude_who == "began" else "had finished or were still in"
        yield f"People who {who} {all_quoted(entry.exclude_studies, 'or')} could not enter."
    needs = [f"a {listed(entry.devices, 'or')}"] if entry.limits_kind else []
    sizes = {"wide": entry.min_width, "high": entry.min_height}
    if window := [f"{pixels:,} pixels {way}" for way, pixels in sizes.items() if pixels]:
        needs.append(f"a browser window at least {listed(window)}")
    if needs:
        yield f"The study required {' with '.join(needs)}."


def _planned_size(record: Record) -> Iterator[Sentence]:
    if panel := panel_of(record.design):
        yield f"The panel had {counted(len(panel.experts), 'expert')}."
    else:
        yield f"The target was {counted(record.design.participants, 'completed session')}."


def _endings(record: Record, sample: Sample) -> Iterator[str]:
    statuses = sample.people["status"].value_counts()
    started, finished = len(sample.people), statuses.get("completed", 0)
    people = f"{started:,} {record.person}{'s' * (started != 1)}"
    if finished == started:
        all_of = " and finished it" if started == 1 else ", and all of them finished it"
        yield f"In total, {people} started the study{all_of}."
        return
    lost = (
        f"{statuses[status]:,} {did}" for status, did in UNFINISHED.items() if status in statuses
    )
    yield (f"In total, {people} started the study and {finished:,} finished it; {listed(lost)}.")


def _rules(rules: Exclusions) -> Iterator[str]:
    if not rules:
        yield "No exclusion rules were applied."
        return
    yield f"The exclusion rules left out those who {listed(rules.sentences().values(), 'or')}."
    for flag in map(FLAGS.__getitem__, rules.flags()):
        yield f"The criterion for {quoted(flag.label.lower())} was: {quoted(flag.threshold)}"


def _changed_rules(record: Record, sample: Sample) -> Iterator[str]:
    if (frozen := record.design.exclude) != sample.rules:
        had = f"excluded those who {listed(frozen.sentences().values(), 'or')}" if frozen else ""
        yield f"This differs from version {record.label} as frozen, which {had or 'had none'}."


def _fates(record: Record, sample: Sample) -> Iterator[Sentence]:
    total = sample.flow.iloc[-1]
    reasons = {excluded_as(why): f"who {did}" for why, did in sample.rules.sentences().items()}
    reasons |= {
        WITHDREW: "who had withdrawn their data",
        NO_PARTNER: "who had found no partner",
        WITHOUT_TRIALS: "who had no trial to analyse",
        excluded_as("by_hand"): "by the researchers' own decision",
    }
    fates = [fate for fate in sample.flow.columns[2:-1] if total[fate]]
    lost = [f"{total[fate]:,} {reasons.get(fate, f'({fate.lower()})')}" for fate in fates]
    if lost:
        yield f"Counting each under the first reason that applied, we left out {listed(lost)}."
    if excluded_as("by_hand") in fates:
        yield Blank("the reasons for the exclusions by hand"), "."
    unfinished = int((sample.people["analysed"] & sample.people["status"].ne("completed")).sum())
    partly = f", including the trials of {unfinished:,} who did not finish" if unfinished else ""
    size = f" = {total[ANALYSED]:,} {record.person}{'s' * int(total[ANALYSED] != 1)}"
    yield "The analysed sample was ", Italic("N"), f"{size}{partly} (see the table)."


def excluded_as(reason: str) -> str:
    """The report's heading for it."""
    return f"Excluded: {reason_in_words(reason)}"


def _table(record: Record, sample: Sample) -> Table:
    people, flow = sample.people, sample.flow.set_index("Condition")
    endings = pd.crosstab(people["condition"], people["status"])
    endings = endings[[status for status in ENDINGS if status in endings]].rename(columns=ENDINGS)
    endings = endings.reindex(flow.index, fill_value=0)
    if len(flow) > 1:
        endings.iloc[-1] = endings.iloc[:-1].sum()
    counts = pd.concat([flow.iloc[:, :1], endings, flow.iloc[:, 1:]], axis="columns")
    if len(counts) <= max(len(counts.columns), 6):
        counts = counts.T
    rows = [[str(name), *(f"{count:,}" for count in row)] for name, row in counts.iterrows()]
    caption = f"Flow of {record.person}s{'' if panel_of(record.design) else ', by condition'}."
    return Table(caption, [["", *map(str, counts.columns)], *rows])


def _finished(record: Record) -> pd.DataFrame:
    people = record.sample.people if record.sample else pd.DataFrame({"status": []})
    return people[people["status"] == "completed"]


def _time(record: Record) -> Iterator[Sentence]:
    if panel_of(record.design):  # from first to last would count the days in between
        yield "Experts could spread their work over several sittings."
    elif not record.sample:
        yield "The study took a median of ", Blank("the median time"), "."
    elif record.is_live and len(seconds := _finished(record)["duration_s"].dropna()):
        yield f"Those who finished took a median of {seconds.median() / 60:,.1f} min."


def _base_pay(record: Record) -> Iterator[Sentence]:
    if not record.is_live:
        yield "Nobody was paid."
    elif amounts := record.sample.base_pay if record.sample else record.base_pay:
        yield f"Base pay was {listed(amounts, 'or')}."
    else:
        yield f"{record.role.capitalize()}s received ", Blank("the base pay or course credit"), "."


def _bonuses(record: Record) -> Iterator[Sentence]:
    if not record.sample:
        if record.design.bonus:
            yield "Performance bonuses averaged ", Blank("the mean bonus and its range"), "."
        return
    earned = _finished(record).dropna(subset="bonus_cents")
    for currency, cents in earned.groupby("currency")["bonus_cents"]:
        mean, low, high = (
            money(int(amount + 0.5), str(currency))
            for amount in (cents.mean(), cents.min(), cents.max())
        )
        who = (
            "Those who finished"
            if len(cents) == len(_finished(record))
            else f"Of those who finished, {len(cents):,}"
        )
        did = "earned" if record.is_live else "would have earned"
        terms = ", each on the terms of their own version" * bool(record.share_of_sessions)
        yield spans(
            f"{who} {did} a mean performance bonus of {mean} (range {low} to {high}){terms}."
        )
