"""Bonuses through the mock of Prolific, whose own record says who was paid."""

from contextlib import suppress
from random import Random

import pytest
from django.db import connection, transaction

from core.models import Job
from participants.pay import bonuses, book, checking, review, terms
from participants.pay.jobs import keep_up
from participants.pay.models import Batch, Transfer
from participants.prolific.client import Client
from participants.prolific.transport import Transport
from relylab.errors import UserError
from tests.participants.pay.people import (
    BONUSES,
    FILE,
    approve,
    declare_all_unpaid,
    let_time_pass,
    listed,
    look,
    once_each,
    page,
    states,
)
from tests.support.jobs import perform_all

pytestmark = pytest.mark.django_db


def bonus_states(study):
    return states(study, on_approval=False)


def send(study):
    payout = approve(study)
    perform_all()
    payout.refresh_from_db()
    return payout


def unknown_and_declared(api):
    """Prolific paid, lost its reply and showed nothing for hours, so an owner gave up on it."""
    study = listed(api, [150])
    api.fail("pay", "drop")
    send(study)
    let_time_pass()
    look(study)
    declare_all_unpaid(study)
    return study


def test_bonuses_are_sent_in_batches_and_confirmed_once_they_show(api):
    study = listed(api, points := [150, 5, 1005])
    send(study)
    assert api.paid == once_each(points)
    assert [len(lines) for lines in api.batches.values()] == [2, 1]
    look(study)
    assert bonus_states(study) == ["sent"] * 3
    api.settle()
    look(study)
    assert bonus_states(study) == ["confirmed"] * 3
    assert book.spent(study, "GBP") == 1160 + (52 + 10) + (335 + 67)  # a third, and a fifth of that


@pytest.mark.parametrize("fault", ["drop", "500 after", "429 after", "garble"])
def test_a_payment_whose_answer_is_lost_is_unknown_until_it_shows(api, fault):  # F17
    study = listed(api, [150])
    api.fail("pay", fault)
    payout = send(study)
    bonuses.send(payout)
    keep_up()
    perform_all()
    assert bonus_states(study) == ["unknown"]
    assert book.spent(study, "GBP") == 210
    with pytest.raises(UserError, match="too soon"):
        declare_all_unpaid(study)
    api.settle()
    let_time_pass(hours=0.1)
    keep_up()
    perform_all()
    assert bonus_states(study) == ["confirmed"]
    assert api.paid == once_each([150])


@pytest.mark.parametrize("fault", ["429", "500", "drop before"])
def test_one_that_never_went_waits_for_a_person(api, fault):  # F17
    study = listed(api, [150])
    next(iter(api.submissions.values()))["bonus_payments"] = [150]  # an earlier one proves nothing
    study.pay_entries.update(queried=True)
    api.fail("pay", fault)
    send(study)
    let_time_pass()
    with pytest.raises(UserError, match="too soon"):  # since nobody has looked yet
        declare_all_unpaid(study)
    keep_up()
    perform_all()
    assert (bonus_states(study), api.calls.count("pay")) == (["unknown"], 1)
    declare_all_unpaid(study)
    assert book.spent(study, "GBP") == 0
    send(study)
    assert api.paid == once_each([150])


@pytest.mark.parametrize("call", ["pay", "create_bonuses", "get_submission"])
def test_a_refused_payment_is_never_marked_paid(api, call):  # F17
    study = listed(api, [1, 2, 3])
    api.fail(call, "400")
    assert "Prolific refused" in send(study).problem
    assert (bonus_states(study), api.paid) == (["owed"] * 3, {})
    assert book.spent(study, "GBP") == 0


def test_sending_backs_off_and_stops_if_answers_stay_unclear(api, monkeypatch):
    study, waits = listed(api, [10] * 8), []
    monkeypatch.setattr(bonuses, "BACK_OFF_SECONDS", (5, 20))
    monkeypatch.setattr(bonuses.time, "sleep", waits.append)
    api.retry_after = "7"
    api.fail("pay", "429 retry-after", "500", "500")
    assert "sending stopped" in send(study).problem
    assert waits == [7, 20]
    assert bonus_states(study) == ["unknown"] * 6 + ["owed"] * 2


def test_one_that_is_accepted_but_never_shows_becomes_unknown(api):
    study = listed(api, [150])
    send(study)
    let_time_pass()
    look(study)
    assert bonus_states(study) == ["unknown"]


def test_one_payment_confirms_only_one_of_two_equal_sums(api):
    study = listed(api, [150])
    api.fail("pay", "500")
    send(study)
    terms.adjust(study.runs.get(), 150, "GBP", "A fault", key="k", by=None)
    send(study)
    api.settle()
    look(study)
    look(study)
    assert bonus_states(study) == ["unknown", "confirmed"]


def test_a_late_payment_is_found_before_the_second_goes(api):  # F17
    study = unknown_and_declared(api)
    terms.adjust(study.runs.get(), -50, "GBP", "Agreed", key="k", by=None)
    approve(study)
    api.settle()
    perform_all()
    assert api.paid == once_each([150])
    assert bonus_states(study) == ["confirmed", "owed"]
    assert Transfer.objects.values_list("outcome", "excess").get() == ("late", 0)


def test_a_late_payment_after_the_second_is_flagged_and_counted(api, admin_client):  # F17
    study = unknown_and_declared(api)
    send(study)
    api.settle()
    look(study)
    assert "£1.50 may have been paid twice" in admin_client.get(page(study)).text
    assert book.spent(study, "GBP") == 2 * 210


