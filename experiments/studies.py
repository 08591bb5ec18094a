"""Everything that can be done to a study. Commands and admin pages both call these."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from experiments.models import Study, Version
from experiments.paradigms.draw import Banks
from experiments.presets import on_bank, preset_text
from experiments.rewriting import renamed
from experiments.studyfile.check import find_cautions, find_problems
from experiments.studyfile.problems import Problems
from experiments.studyfile.reader import StudyFile, read_study
from experiments.versions import design_of, freeze
from relylab.errors import UserError, suggest
from stimuli.banks import STARTER_BANKS, bank_items, bank_names, install_starter_bank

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
            f"{done} It can't be opened yet." if self.problems else f"{done} It is ready to open."
        )


def find_study(slug: str) -> Study:
    try:
        return Study.objects.get(slug=slug)
    except Study.DoesNotExist:
        slugs = Study.objects.values_list("slug", flat=True)
        where = f"There is none yet in {settings.HOME}. Is that the right folder?"
        remedy = suggest(slug, slugs) if slugs else where
        raise UserError(f"There is no study '{slug}'. {remedy}") from None


def lock(study: Study) -> Study:
    """The study as it is now. Edits and arrivals wait until the transaction ends."""
    # no_key lets rows that point at the study be written meanwhile.
    return Study.objects.select_for_update(no_key=True).get(pk=study.pk)


def study_file(study: Study) -> StudyFile:
    return read_study(study.text, study.file_name)


def check_study(file: StudyFile) -> tuple[Banks, Problems]:
    """The study's banks as they are now, and what would break a run on them."""
    _install_starters(file.design.bank_names)
    names = bank_names()
    banks = {name: bank_items(name) for name in file.design.bank_names if name in names}
    return banks, find_problems(file, banks, names)


def problems_of(study: Study) -> list[str]:
    """What stands in the way of opening the study. An open one was checked when it was frozen."""
    if study.status == Study.Status.OPEN:
        return []
    try:
        return check_study(study_file(study))[1].listed()
    except UserError as error:  # a paradigm's package has been removed, say
        return error.problems or [error.message]


@transaction.atomic
def load_study(text: str, file_name: str) -> Loaded:
    """Create the study, or update the one with its slug. An open one gets a new version."""
    file = read_study(text, file_name)
    study, created = Study.objects.get_or_create(slug=file.design.slug)
    study = lock(study)
    notes = list(_side_effects(study, file))
    study.title, study.text, study.file_name = file.design.title, text, file_name
    if study.status == Study.Status.OPEN:
        study.version = _checked_version(study)
    study.save()
    return Loaded(study, created, problems_of(study), notes)


@transaction.atomic
def create_study(text: str, file_name: str, notes: Sequence[str] = ()) -> Loaded:
    """Like `load_study`, but it never touches a study that exists."""
    slug = read_study(text, file_name).design.slug
    _, created = Study.objects.get_or_create(slug=slug)
    if not created:
        raise SlugTaken(slug)
    loaded = load_study(text, file_name)
    return loaded._replace(created=True, notes=[*notes, *loaded.notes])


@transaction.atomic
def new_study(preset: str, *, slug: str, bank: str | None = None) -> Loaded:
    text = preset_text(preset, slug)
    notes: list[str] = []
    if bank:
        _install_starters([bank])
        text, notes = on_bank(text, bank, bank_items(bank))
    return create_study(text, f"{slug}.yaml", notes)


def copy_study(study: Study, *, slug: str, keep_completion: bool = False) -> Loaded:
    """A draft with the study's latest text. Its codes claim pay, so they stay behind by default."""
    file = study_file(study)
    text = renamed(file, slug, keep_completion=keep_completion)
    notes = []
    if not keep_completion and (left := file.design.completion.model_dump(exclude_none=True)):
        notes.append(
            "The completion codes and return link were left out. If your recruiter needs them, "
            "edit the study and put the new ones under `completion`."
        )
        notes += [
            f"The text still mentions '{value}'. Check that it should."
            for value in left.values()
            if re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text)
        ]
    return create_study(text, f"{slug}.yaml", notes)


@transaction.atomic
def open_study(study: Study) -> Study:
    """Freeze the study with its banks as they are now, and let people in."""
    study = lock(study)
    study.version, study.status = _checked_version(study), Study.Status.OPEN
    study.save()
    return study


def pause_study(study: Study) -> Study:
    """Let nobody new in for now. Those who have begun can finish."""
    return _stop_entry(study, Study.Status.PAUSED)


def close_study(study: Study) -> Study:
    """Let nobody new in. Those who have begun can finish."""
    return _stop_entry(study, Study.Status.CLOSED)


@transaction.atomic
def rehearsal_version(study: Study) -> Version:
    """What previews and bots play: an open study's own version, or else the latest edit."""
    study = lock(study)
    if study.status == Study.Status.OPEN and study.version:
        return study.version
    return _checked_version(study)


@transaction.atomic
def _stop_entry(study: Study, status: Study.Status) -> Study:
    study = lock(study)
    if study.status == Study.Status.DRAFT:
        raise UserError(f"The study '{study.slug}' has never been opened, so nobody can enter it.")
    study.status = status
    study.save()
    return study


def _install_starters(names: list[str]) -> None:
    for name in STARTER_BANKS.keys() & names:
        install_starter_bank(name)


def _side_effects(study: Study, file: StudyFile) -> Iterator[str]:
    """What loading this file would do that its writer may not expect."""
    banks, problems = check_study(file)
    if not problems.listed():
        yield from find_cautions(file, banks)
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


def _checked_version(study: Study) -> Version:
    file = study_file(study)
    banks, problems = check_study(file)
    problems.refuse_if_any()
    return freeze(study, file, banks)
