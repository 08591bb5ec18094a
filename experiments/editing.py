"""Edit a study without surprises: show what would change, and never undo a colleague's work."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Literal, NamedTuple

from django.db import transaction

from core.access import Actor
from experiments.bank_access import refuse_others_banks
from experiments.builder.changes import alters_the_tests, changes_between
from experiments.models import Study, edition_of
from experiments.paradigms.draw import Banks
from experiments.signals import editing
from experiments.studies import TYPED_IN_ADMIN, Loaded, check_ahead, check_study, load_study, lock
from experiments.study_access import refuse_others_studies
from experiments.studyfile.panels import panel_of
from experiments.studyfile.reader import read_study
from experiments.versions import banks_of, design_of
from relylab.errors import UserError
from stimuli.banks import bank_names
from stimuli.editions import Edition, editions_of, items_of

LINES_AROUND = 2


class Line(NamedTuple):
    kind: Literal["kept", "removed", "added"]
    number: int
    text: str


@dataclass(frozen=True)
class Changes:
    passages: list[list[Line]]
    banks: list[str]
    """A sentence for each bank that has changed since the study's version froze it."""
    in_words: Sequence[str] = ()
    """How an open study's settings would change."""
    alters_the_tests: bool = False


class Unsaved(Exception):
    """The edit is sound, but the researcher should see its changes first."""

    def __init__(self, study: Study, text: str, changes: Changes, *, overtaken: bool) -> None:
        self.study, self.changes, self.overtaken = study, changes, overtaken
        self.edition = edition_of(text)
        """What the study's would be after saving."""
        self.has_panel = bool(study.version_id and panel_of(design_of(study.version_id)))


def edit_study(
    study: Study, text: str, *, based_on: str = "", review: bool = False, by: Actor = None
) -> Loaded:
    """Save the text, or raise `Unsaved`.

    `based_on` is the `edition` that the researcher last saw. With `review`, an edit that would
    reach participants at once is held back too.
    """
    file = read_study(text, TYPED_IN_ADMIN)
    if file.design.slug != study.slug:
        raise UserError(f"The slug is in the study's link, so it must stay '{study.slug}'.")
    check_ahead(file)
    with transaction.atomic():
        study, banks = lock(study), []
        refuse_others_banks(file.design.bank_names, by, study)
        refuse_others_studies(file.design.entry, by, study)
        if is_open := study.status == Study.Status.OPEN:
            current, problems = check_study(file, bank_names(by))
            problems.refuse_if_any()
            editing.send(Study, study=study, design=file.design, banks=current)
            banks = list(_bank_changes(banks_of(str(study.version_id)), current))
        changes = Changes(difference(study.text, text), banks)
        overtaken = based_on not in ("", study.edition) and bool(changes.passages)
        if overtaken or (review and is_open and (changes.passages or changes.banks)):
            if is_open:
                designs = design_of(str(study.version_id)), file.design
                words, alters = changes_between(*designs), alters_the_tests(*designs)
                changes = replace(changes, in_words=words, alters_the_tests=alters)
            raise Unsaved(study, text, changes, overtaken=overtaken)
        return load_study(text, TYPED_IN_ADMIN, by=by)


def changes_on_resuming(study: Study) -> Changes | None:
    """What a paused or closed study would bring to participants that its last version didn't."""
    if study.version is None or study.status == Study.Status.OPEN:
        return None
    banks = _changes_since(study.version.pk, editions_of(study.version.banks))
    return Changes(difference(study.version.text, study.text), banks)


def difference(old: str, new: str) -> list[list[Line]]:
    """Each changed passage, with a little of what is around it."""
    before, after = old.splitlines(), new.splitlines()

    def lines(steps: list[tuple[str, int, int, int, int]]) -> Iterator[Line]:
        for step, start, end, new_start, new_end in steps:
            if step != "equal":
                yield from (Line("removed", n + 1, before[n]) for n in range(start, end))
            for n in range(new_start, new_end):
                yield Line("kept" if step == "equal" else "added", n + 1, after[n])

    passages = SequenceMatcher(None, before, after).get_grouped_opcodes(LINES_AROUND)
    return [list(lines(steps)) for steps in passages]


@lru_cache(maxsize=64)
def _changes_since(version: str, editions: tuple[Edition, ...]) -> list[str]:
    current = {edition.name: items_of(edition) for edition in editions}
    return list(_bank_changes(banks_of(version), current))


def _bank_changes(frozen: Banks, current: Banks) -> Iterator[str]:
    for name in sorted(frozen.keys() & current.keys()):
        then, now = ({item.id: item for item in banks[name]} for banks in (frozen, current))
        counts = {
            "added": len(now.keys() - then.keys()),
            "removed": len(then.keys() - now.keys()),
            "edited": sum(then[key] != now[key] for key in then.keys() & now.keys()),
        }
        if parts := [f"{count:,} {what}" for what, count in counts.items() if count]:
            yield f"The bank '{name}' has changed. Items: {', '.join(parts)}."