def test_a_late_payment_covers_a_second_that_fails(api):
    study = unknown_and_declared(api)
    terms.adjust(study.runs.get(), 20, "GBP", "For the wait", key="k", by=None)
    api.fail("pay", "500")
    send(study)
    api.settle()
    let_time_pass()
    look(study)
    declare_all_unpaid(study)
    assert bonus_states(study) == ["confirmed", "owed"]
    assert book.spent(study, "GBP") == 210


def test_a_late_payment_leaves_a_file(api):
    study = unknown_and_declared(api)
    payout = approve(study, FILE)
    api.settle()
    look(study)
    assert not payout.entries.approved().exists()
    assert Transfer.objects.get().excess == 150  # the file may have been paid already


def test_a_worker_that_lost_its_job_and_its_successor_pay_once(api, monkeypatch):  # F17
    study = listed(api, points := [1, 2, 3])
    payout, quote = approve(study), Client.create_bonuses

    def overtaken(*arguments):
        monkeypatch.setattr(Client, "create_bonuses", quote)
        bonuses.send(payout)
        return quote(*arguments)

    monkeypatch.setattr(Client, "create_bonuses", overtaken)
    bonuses.send(payout)
    assert (api.calls.count("create_bonuses"), api.calls.count("pay")) == (3, 2)
    assert api.paid == once_each(points)


def test_no_call_begins_while_another_is_under_way(api, monkeypatch):
    study, waits = listed(api, [1]), []
    payout = approve(study)
    Batch.objects.create(payout=payout, reference="another", fees=0)

    def wait(seconds):
        waits.append(api.calls.count("pay"))
        let_time_pass()

    monkeypatch.setattr(bonuses.time, "sleep", wait)
    bonuses.send(payout)
    assert (waits, api.paid) == ([0], once_each([1]))


def test_fees_count_towards_the_cap(api):
    study = listed(api, [150] * 4, cap=600 + 120 + 119)
    assert "over the cap of £8.39" in send(study).problem
    assert bonus_states(study) == ["sent", "sent", "owed", "owed"]
    assert api.paid == once_each([150] * 2)


def test_a_total_that_differs_from_the_review_is_not_paid(api, monkeypatch):
    study = listed(api, [150])
    monkeypatch.setattr("participants.prolific.client.major_units", str)  # £150
    assert "differs" in send(study).problem
    assert not api.paid


def test_someone_whom_prolific_doesnt_know_holds_nobody_up(api):
    study = listed(api, [1, 2])
    api.submissions.popitem()
    assert "no submission" in send(study).problem
    assert (bonus_states(study), api.paid) == (["sent", "owed"], once_each([1]))


def test_a_bonus_that_seems_to_have_been_paid_by_hand_is_held_back_once(api, admin_client):  # F17
    study = listed(api, [150, 20])
    for submission in api.submissions.values():
        submission["bonus_payments"] = [150]
    assert "already shows" in send(study).problem
    assert api.paid == {"person-1": [20]}
    shown = admin_client.get(page(study, "review", BONUSES._asdict())).text
    assert "£0.00 for 0 people" in shown
    assert "not sent from here" in shown
    send(study)
    assert api.paid == once_each([150, 20])


def test_a_payout_whose_job_was_given_up_is_taken_up_unless_it_was_stopped(api):
    study = listed(api, [1])
    review.take_back(approve(study))
    perform_all()
    assert not api.paid
    approve(study)
    Job.objects.update(status="failed")
    keep_up()
    perform_all()
    assert api.paid == once_each([1])


def test_an_owner_can_say_that_it_was_paid(api):
    study = listed(api, [150])
    api.fail("pay", "drop")
    send(study)
    ids = [Transfer.objects.get().pk]
    checking.declare_paid(study, ids, "Support said so", by=None)
    assert bonus_states(study) == ["confirmed"]
    with pytest.raises(UserError, match="settled meanwhile"):
        checking.declare_unpaid(study, ids, "From another tab", by=None)


class Killed(BaseException):
    pass


def test_a_crash_at_any_point_pays_everyone_once_in_the_end(api, monkeypatch):  # F17
    """The points are each write, and each side of each call. A seed picks the mock's faults."""
    study = listed(api, points := [150, 150, 7])
    payout, once, fuse, died_at = approve(study), Transport.once, [], []

    def point(where):
        if fuse and fuse.pop():
            died_at.append(where)
            raise Killed

    def write(execute, sql, *rest):
        if sql.startswith(("INSERT", "UPDATE")):
            point("write")
        return execute(sql, *rest)

    def call(transport, method, path, **data):
        point(f"before {path[:4]}")
        try:
            return once(transport, method, path, **data)
        finally:
            point(f"after {path[:4]}")

    monkeypatch.setattr(Transport, "once", call)
    while True:
        number = len(died_at)
        random, fuse[:] = Random(number), [True] + [False] * number
        api.fail("pay", random.choice(["ok", "ok", "drop", "500", "429", "429 after"]), "ok")
        with transaction.atomic():
            with suppress(Killed), connection.execute_wrapper(write):
                bonuses.send(payout)
            if fuse:
                break
            if random.random() < 0.5:
                api.settle()
            let_time_pass()
            bonuses.send(payout)
            api.settle()
            let_time_pass()
            look(study)
            for entry in study.pay_entries.filter(kind="bonus").select_related("run"):
                was_paid = entry.run.recruiter_id in api.paid
                assert entry.state == ("confirmed" if was_paid else "unknown"), number
            api._faults.clear()
            if "unknown" in bonus_states(study):
                declare_all_unpaid(study)
                bonuses.send(approve(study))
            assert api.paid == once_each(points), number
            transaction.set_rollback(True)
        api.settle()
        api.paid.clear()
        for submission in api.submissions.values():
            submission["bonus_payments"].clear()
    assert died_at.count("before bulk") >= 2 <= died_at.count("after bulk")
    assert died_at.count("write") > 20
