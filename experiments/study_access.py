"""Which studies a study's `entry` may name. Naming one is a way to learn who took part in it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from core.access import SEE_IDS, Actor, may, permitted
from experiments.follow_ups import unmatched
from experiments.models import Study
from experiments.studyfile.design import Design
from experiments.studyfile.entry import Entry
from experiments.studyfile.reader import StudyFile, read_study
from experiments.studyfile.source import line_of, parse_yaml
from experiments.versions import design_of
from relylab.errors import UserError, suggest


class Usable(NamedTuple):
    named: list[str]
    """For excluding and requiring."""
    followed: list[str]
    """A follow-up ties IDs to the earlier study's pseudonyms, so it takes the right to see them."""


def usable_studies(by: Actor, study: Study) -> Usable:
    """The others that they may view, and any that the study names already."""
    viewed = with_ids = Study.objects.exclude(pk=study.pk).values_list("slug", flat=True)
    if by:
        others = permitted(by, "experiments.view_study", Study.objects.exclude(pk=study.pk))
        viewed = others.values_list("slug", flat=True)
        with_ids = permitted(by, SEE_IDS, others).values_list("slug", flat=True)
    entry = _entry_of(study)
    return Usable(
        list(dict.fromkeys([*viewed, *entry.studies])),
        list(dict.fromkeys([*with_ids, *entry.followed])),
    )


def refuse_others_studies(entry: Entry, by: Actor, study: Study) -> None:
    """A study that doesn't exist is refused alike, so that the message gives nothing away."""
    if by is None or not entry.studies:
        return
    usable = usable_studies(by, study)
    for slug in entry.studies:
        if slug not in usable.named:
            raise UserError(
                f"This study's rules of entry name '{slug}', and you have no such study. Create "
                f"it first, or ask its owner to invite you. {_instead(slug, usable.named)}".strip()
            )
    for slug in entry.followed:
        if slug not in usable.followed:
            raise UserError(
                f"A follow-up would show you who is who in '{slug}'. Ask its owner to let you see "
                "recruiters' IDs there."
            )


def awaited_by_others(slug: str, by: Actor) -> bool:
    """Whether someone else's study names this slug, and so would learn about its participants."""
    return by is not None and any(
        slug in _entry_of(other).studies and not may(by, "experiments.view_study", other)
        for other in Study.objects.filter(text__contains=slug).filter(text__contains="entry")
    )


def entry_problems(file: StudyFile) -> Iterator[tuple[int, str]]:
    """What is wrong with the studies that it names, each with its line."""
    if not (entry := file.design.entry).studies:
        return
    source = parse_yaml(file.text, file.name)["entry"]
    found = Study.objects.in_bulk(entry.studies, field_name="slug")
    listed = [*(source.get("exclude_studies") or []), *(source.get("require_studies") or [])]
    for slug in [*listed, source["follow_up"]["of"]] if entry.follow_up else listed:
        if slug.strip() not in found:
            yield line_of(slug), f"there is no study '{slug}'. Create it, or name another."

    if entry.follow_up and entry.follow_up.keep_condition and entry.follow_up.of in found:
        earlier = latest_design(found[entry.follow_up.of])
        if earlier and (lost := unmatched(earlier, file.design)):
            yield (
                line_of(source["follow_up"]["of"]),
                f"no condition here matches '{lost[0]}' of '{earlier.slug}'. Give this study the "
                "same factors and levels, or turn `keep_condition` off.",
            )


def latest_design(study: Study) -> Design | None:
    """What its participants get, or else its draft, if that can be read."""
    if study.version_id:
        return design_of(study.version_id)
    return draft_design(study)


def draft_design(study: Study) -> Design | None:
    with suppress(UserError):
        return read_study(study.text, study.file_name).design
    return None


def _entry_of(study: Study) -> Entry:
    design = draft_design(study) if "entry" in study.text else None
    return design.entry if design else Entry()


def _instead(slug: str, usable: list[str]) -> str:
    return suggest(slug, usable) if usable else ""
