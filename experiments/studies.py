"""Everything that can be done to a study. Commands and admin pages both call these."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from core import audit
from core.access import Actor, may
from core.teams import found_team
from experiments.bank_access import refuse_others_banks
from experiments.checking import Snapshot
from experiments.models import Study, Version
from experiments.paradigms.draw import Banks
from experiments.presets import preset_text
from experiments.presets.adapting import with_bank
from experiments.presets.advised import on_stored_bank
from experiments.providers import provider_problems
from experiments.rewriting import renamed
from experiments.signals import editing, going_live
from experiments.study_access import awaited_by_others, entry_problems, refuse_others_studies
from experiments.studyfile.problems import Problems
from experiments.studyfile.reader import StudyFile, read_study, read_study_once
from experiments.studyfile.summary import edit_in_brief
from experiments.versions import design_of, freeze
from relylab.errors import UserError, suggest
from stimuli.banks import bank_names, install_starters_among
from stimuli.starter_banks import is_as_shipped, starter_names

TYPED_IN_ADMIN = "the study file"  # in place of a file's name


class SlugTaken(UserError):
    def __init__(self, slug: str) -> None:
        super().__init__(f"There is already a study '{slug}'. Choose another slug.")
        self.slug = slug


class Loaded(NamedTuple):
    study: Study
    created: bool
    problems: list[str]
    """What must be mended before the study can open."""
    notes: list[str]

    def __str__(self) -> str:
        study = self.study
        done = f"{'Created' if self.created else 'Updated'} the study '{study.slug}'."
        if study.status == Study.Status.OPEN:
            return f"{done} New participants get version {study.version}."
        return (
            f"{done} It can't be opened yet." if self.problems else f"{done} It passes its checks."
        )


def find_study(slug: str) -> Study:
    try:
        return Study.objects.get(slug=slug)
    except Study.DoesNotExist:
        slugs = Study.objects.values_list("slug", flat=True)
        where = f"There is none yet in {settings.HOME}. Is that the right folder?"
        remedy = suggest(slug, slugs) if slugs else where
        if slug.lower().endswith((".yaml", ".yml")):
            remedy = f"If that is a study file, run `relylab study load {slug}`, and give its slug."
        raise UserError(f"There is no study '{slug}'. {remedy}") from None


def lock(study: Study) -> Study:
    """The study as it is now. Edits and arrivals wait until the transaction ends."""
    # no_key lets rows that point at the study be written meanwhile.
    return Study.objects.select_for_update(no_key=True).get(pk=study.pk)


def study_file(study: Study) -> StudyFile:
    return read_study_once(study.text, study.file_name)


def check_study(file: StudyFile, suggestions: Sequence[str] = ()) -> tuple[Banks, Problems]:
    """The study's banks as they are now, and what would break a run on them.

    `suggestions` are the banks that a message may offer in place of a missing one.
    """
    snapshot = _snapshot(file)
    problems = Problems(file.name)
    problems.found = {*snapshot.problems(suggestions).found, *entry_problems(file)}
    return snapshot.banks, problems


def check_ahead(file: StudyFile) -> None:
    """Call it before a transaction that checks the study, which then finds the results cached.

    A large bank takes seconds, and on SQLite every participant would wait for them.
    """
    snapshot = Snapshot.of(file)  # which stores nothing, since the change may yet be refused
    if not snapshot.problems().found:
        snapshot.cautions()


def draft_digest(study: Study) -> str | None:
    """The hash that opening it now would freeze, unless its file or its banks can't be read."""
    with suppress(UserError):
        snapshot = _snapshot(file := study_file(study))
        if len(snapshot.editions) == len(file.design.bank_names):
            return snapshot.digest()
    return None


def problems_of(study: Study, suggestions: Sequence[str] = ()) -> list[str]:
    """What stands in the way of opening the study. An open one was checked when it was frozen."""
    if study.status == Study.Status.OPEN:
        return []
    try:
        return check_study(study_file(study), suggestions)[1].listed()
    except UserError as error:  # a paradigm's package has been removed, say
        return error.problems or [error.message]


