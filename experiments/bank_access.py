"""Which banks a researcher may put in a study. Naming a bank is a way to read it."""

from collections.abc import Iterable
from contextlib import suppress

from core.access import Actor, may_everywhere
from experiments.models import Study
from experiments.studyfile.reader import read_study
from relylab.errors import UserError, suggest
from stimuli.banks import bank_names
from stimuli.starter_banks import starter_names


def usable_banks(by: Actor, study: Study | None = None) -> list[str]:
    """Those that they may view, the starter banks, and any that the study names already."""
    named: list[str] = []
    if study and study.text:
        with suppress(UserError):
            named = read_study(study.text, study.file_name).design.bank_names
    return list(dict.fromkeys([*bank_names(by), *starter_names().values(), *named]))


def refuse_others_banks(names: Iterable[str], by: Actor, study: Study | None = None) -> None:
    """A bank that doesn't exist is refused alike, since another team could yet make it."""
    if by is None or may_everywhere(by, "stimuli.view_bank"):
        return
    usable = usable_banks(by, study)
    for name in names:
        if name not in usable:
            raise UserError(
                f"You have no bank '{name}'. Upload it under Banks first, or ask its owner to "
                f"invite you. {suggest(name, usable)}"
            )
