import pytest
from django.db import IntegrityError

from experiments.money import money
from experiments.studies import load_study, open_study
from participants.models import Run
from participants.pay.amounts import read_amount
from participants.pay.ledger import enter_finished, unentered, unsettled
from participants.pay.models import Entry
from participants.signals import erasing
from relylab.errors import UserError
from tests.participants.pay.people import finish, paying
from tests.support.database import Person, opened
from tests.support.studies import advice, study_text

pytestmark = pytest.mark.django_db


def owed(study):
    return list(study.pay_entries.owed().order_by("run", "pk").values_list("amount", "currency"))


@pytest.mark.parametrize(
    ("amount", "currency", "shown", "typed"),
    [
        (150, "GBP", "£1.50", "1.5"),
        (123456, "USD", "$1,234.56", " $1234.56 "),
        (-5, "EUR", "-€0.05", "-.05"),
        (1500, "JPY", "1,500 JPY", "1500"),
        (1500, "KWD", "1.500 KWD", "1.5 KWD"),
        (1900, "CHF", "19.00 CHF", "19"),
    ],
)
def test_amounts_have_their_currencys_decimals(amount, currency, shown, typed):
    assert money(amount, currency) == shown
    assert read_amount(typed, currency) == amount


@pytest.mark.parametrize("typed", ["", "1,500", "1,5", "1.505", "1e3", "NaN", "$2", "9" * 30])
def test_an_unclear_amount_is_refused(typed):
    with pytest.raises(UserError):
        read_amount(typed, "GBP")


def test_a_bonus_is_owed_once_however_often_it_is_entered():  # F17
    study = paying()
    finish(study, [150, 0, 7])
    enter_finished(study)
    assert owed(study) == [(150, "GBP"), (7, "GBP")]
    assert not unentered(study.runs.all())
    twin = Entry.objects.first()
    twin.pk = None
    with pytest.raises(IntegrityError):
        twin.save()


def test_only_live_runs_that_finished_are_owed():
    study = paying()
    finish(study, [10], source="simulated")
    finish(study, [10], source="preview")
    finish(study, [10], ending="screened_out")
    assert not Entry.objects.exists()
    assert not unsettled(Run.objects.all())


def test_the_bonus_is_the_one_shown_on_the_runs_own_version():  # F18
    step = advice(trials=12)
    study = opened(step, bonus={"cents_per_point": 10, "currency": "GBP"})
    person = Person(study)
    edited = study_text(step, bonus={"cents_per_point": 999, "currency": "JPY"})
    open_study(load_study(edited, "study.yaml").study)
    Run.objects.update(progress=person.run.progress | {"earned": {"main": "2"}})
    shown = person.answer_all().screen["bonus"]
    assert not Entry.objects.exists()  # nobody waited for it
    enter_finished(study)
    assert owed(study) == [(shown["cents"], "GBP")]


def test_erasing_keeps_what_is_owed():
    study = paying()
    [run] = finish(study, [150], enter=False)
    erasing.send(Run, run=run)
    Run.objects.update(progress={}, ending="withdrawn")
    enter_finished(study)
    assert owed(study) == [(150, "GBP")]
    assert list(unsettled(Run.objects.all())) == [run]


def test_an_id_is_needed_until_all_is_paid():
    study, unpaid = paying(), opened(slug="no-bonus")
    due, paid, _nothing = finish(study, [5, 5, 0])
    paid.pay_entries.update(state="confirmed")
    [not_entered] = finish(study, [5], enter=False)
    playing = Person(study).run
    finish(unpaid, [5])
    Person(unpaid)
    assert set(unsettled(Run.objects.all())) == {due, not_entered, playing}