def load_study(text: str, file_name: str, *, by: Actor = None) -> Loaded:
    """Create the study, or update the one with its slug. An open one gets a new version."""
    file = read_study(text, file_name)
    check_ahead(file)
    with transaction.atomic():
        study, created = Study.objects.get_or_create(slug=file.design.slug)
        if by and not (created or may(by, "experiments.change_study", study)):
            raise SlugTaken(study.slug)
        refuse_others_banks(file.design.bank_names, by, study)
        return _store(study, file, by, created=created)


def create_study(
    text: str,
    file_name: str,
    notes: Sequence[str] = (),
    *,
    by: Actor = None,
    original: Study | None = None,
) -> Loaded:
    """Like `load_study`, but it never touches a study that exists."""
    file = read_study(text, file_name)
    check_ahead(file)
    with transaction.atomic():
        study, created = Study.objects.get_or_create(slug=file.design.slug)
        if not created:
            raise SlugTaken(study.slug)
        refuse_others_banks(file.design.bank_names, by, original)
        if original:
            audit.record(by, audit.EXPORT, original, "Made a copy of the study, without its runs.")
        loaded = _store(study, file, by, created=True)
    return loaded._replace(notes=[*notes, *loaded.notes])


def add_draft(file: StudyFile, deed: str, *, by: Actor = None) -> Study:
    """Store a new study without checking it, in the caller's transaction.

    The caller answers for the banks that it names, and `deed` is its first line of history.
    """
    about = {"title": file.design.title, "text": file.text, "file_name": file.name}
    study, created = Study.objects.get_or_create(slug=file.design.slug, defaults=about)
    if not created or awaited_by_others(study.slug, by):
        raise SlugTaken(study.slug)
    refuse_others_studies(file.design.entry, by, Study())
    found_team(study, by, sees_ids=True)
    audit.record(by, audit.EDIT, study, deed)
    return study


def new_study(
    preset: str, *, slug: str, bank: str | None = None, adviser: str | None = None, by: Actor = None
) -> Loaded:
    if adviser and not bank:
        raise UserError(f"Name the bank that holds the adviser '{adviser}' too.")
    text = preset_text(preset, slug)
    notes: list[str] = []
    own = [starter_names()[name] for name in read_study(text, preset).design.bank_names]
    if bank:
        refuse_others_banks([bank], by)
        install_starters_among([bank])
    if bank and (adviser or not (bank in own and is_as_shipped(bank))):
        text, notes = on_stored_bank(preset, text, bank, adviser or None)
    elif own:
        text = with_bank(text, *own)
    loaded = create_study(text, f"{slug}.yaml", notes, by=by)
    if bank and not loaded.problems:  # on another bank, a preset's conditions may not differ
        loaded.notes.extend(Snapshot.of(study_file(loaded.study)).cautions())
    return loaded


def copy_study(
    study: Study, *, slug: str, keep_completion: bool = False, by: Actor = None
) -> Loaded:
    """A draft with the study's latest text. Its codes claim pay, so they stay behind by default."""
    file = study_file(study)
    text = renamed(file, slug, keep_completion=keep_completion)
    notes = []
    if not keep_completion and (left := file.design.completion.model_dump(exclude_none=True)):
        notes.append(
            "The completion codes and return link were left out. If your recruiter needs them, "
            "add the new ones in the study's settings, under Completion."
        )
        notes += [
            f"The text still mentions '{value}'. Check that it should."
            for value in left.values()
            if re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text)
        ]
    return create_study(text, f"{slug}.yaml", notes, by=by, original=study)


def open_study(study: Study, *, by: Actor = None) -> Study:
    """Freeze the study with its banks as they are now, and let people in."""
    check_ahead(study_file(study))
    with transaction.atomic():
        study = lock(study)
        before = study.version_id, study.status
        study.version, study.status = _next_live_version(study, by), Study.Status.OPEN
        if problems := provider_problems(design_of(study.version.pk)):
            raise UserError("The study's live assistant can't be reached.", problems)
        study.save()
        if before != (study.version_id, study.status):
            audit.record(by, audit.LAUNCH, study, f"Opened the study, as version {study.version}.")
    return study


