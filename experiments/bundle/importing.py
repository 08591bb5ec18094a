"""Import a bundle as a new draft: all of it or nothing, and in place of nothing that exists."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib.metadata import version
from itertools import islice
from pathlib import Path

from django.db import transaction
from pydantic import TypeAdapter, ValidationError

from core.access import Actor
from experiments import registry
from experiments.bundle.contents import Bundle, plug_ins
from experiments.bundle.defaults import differences, with_defaults_of
from experiments.bundle.manifest import STUDY, Manifest
from experiments.bundle.placing import Places, find_places
from experiments.bundle.reading import opened_bundle
from experiments.checking import Snapshot
from experiments.models import Study
from experiments.providers import provider_problems
from experiments.rewriting import renamed, with_banks_renamed, without_other_studies
from experiments.studies import add_draft, problems_of, study_file
from experiments.study_access import awaited_by_others, refuse_others_studies
from experiments.studyfile.reader import StudyFile, read_study
from experiments.studyfile.spec import Slug
from experiments.versions import digest_of, freeze
from relylab.errors import UserError
from stimuli.banks import bank_names, install_starters_among
from stimuli.editions import editions_of
from stimuli.media import arriving
from stimuli.models import STARTER_NAMES, Bank

MOST_DIFFERENCES_SHOWN = 5


@dataclass(frozen=True, kw_only=True)
class Choices:
    """Ways past a clash. Each but the last changes the hash, if it has anything to change."""

    slug: str | None = None
    rename_banks: bool = False
    """Another slug implies it, since the hash is lost by then."""
    drop_other_studies: bool = False
    take_starter_names: bool = False


class Clash(UserError):
    """The bundle is sound, and needs one of the `Choices`. Each caller adds how to make it."""

    def __init__(self, slug: str | None, banks: list[str], studies: str | None) -> None:
        self.slug, self.banks, self.studies = slug, banks, studies
        found = [f"There is already a study '{slug}'."] if slug else []
        found += [
            f"'{name}' is a starter bank, and the bundle's has other items."
            if name in STARTER_NAMES
            else f"The name '{name}' is taken by a bank that has other items, or isn't yours."
            for name in banks
        ]
        super().__init__("Nothing was imported.", [*found, *filter(None, [studies])])


@dataclass(frozen=True)
class Imported:
    study: Study
    stated: str
    """The bundle's hash."""
    digest: str
    """Worked out from what was stored."""
    changes: list[str]
    """What the importer chose to change."""
    otherwise_identical: bool
    """Whether, with those changes undone, what was stored gives the bundle's hash."""
    places: Places
    problems: list[str]
    notes: list[str]

    def __str__(self) -> str:
        new = {bank.name for bank in self.places.new}
        banks = [
            f"Added the bank '{name}'."
            if name in new
            else f"It uses this site's identical '{name}'."
            for name in self.places.names.values()
        ]
        return " ".join([f"Imported the study '{self.study.slug}' as a draft.", *banks])

    @property
    def matches(self) -> bool:
        return self.digest == self.stated

    @property
    def verdict(self) -> str:
        if self.matches:
            return "It matches the bundle's."
        if self.changes and self.otherwise_identical:
            return (
                f"It differs from the bundle's, {self.stated}, only because "
                f"{' and '.join(self.changes)}. The content is otherwise identical."
            )
        return f"It does NOT match the bundle's, {self.stated}, so the study may differ."


def import_bundle(path: Path, choices: Choices | None = None, *, by: Actor = None) -> Imported:
    choices = choices or Choices()
    with opened_bundle(path) as (bundle, manifest):
        as_read = _read_study(bundle, manifest)
        original = with_defaults_of(bundle.design, as_read)
        if bundle.banks.keys() != {*original.design.bank_names}:
            raise UserError(f"{path.name} doesn't hold the banks that its study names.")
        places = find_places(bundle, by, take_starter_names=choices.take_starter_names)
        if places.new and by and not by.has_perm("stimuli.add_bank"):
            raise UserError(
                "The bundle brings banks, and you may not add any. Ask an administrator."
            )
        file = _as_chosen(original, choices, places)
        may_rename = choices.rename_banks or file.design.slug != original.design.slug
        _refuse_clashes(file, [] if may_rename else list(places.renamed), by)
        study = _store(bundle, file, places, by)

    stored = Snapshot.of(study_file(study))
    put_back = {name: stored.banks.get(here, ()) for name, here in places.names.items()}
    is_as_sent = digest_of(original.design, put_back) == bundle.digest
    notes = [*_drift(bundle, as_read, original, manifest), *_cautions(bundle, file)]
    return Imported(
        study,
        stated=bundle.digest,
        digest=stored.digest(),
        changes=list(_changes(original, file, places)),
        otherwise_identical=is_as_sent and _only_as_chosen(original, stored.file, places),
        places=places,
        problems=[*problems_of(study, bank_names(by)), *provider_problems(file.design)],
        notes=notes,
    )


