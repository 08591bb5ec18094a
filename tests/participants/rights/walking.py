from participants.rights.withdrawing import withdraw
from tests.support.database import Person


def furnish(lab):
    withdraw(Person(lab.study, "withdrew").run, by=lab.owner)
    Person(lab.study, "declined").act(agree=False)  # whose ID can be removed


def queries(lab):
    return {"study_withdraw": [{"run": lab.run.pk}]}


def bodies(lab, form):
    return {
        "study_withdraw": lambda: [{"run": lab.run.pk, "confirm": "yes"}],
        "study_retention": lambda: [{"id_days": "30", "save": "yes"}],
        "study_remove_ids": lambda: [{"confirm": "yes"}],
    }