def pause_study(study: Study, *, by: Actor = None) -> Study:
    """Let nobody new in for now. Those who have begun can finish."""
    return _stop_entry(study, Study.Status.PAUSED, by)


def close_study(study: Study, *, by: Actor = None) -> Study:
    """Let nobody new in. Those who have begun can finish."""
    return _stop_entry(study, Study.Status.CLOSED, by)


def rehearsal_version(study: Study) -> Version:
    """What previews and bots play: an open study's own version, or else the latest edit."""
    if study.status != Study.Status.OPEN:
        check_ahead(study_file(study))
    with transaction.atomic():
        study = lock(study)
        if study.status == Study.Status.OPEN and study.version:
            return study.version
        return _checked_version(study)


def versions_gone_live(study: Study, *, since: datetime) -> list[Version]:
    """In order. Only the audit trail tells these from versions that bots alone have played."""
    deeds = audit.history(study).filter(at__gt=since, kind__in=[audit.LAUNCH, audit.EDIT])
    versions = list(study.versions.defer("text", "design"))
    texts = deeds.reverse().values_list("text", flat=True)
    return [version for text in texts for version in versions if f" version {version}." in text]


@transaction.atomic
def _stop_entry(study: Study, status: Study.Status, by: Actor) -> Study:
    study = lock(study)
    if study.status == Study.Status.DRAFT:
        raise UserError(f"The study '{study.slug}' has never been opened, so nobody can enter it.")
    if study.status != status:
        audit.record(by, audit.LAUNCH, study, f"{status.label} the study.")
    study.status = status
    study.save()
    return study


def _store(study: Study, file: StudyFile, by: Actor, *, created: bool) -> Loaded:
    study = lock(study)
    if created and awaited_by_others(study.slug, by):
        raise SlugTaken(study.slug)
    refuse_others_studies(file.design.entry, by, study)
    editing.send(Study, study=study, design=file.design, banks={})
    notes, before = list(_side_effects(study, file)), (study.text, study.version_id)
    study.title, study.text, study.file_name = file.design.title, file.text, file.name
    if is_open := study.status == Study.Status.OPEN:
        study.version = _next_live_version(study, by)
    study.save()
    if created:
        found_team(study, by, sees_ids=True)
        audit.record(by, audit.EDIT, study, "Created the study.")
    elif before != (study.text, study.version_id):
        effect = f", which made version {study.version}" if is_open else ""
        what = f" Changes: {brief}." if (brief := edit_in_brief(before[0], study.text)) else ""
        audit.record(by, audit.EDIT, study, f"Edited the study{effect}.{what}")
    return Loaded(study, created, problems_of(study, bank_names(by)), notes)


def _snapshot(file: StudyFile) -> Snapshot:
    install_starters_among(file.design.bank_names)
    return Snapshot.of(file)


def _side_effects(study: Study, file: StudyFile) -> Iterator[str]:
    """What loading this file would do that its writer may not expect."""
    snapshot = _snapshot(file)
    if not snapshot.problems().listed():
        yield from snapshot.cautions()
    if study.version_id:
        names = {condition.name for condition in file.design.conditions}
        if gone := [c.name for c in design_of(study.version_id).conditions if c.name not in names]:
            yield f"These conditions are gone, so their runs fill no places now: {', '.join(gone)}."
    if study.file_name == TYPED_IN_ADMIN != file.name and study.text != file.text:
        # The file may be older than that edit.
        kept = settings.HOME / "replaced" / f"{study.slug}-{timezone.now():%Y%m%d-%H%M%S}.yaml"
        kept.parent.mkdir(exist_ok=True)
        kept.write_text(study.text, encoding="utf-8")
        yield f"This replaces text that was edited in the admin. That text is kept in {kept}."


def _next_live_version(study: Study, by: Actor) -> Version:
    version = _checked_version(study, bank_names(by))
    going_live.send(Study, study=study, version=version)
    return version


def _checked_version(study: Study, suggestions: Sequence[str] = ()) -> Version:
    file = study_file(study)
    banks, problems = check_study(file, suggestions)
    problems.refuse_if_any()
    return freeze(study, file, banks)