def _read_study(bundle: Bundle, manifest: Manifest) -> StudyFile:
    installed = {
        "relylab.paradigms": {*registry.paradigms()},
        "relylab.advisers": {*registry.advisers()},
        "relylab.timing_policies": {*registry.timing_policies()},
    }
    used = dict.fromkeys(plug_ins(bundle.design))
    if missing := [name for group, name in used if name not in installed[group]]:
        newer = f"relylab {manifest.relylab}"
        raise UserError(
            "The study uses kinds of step, adviser or policy that this site lacks. Have these "
            "installed beside relylab, and import it again:",
            [f"{name[:100]!r}, from {bundle.packages.get(name, newer)}" for name in missing],
        )
    try:
        return read_study(bundle.text, STUDY)
    except UserError as error:
        raise UserError(
            f"relylab {version('relylab')} can't read the bundle's study, which relylab "
            f"{manifest.relylab} wrote. If that is newer, upgrade.",
            error.problems or [error.message],
        ) from None


def _as_chosen(file: StudyFile, choices: Choices, places: Places) -> StudyFile:
    if choices.drop_other_studies and file.design.entry.studies:
        file = read_study(without_other_studies(file), file.name)
    if places.renamed:
        file = read_study(with_banks_renamed(file, places.renamed), file.name)
    if choices.slug is not None:
        _check_slug(choices.slug)
        file = read_study(renamed(file, choices.slug, keep_completion=True), file.name)
    # Naming a bank is a way to read it.
    if {*file.design.bank_names} != {*places.names.values()}:
        raise UserError("The study's banks can't be renamed. Import it where their names are free.")
    return replace(file, name=f"{file.design.slug}.yaml")


def _check_slug(slug: str) -> None:
    try:
        TypeAdapter(Slug).validate_python(slug)
    except ValidationError:
        raise UserError(f"'{slug}' won't do. A slug is up to 50 of a-z, 0-9, _ and -.") from None


def _refuse_clashes(file: StudyFile, banks: list[str], by: Actor) -> None:
    slug, studies = file.design.slug, None
    taken = Study.objects.filter(slug=slug).exists() or awaited_by_others(slug, by)
    try:
        refuse_others_studies(file.design.entry, by, Study())
    except UserError as error:
        studies = error.message
    if taken or banks or studies:
        raise Clash(slug if taken else None, banks, studies)


def _store(bundle: Bundle, file: StudyFile, places: Places, by: Actor) -> Study:
    source = f"a bundle with the hash {bundle.digest}"
    with arriving(bundle.media) as admit_media, transaction.atomic():
        names = [edition.name for edition in places.reused]
        list(Bank.objects.select_for_update().filter(name__in=names).values_list("pk"))
        if {*editions_of(names)} != {*places.reused} or editions_of(places.starters):
            raise UserError("One of the study's banks has just been changed here. Try again.")
        install_starters_among(places.starters)
        for bank in places.new:
            bank.store(source=source, by=by)
        study = add_draft(file, f"Imported the study from {source}.", by=by)
        is_renamed = places.renamed or study.slug != bundle.slug
        if list(bundle.banks) != sorted(bundle.banks) and not is_renamed:
            # Only a version can remember the order that an earlier release hashed them in.
            freeze(study, file, {name: bank.items for name, bank in bundle.banks.items()})
        admit_media()
    return study


def _changes(original: StudyFile, file: StudyFile, places: Places) -> Iterator[str]:
    before, after = original.design, file.design
    if before.slug != after.slug:
        yield f"the study is called '{after.slug}' in place of '{before.slug}'"
    yield from (f"the bank '{old}' is called '{new}'" for old, new in places.renamed.items())
    if before.entry != after.entry:
        yield "its rules about other studies were left out"


def _only_as_chosen(original: StudyFile, stored: StudyFile, places: Places) -> bool:
    """Whether the settings differ in nothing but the slug, the rules of entry and banks' names."""
    before, after = (each.design.model_dump(mode="json") for each in (original, stored))
    old_names = {new: old for old, new in places.names.items()}
    for condition, dumped in zip(stored.design.conditions, after["conditions"], strict=True):
        for step, data in zip(condition.steps, dumped["steps"], strict=True):
            for paradigm, variant in zip(step.paradigms, data["variants"], strict=True):
                variant["settings"] |= {key: old_names[n] for key, n in paradigm.banks().items()}
    return all(place.partition(".")[0] in ("slug", "entry") for place in differences(before, after))


def _drift(bundle: Bundle, as_read: StudyFile, kept: StudyFile, made: Manifest) -> Iterator[str]:
    """What comes of the two sites' releases being different."""
    if kept.text != as_read.text:
        yield (
            f"Some defaults have changed since relylab {made.relylab} made the bundle. Their old "
            "values are now written in the study's file."
        )
    found = differences(kept.design.model_dump(mode="json"), bundle.design)
    if places := [repr(place[:200]) for place in islice(found, MOST_DIFFERENCES_SHOWN)]:
        yield (
            "This relylab doesn't read the study's file as the bundle's design.json has it. Check "
            f"there: {', '.join(places)}."
        )


def _cautions(bundle: Bundle, file: StudyFile) -> Iterator[str]:
    """What belongs to the lab that made it."""
    design = file.design
    if design.completion.model_dump(exclude_none=True):
        whose = "were removed" if bundle.codes_removed else "are those of the original study"
        yield (
            f"The completion codes and return link {whose}. Put in your own before you recruit, "
            "under Completion in its settings, which makes a new hash."
        )
    if design.contact:
        yield f"Participants would be told to write to {design.contact}. Check that, and consent."
    if named := ", ".join(f"'{slug}'" for slug in design.entry.studies):
        yield f"Its rules of entry name {named}, which here means this site's study of that name."
