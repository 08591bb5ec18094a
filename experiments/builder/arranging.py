"""The outline's buttons: move, copy, repeat or remove a step, and remove an adviser."""

from core.access import Actor
from experiments.builder import timeline
from experiments.builder.draft import Data, Draft
from experiments.builder.parts import steps_using
from experiments.builder.saving import Unsound, save_draft
from experiments.builder.words import message_in_words
from experiments.editing import Unsaved
from experiments.models import Study
from experiments.studies import Loaded
from relylab.errors import UserError

OVERTAKEN = (
    "The study had been edited since your page was loaded, so nothing was done. "
    "Here it is as it stands now."
)


def arrange(
    study: Study, do: str, *, based_on: str, reviewed: str = "", by: Actor = None
) -> tuple[Loaded, str]:
    """`do` is a verb and an address, as in `up 3`. Returns the step's new address too."""
    if based_on != study.edition:
        raise UserError(OVERTAKEN)
    data = Draft.of(study.text).data
    verb, _, address = do.partition(" ")
    if verb == "remove-adviser" and address in (data.get("advisers") or {}):
        address = _remove_adviser(data, address)
    elif verb in timeline.ARRANGEMENTS and address in dict(timeline.entries(data)):
        address = timeline.ARRANGEMENTS[verb](data, address)
    else:
        raise UserError("The study has no such step or adviser.")
    try:
        return save_draft(study, Draft(data), reviewed=reviewed, by=by), address
    except Unsaved as unsaved:
        raise (UserError(OVERTAKEN) if unsaved.overtaken else unsaved) from None
    except Unsound as unsound:
        reasons = [
            f"{timeline.where_in_words(data, path)}: {message_in_words(message)}"
            for path, message in unsound.faults
        ]
        raise UserError("That would break the study, so nothing was done.", reasons) from None


def _remove_adviser(data: Data, key: str) -> str:
    names = timeline.step_names(data)
    if using := [names[address] for address in steps_using(data, key)]:
        raise UserError(f"Give these steps another adviser first: {', '.join(using)}.")
    del data["advisers"][key]
    return ""
