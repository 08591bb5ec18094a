"""The Pay tab as owners and viewers use it."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core import audit, teams
from participants.models import Run
from participants.pay import review, terms
from participants.pay.models import Change, Payout, Transfer
from participants.signals import forgetting_ids
from relylab.errors import UserError
from tests.participants.pay.people import (
    BONUSES,
    FILE,
    approve,
    confirmation,
    finish,
    let_time_pass,
    listed,
    look,
    once_each,
    page,
    paying,
    states,
)
from tests.support.database import opened
from tests.support.jobs import perform_all
from tests.support.teams import client_of, researcher

pytestmark = pytest.mark.django_db

KEY = "k" * 32


def member(study, role, sees_ids=False):
    user = researcher(f"{role}-{sees_ids}")
    teams.set_member(study, user, role, sees_ids=sees_ids)
    return client_of(user)


def reserved(study, recruiter, currency, on_approval=False):
    terms.set_caps(study, {currency: 10**6}, by=None)
    return approve(study, review.Way("file", recruiter, currency, on_approval))


def file_of(client, payout, layout):
    return client.get(f"{payout.get_absolute_url()}&layout={layout}")


def test_pay_pressed_in_two_tabs_pays_once(api, admin_client):  # F17
    study = listed(api, [150, 20])
    address = page(study, "review", BONUSES._asdict())
    assert "£1.70 for 2 people" in admin_client.get(address).text
    body = confirmation(admin_client, address)
    file_address = page(study, "review", FILE._asdict())
    as_a_file = confirmation(admin_client, file_address)
    finish(study, [999], "prolific")  # after the review, so not in it
    first = admin_client.post(address, body)
    perform_all()
    assert admin_client.post(address, body).url == first.url
    assert "nothing was done" in admin_client.post(file_address, as_a_file).text
    perform_all()
    assert api.paid == once_each([150, 20])
    assert Payout.objects.count() == 1


def test_an_old_confirmation_sends_nothing_after_a_refusal(api, admin_client):  # F17
    study = listed(api, [150])
    address = page(study, "review", BONUSES._asdict())
    body = confirmation(admin_client, address)
    api.fail("pay", "400")
    for _ in range(2):
        shown = admin_client.post(address, body, follow=True).text
        perform_all()
    assert "Not all of this was sent" in shown
    assert not api.paid


def test_a_list_that_changed_is_shown_again_with_its_new_total(api, admin_client):
    study = listed(api, [150, 20])
    address = page(study, "review", BONUSES._asdict())
    body = confirmation(admin_client, address)
    unticked = admin_client.post(address, body | {"run": body["run"][1:]}).text
    assert "£0.20 for 1 person" in unticked
    terms.adjust(study.runs.first(), 100, "GBP", "A fault", key=KEY, by=None)
    assert "£2.70 for 2 people" in admin_client.post(address, body).text
    assert not Payout.objects.exists()


def test_nothing_is_approved_without_a_cap_or_beyond_it(admin_client):
    study, way = paying(), review.Way("file", "link", "GBP", False)
    finish(study, [150, 50])
    with pytest.raises(UserError, match="Set the study's spending cap"):
        approve(study, way)
    wrong = admin_client.post(page(study), {"do": "caps", "GBP": "1,99"}).text
    assert 'value="1,99"' in wrong
    assert "with no commas" in wrong
    admin_client.post(page(study), {"do": "caps", "GBP": "2"})
    approve(study, way)
    finish(study, [1])
    with pytest.raises(UserError, match=r"£2.01, which is over the cap of £2.00"):
        approve(study, way)


def test_a_file_reserves_its_entries_until_it_is_confirmed_or_taken_back(api, admin_client):  # F17
    study = listed(api, [150, 5])
    payout = approve(study, FILE)
    assert file_of(admin_client, payout, "prolific").text == "person-0,1.50\r\nperson-1,0.05\r\n"
    assert review.lines(study, BONUSES) == []
    admin_client.post(payout.get_absolute_url(), {"do": "take_back"})
    assert file_of(admin_client, payout, "prolific").status_code == 302

    again = approve(study, FILE)
    admin_client.post(payout.get_absolute_url(), {"do": "paid"})  # from an old tab
    assert states(study, kind="bonus") == ["approved"] * 2
    admin_client.post(again.get_absolute_url(), {"do": "paid"})
    admin_client.post(again.get_absolute_url(), {"do": "take_back"})
    perform_all()
    assert (states(study, kind="bonus"), api.paid) == (["confirmed"] * 2, {})
    trail = " ".join(audit.history(study).values_list("text", flat=True))
    assert f"The file of payout {again.pk} was paid. (£1.55, 2 people.)" in trail
    assert "person-" not in trail


def test_files_are_safe_and_keep_base_pay_out_of_a_recruiters_bonuses(admin_client):
    study = paying("JPY")
    terms.set_base_pay(study, 1000, "JPY", by=None)
    finish(study, [150], "mturk", recruiter_params={"assignmentId": "@A1"})
    finish(study, [150], recruiter_id='=HYPERLINK("x"),1', code="C0DE")
    assert file_of(admin_client, reserved(study, "mturk", "JPY"), "mturk").text.split() == [
        "workerId,assignmentId,amount,currency",
        "person-0,'@A1,150,JPY",
    ]
    plain = file_of(admin_client, reserved(study, "link", "JPY"), "plain").text
    assert plain.split()[1] == 'P00001,link,"\'=HYPERLINK(""x""),1",C0DE,1150,JPY'
    base = reserved(study, "mturk", "JPY", on_approval=True)
    assert file_of(admin_client, base, "mturk").status_code == 302


def test_dollars_are_never_sent_as_pounds_but_can_be_converted(api, admin_client):
    study = listed(api, [100, 101], "USD")
    assert "your study on Prolific pays in GBP" in admin_client.get(page(study)).text
    with pytest.raises(UserError, match="can't be paid through Prolific"):
        approve(study, BONUSES._replace(currency="USD"))
    payout = reserved(study, "prolific", "USD")
    assert file_of(admin_client, payout, "prolific").status_code == 302
    review.take_back(payout)

    address = page(study, "convert", {"currency": "USD"})
    unseen = {"rate": "0.8", "shown": "8", "confirm": "yes"}
    assert "$2.01 becomes £1.61" in admin_client.post(address, unseen).text
    for _ in range(2):
        admin_client.post(address, unseen | {"shown": "0.8"})
    approve(study)
    perform_all()
    assert api.paid == once_each([80, 81])
    assert Change.objects.filter(text="Converted at 1 USD = 0.8 GBP. It was $1.01.").exists()


def test_an_adjustment_needs_a_reason_and_counts_once(admin_client):
    study = paying()
    [run] = finish(study, [150])
    address = page(study, "person", {"run": run.pk})
    body = {"do": "adjust", "size": "-0.50", "currency": "gbp", "reason": "Agreed", "key": KEY}
    assert 'value="-0.50"' in admin_client.post(address, body | {"reason": " "}).text
    assert "Only £1.50 is still owed" in admin_client.post(address, body | {"size": "-2"}).text
    for _ in range(2):
        admin_client.post(address, body)
    assert run.pay_entries.total() == 100
    assert (
        "Adjustment of -£0.50" in admin_client.get(f"/admin/participants/run/{run.pk}/change/").text
    )
    assert "Agreed" in admin_client.get(address).text
    assert "Agreed" not in member(study, "editor").get(address).text

    ids = list(run.pay_entries.values_list("pk", flat=True))
    admin_client.post(address, {"do": "write_off", "entry": ids, "reason": "person-0 asked"})
    assert states(study) == ["written_off"] * 2
    forgetting_ids.send(Run, runs=Run.objects.all())
    assert not Change.objects.filter(reason__contains="person-0").exists()


def test_declaring_a_payment_unpaid_takes_a_tick_for_the_risk(api, admin_client):  # F17
    study = listed(api, [150])
    api.fail("pay", "500")
    approve(study)
    perform_all()
    assert "1 payment may or may not have gone" in admin_client.get(page(study)).text
    let_time_pass()
    look(study)
    body = {"do": "unpaid", "transfer": Transfer.objects.get().pk, "reason": "Support said so"}
    assert "understand the risk" in admin_client.post(page(study, "unknown"), body).text
    assert states(study, kind="bonus") == ["unknown"]
    admin_client.post(page(study, "unknown"), body | {"understood": "on"})
    assert "could still arrive" in admin_client.get(page(study, "review", BONUSES._asdict())).text


def test_base_pay_can_be_corrected_and_low_pay_is_warned_of(admin_client):
    study = opened()
    for minutes in (5, 10, 14, 600):
        finish(study, [0], minutes=minutes)

    def set_to(amount):
        admin_client.post(page(study), {"do": "base", "base_pay": amount, "currency": "GBP"})
        perform_all()
        return admin_client.get(page(study)).text

    low = set_to("1.00")
    assert "£5.00 an hour, which is below Prolific's minimum of £6.00" in low
    assert "12 minutes, each person needs £0.20 more" in low
    assert "Nobody is owed anything" in set_to("0")
    assert "below" not in set_to("1.20")
    assert study.pay_entries.owed().total() == 480


def test_ids_and_spending_each_need_their_right(api):
    study = listed(api, [150])
    payout = approve(study, FILE)
    editor, blind_owner = member(study, "editor", sees_ids=True), member(study, "owner")
    assert "person-0" in file_of(editor, payout, "plain").text
    for address in [payout.get_absolute_url(), *(page(study, n) for n in ("", "update", "review"))]:
        assert editor.post(address, {"do": "paid"}).status_code == 403
    assert file_of(blind_owner, payout, "plain").status_code == 403
    assert blind_owner.get(page(study, "review", FILE._asdict())).status_code == 403
    assert blind_owner.post(page(study, "compare"), {"ids": "person-0"}).status_code == 403
    assert "person-0" not in blind_owner.get(page(study, "entries")).text


def test_no_page_or_approval_makes_more_queries_for_more_people(api, admin_client):
    def queries(count):
        study = listed(api, [5] * count, slug=f"of-{count}")
        address = page(study, "review", BONUSES._asdict())
        admin_client.get(address)
        made = []
        for each in [address, *(page(study, name) for name in ("", "entries", "compare"))]:
            with CaptureQueriesContext(connection) as captured:
                assert admin_client.get(each).status_code == 200
            made.append(len(captured))
        with CaptureQueriesContext(connection) as captured:
            admin_client.post(address, confirmation(admin_client, address), follow=True)
        return [*made, len(captured)]

    assert queries(2) == queries(12)
