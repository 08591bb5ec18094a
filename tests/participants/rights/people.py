"""Participants whose responses can be told from anyone else's."""

from participants import protocol
from participants.models import Run
from tests.support.database import Person
from tests.support.studies import CONSENT, DEBRIEF, advice, survey

STEPS = (CONSENT, advice(trials=2), survey({"type": "text", "name": "said"}), DEBRIEF)


def finisher(study, name, **arrival):
    """All that they type or send holds `mark-<name>`."""
    mark, person = f"mark-{name}", Person(study, name, **arrival)
    person.act(agree=True, client={"note": mark})
    error = f'{{"message": "{mark}"}}'.encode()
    assert protocol.report_error(person.run.token, "application/json", error, "").status == 200
    person.answer_all().act(answers={"said": mark})
    assert person.act()["status"] == "completed"
    return stored(person.run)


def stored(run):
    return Run.objects.with_status().get(pk=run.pk)
