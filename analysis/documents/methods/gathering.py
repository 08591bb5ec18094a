"""Find all that a Method says of a study."""

from collections.abc import Iterator
from dataclasses import replace

from django.db.models import Count

from analysis.contents import contents_of
from analysis.documents.methods import origins
from analysis.documents.methods.live_panel import live_panel_of
from analysis.documents.methods.measured import measures_in
from analysis.documents.methods.record import Difference, Plan, Record
from analysis.documents.methods.sample import base_pay_on_offer, sample_of
from analysis.documents.methods.words import counted
from analysis.documents.preregistration.history import registration_of
from analysis.keying import Keying
from analysis.power.results import quotes_of
from experiments.builder.changes import bank_changes, changes_between
from experiments.models import Study, Version
from experiments.paradigms.draw import Banks
from experiments.studies import check_study, study_file
from experiments.studyfile.design import Design
from experiments.studyfile.panels import panel_of
from experiments.versions import SCRATCH, banks_of, design_of, digest_of
from participants.models import Source
from relylab.errors import UserError


def record_of(study: Study, source: str = Source.LIVE, number: int | None = None) -> Record:
    """With a version's `number`, only its runs count. Otherwise all do, as in the report."""
    runs = study.runs.filter(source=source).values_list("version").annotate(Count("pk"))
    counts: dict[str, int] = dict(runs.order_by())
    version = _described(study, counts, number)
    if version is None:
        file = study_file(study)
        banks, problems = check_study(file)
        problems.refuse_if_any()
        return _of_content(study, file.design, banks, None, source)

    record = _of_content(study, design_of(version.pk), banks_of(version.pk), version, source)
    record = replace(record, sample=sample_of(study, source, version, only=number is not None))
    if record.sample and record.sample.trials:
        measures = measures_in(record.design, record.banks, record.sample.trials)
        record = replace(record, measures=measures)
    if record.is_live and panel_of(record.design):
        record = replace(record, panel=live_panel_of(study))
    today = study_file(study).design
    if record.sample:
        counted_in = study.versions.filter(pk__in=counts if number is None else [version.pk])
        keying = Keying(contents_of(counted_in.defer("text", "design")), today)
        record = replace(record, rekeyings=keying.rekeyings())
    # The amendments of a live study already say how each version differs.
    if registration := registration_of(study) if record.is_live and record.sample else None:
        planned = record.design.model_copy(update={"hypotheses": list(registration.hypotheses)})
        return replace(
            record,
            power=_rationale(study, planned, record.banks),
            amendments=[Difference(each.heading, each.changes) for each in registration.amendments],
            first_version=registration.version,
            plan=Plan(design_of(registration.digest), today),
        )
    return replace(record, other_versions=list(_other_versions(study, version, counts)))


def _described(study: Study, counts: dict[str, int], number: int | None) -> Version | None:
    """The one asked for, or that with most runs, or the one that participants would get."""
    versions = list(study.versions.defer("text", "design"))
    if number is not None:
        frozen = {each.number: each for each in versions if each.number != SCRATCH}
        if number not in frozen:
            raise UserError(f"'{study.slug}' has no version {number}. It has {len(frozen)}.")
        return frozen[number]
    used = [each for each in versions if each.pk in counts]
    return max(used, key=lambda each: (counts[each.pk], each.number), default=study.version)


def _of_content(
    study: Study, design: Design, banks: Banks, version: Version | None, source: str
) -> Record:
    digest = version.digest if version else digest_of(design, banks)
    frozen_at = version.created_at if version else None
    starters = {name: origins.starter_of(items) for name, items in banks.items()}
    return Record(
        design=design,
        banks=banks,
        digest=digest,
        number=version.number if version else None,
        source=source,
        measures=measures_in(design, banks),
        base_pay=base_pay_on_offer(study, {design.recruiter}),
        starters={name: starter for name, starter in starters.items() if starter},
        model_advice={
            key: advice
            for name, items in banks.items()
            for key, advice in origins.model_advice_in(name, items, frozen_at).items()
        },
        power=_rationale(study, design, banks),
    )


def _rationale(study: Study, design: Design, banks: Banks) -> str:
    live, sentences = study.runs.filter(source=Source.LIVE), []
    for quote in quotes_of(study, design, banks):
        sentences.append(quote.text)
        if live.filter(started_at__lt=quote.made_at).exists():
            sentences.append("This simulation was run after data collection had begun.")
    return " ".join(sentences)


def _other_versions(study: Study, version: Version, counts: dict[str, int]) -> Iterator[Difference]:
    for other in study.versions.filter(pk__in=counts).exclude(pk=version.pk):
        changes = changes_between(design_of(version.pk), design_of(other.pk))
        changes += bank_changes(banks_of(version.pk), banks_of(other.pk))
        sessions = counted(counts[other.pk], "session")
        yield Difference(f"Version {other}, with {sessions}, differed from it", changes)
