import logging
import threading
import traceback

import pytest

from participants.prolific import transport
from participants.prolific.client import Client, major_units
from participants.prolific.errors import NotFound, Refused, Throttled, Unknown, Unreachable


@pytest.fixture
def api(prolific):
    return Client(prolific.token)


@pytest.fixture
def person(prolific):
    return prolific.add_submission(prolific.add_study())


@pytest.fixture
def batch(api, person):
    return api.create_bonuses(person["study_id"], {person["id"]: 150})


@pytest.mark.parametrize(("cents", "sent"), [(1, "0.01"), (150, "1.50"), (100029, "1000.29")])
def test_bonuses_are_sent_in_major_units(cents, sent):
    assert major_units(cents) == sent


@pytest.mark.parametrize("amount", [0, -5, 1.5])
def test_a_bonus_is_whole_and_positive(amount):
    with pytest.raises(ValueError, match="whole number"):
        major_units(amount)


def test_a_batch_pays_on_every_call_and_shows_late(prolific, api, person, batch):
    assert (batch.amount, batch.fees, batch.vat, batch.total_amount) == (150, 50, 10, 210)
    assert not prolific.paid
    api.pay(batch.id)
    api.pay(batch.id)
    assert api.submission(person["id"]).bonus_payments == []
    prolific.settle()
    assert api.submission(person["id"]).bonus_payments == [150, 150]


@pytest.mark.parametrize(
    ("fault", "error", "paid"),
    [
        ("400", Refused, []),
        ("429", Throttled, []),
        ("429 after", Throttled, [150]),
        ("500", Unknown, []),
        ("500 after", Unknown, [150]),
        ("drop", Unknown, [150]),
        ("garble", Unknown, [150]),
    ],
)
def test_pay_is_never_repeated(prolific, api, person, batch, fault, error, paid):  # F17
    prolific.fail("pay", fault)
    with pytest.raises(error):
        api.pay(batch.id)
    assert prolific.calls.count("pay") == 1
    assert prolific.paid[person["participant_id"]] == paid


def test_a_time_out_is_unknown(prolific, api, batch, monkeypatch):  # F17
    monkeypatch.setattr(transport, "TIMEOUT_SECONDS", 0.2)
    prolific.fail("pay", "hang")
    with pytest.raises(Unknown):
        api.pay(batch.id)


def test_payments_at_once_are_throttled(prolific, api, person, batch):
    prolific.fail("pay", "hang")
    first = threading.Thread(target=api.pay, args=[batch.id])
    first.start()
    prolific.hanging.wait()
    with pytest.raises(Throttled):
        api.pay(batch.id)
    prolific.release()
    first.join()
    assert prolific.paid[person["participant_id"]] == [150]


def test_no_connection_means_not_done(api, batch, settings):
    settings.PROLIFIC_API = "http://127.0.0.1:9"
    with pytest.raises(Unreachable):
        api.pay(batch.id)


def test_safe_calls_back_off(prolific, api, person, monkeypatch):
    waits = []
    monkeypatch.setattr(transport, "WAITS", (1, 2, 4, 8))
    monkeypatch.setattr(transport.time, "sleep", waits.append)
    prolific.retry_after = "17"
    prolific.fail("get_submission", "429", "429 retry-after", "500", "drop")
    assert api.submission(person["id"]).participant_id == person["participant_id"]
    assert waits == [1, 17, 4, 8]

    prolific.fail("get_submission", *["500"] * 5)
    with pytest.raises(Unknown):
        api.submission(person["id"])


@pytest.mark.parametrize(("people", "pages"), [(0, 1), (6, 2), (7, 3)])
def test_every_page_is_read_from_the_same_origin(prolific, api, people, pages):
    prolific.largest_page, study = 3, prolific.add_study()
    ids = [prolific.add_submission(study)["id"] for _ in range(people)]
    assert [each.id for each in api.submissions(study)] == ids
    assert prolific.calls == ["list_submissions"] * pages


def test_a_page_past_the_end_ends_the_list_but_a_missing_study_is_an_error(prolific, api):
    prolific.largest_page, study = 1, prolific.add_study()
    _, second = prolific.add_submission(study), prolific.add_submission(study)
    pages = api.submission_pages(study)
    next(pages)
    del prolific.submissions[second["id"]]
    assert list(pages) == []
    with pytest.raises(NotFound):
        api.submissions("nothing")


def test_approval_needs_a_submission_and_in_bulk_comes_later(prolific, api, person):
    early = prolific.add_submission(person["study_id"], "ACTIVE")
    with pytest.raises(Refused, match="ACTIVE can't be reviewed"):
        api.approve(early["id"])
    api.bulk_approve([person["id"], early["id"]])
    assert person["status"] == "AWAITING REVIEW"
    prolific.settle()
    assert (person["status"], early["status"]) == ("APPROVED", "ACTIVE")


def test_each_shape_of_error_is_put_in_words_without_ids(prolific, api, person):
    with pytest.raises(Refused, match="reward: This field is required"):
        api.create_study({"name": "A study"})
    with pytest.raises(Refused, match=r"refused: \(an ID\) did not take part"):
        api.create_bonuses(person["study_id"], {"a" * 24: 5})
    with pytest.raises(Refused, match="Some submissions were not found"):
        api.bulk_approve(["a" * 24])
    prolific.fail("request_return", "400")
    with pytest.raises(Refused, match="It didn't work"):
        api.request_return(person["id"], "No consent")


@pytest.mark.parametrize("odd", ["..", "a/b", "a?b", "a\nb,100", ""])
def test_an_odd_id_is_never_sent(prolific, api, odd):
    with pytest.raises(NotFound):
        api.submission(odd)
    with pytest.raises(NotFound):
        api.create_bonuses("study", {odd: 5})
    assert prolific.calls == []


@pytest.mark.parametrize("ending", ["", "\n", "é"])
def test_a_bad_token_is_in_no_error_or_log(prolific, caplog, ending):
    caplog.set_level(logging.DEBUG)
    token = "stale-Xk29" + ending
    with pytest.raises(Refused, match="token") as caught:
        Client(token).check_token()
    assert "Xk29" not in "".join(traceback.format_exception(caught.value)) + caplog.text
