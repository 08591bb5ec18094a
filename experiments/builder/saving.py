"""Save a change to a study's data as an edit of its file."""

from core.access import Actor
from experiments.bank_access import refuse_others_banks
from experiments.builder.draft import Draft, Fault
from experiments.builder.places import note_on_pay, note_on_timing, placed
from experiments.editing import edit_study
from experiments.models import Study, edition_of
from experiments.studies import Loaded
from experiments.study_access import refuse_others_studies
from experiments.studyfile.writer import rewritten


class Unsound(Exception):
    def __init__(self, faults: list[Fault]) -> None:
        self.faults = faults


def save_draft(study: Study, draft: Draft, *, reviewed: str, by: Actor) -> Loaded:
    """`draft` was made from the study's text. If that has changed since, this raises `Unsaved`.

    So does an open study, until `reviewed` is the edition that the change would make.
    """
    if draft.design:
        refuse_others_banks(draft.design.bank_names, by, study)
        refuse_others_studies(draft.design.entry, by, study)
    # Trouble with a bank only stops the study opening, since the remedy may be in the bank.
    if (not draft.design or study.status == Study.Status.OPEN) and (faults := draft.faults()):
        raise Unsound(faults)
    text = rewritten(study.text, draft.data)
    review = reviewed != edition_of(text)
    loaded = edit_study(study, text, based_on=study.edition, review=review, by=by)
    notes = [placed(loaded.study, note, linked=True) for note in loaded.notes]
    old = Draft.of(study.text).design
    on_texts = (note(old, draft.design, loaded.study) for note in (note_on_pay, note_on_timing))
    return loaded._replace(notes=[*filter(None, on_texts), *notes])
