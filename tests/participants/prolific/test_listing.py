"""From the token to a study that is published, paused and stopped."""

import threading

import pytest
from django.db import connection

from core import teams, vault
from experiments.studies import load_study, pause_study
from participants.prolific import cautions, drafts, listings
from participants.prolific.models import TOKEN, Draft, Listing
from participants.recruiters.prolific import codes, require_signed_links
from relylab.errors import UserError
from tests.participants.prolific.support import TERMS, Desk
from tests.support.database import opened
from tests.support.studies import study_text
from tests.support.teams import researcher
from tests.walk.test_walk import snapshot

AGREED = "2x115GBP"


@pytest.fixture
def drafted(desk, prolific):
    """The mock's record of the draft."""
    desk.post("draft", **TERMS)
    [draft] = prolific.studies.values()
    return draft


def test_a_token_is_checked_and_is_then_nowhere_in_the_clear(desk, study, prolific, caplog):
    pages = desk.post("token", do="forget") + desk.post("token", token="mistyped-Xk29")
    assert "doesn't accept the token" in pages
    assert not vault.has(study, TOKEN)

    pages += desk.post("token", token=f" {prolific.token} ") + desk.get("token")
    prolific.fail("create_study", "400")
    pages += desk.post("draft", **TERMS) + desk.post("draft", **TERMS) + desk.post("sync")
    assert Listing.objects.get().synced_at
    everything = f"{pages} {snapshot()} {caplog.text}"
    assert prolific.token not in everything
    assert "Xk29" not in everything


def test_a_token_that_could_not_be_checked_is_kept_with_a_warning(desk, study, prolific):
    prolific.fail("list_studies", "500")
    assert "wasn't checked" in desk.post("token", token=prolific.token)


def test_the_draft_has_the_link_and_codes_that_never_reject(study, drafted):
    assert drafted["external_study_url"] == (
        "https://lab.example.org/s/study/?PROLIFIC_PID={{%PROLIFIC_PID%}}"
        "&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
    )
    assert (drafted["reward"], drafted["status"]) == (115, "UNPUBLISHED")
    assert "is_external_study_url_secure" not in drafted
    sent = {
        each["code"]: (each["code_type"], *(action["action"] for action in each["actions"]))
        for each in drafted["completion_codes"]
    }
    assert {way_out: sent[code] for way_out, code in codes(study).items()} == {
        "completed": ("COMPLETED", "MANUALLY_REVIEW"),
        "failed_attention": ("FAILED_ATTENTION_CHECK", "MANUALLY_REVIEW"),
        "no_consent": ("NO_CONSENT", "REQUEST_RETURN"),
        "wrong_device": ("INCOMPATIBLE_DEVICE", "REQUEST_RETURN"),
        "failed_comprehension": ("OTHER", "REQUEST_RETURN"),
        "screened_out": ("OTHER", "REQUEST_RETURN"),
    }


def test_the_drafts_options(desk, study, prolific):
    require_signed_links(study, prolific.workspace)
    paid = {"screen_out_reward": "0.29", "screen_out_slots": 5}
    desk.post("draft", **TERMS, **paid, project=f"https://example.org/projects/{'ab' * 12}/drafts")
    [draft] = prolific.studies.values()
    [code] = [each for each in draft["completion_codes"] if each["code_type"] == "FIXED_SCREENOUT"]
    assert code["actions"] == [
        {"action": "FIXED_SCREEN_OUT_PAYMENT", "fixed_screen_out_reward": 29, "slots": 5}
    ]
    assert (draft["project"], draft["is_external_study_url_secure"]) == ("ab" * 12, True)


def test_a_code_used_twice_is_sent_once(study):
    same = codes(study) | {"completed": "SAME", "no_consent": "SAME"}
    sent = drafts.completion_codes(same, drafts.Terms(**TERMS | {"reward": 115}))
    assert [each["code_type"] for each in sent if each["code"] == "SAME"] == ["COMPLETED"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"reward": "1.155"}, "no more than 2 decimal places"),
        ({"screen_out_reward": "1.15", "screen_out_slots": 1}, "less than the reward"),
        ({"screen_out_reward": "0.10"}, "how many people may be paid"),
        (
            {"reward": "0.99"},
            "£5.94 an hour, and Prolific's minimum is £6.00. Offer at least £1.00",
        ),
    ],
)
def test_bad_terms_are_explained_and_nothing_is_sent(desk, prolific, change, message):
    page = desk.post("draft", **TERMS | change)
    assert message in page
    assert TERMS["description"] in page
    assert prolific.calls == []


def test_low_pay_can_be_insisted_on_and_is_still_warned_of(desk):
    assert "£5.94 an hour" in desk.post("draft", **TERMS | {"reward": "0.99", "anyway": "on"})
    assert "£5.94 an hour" in desk.get("publish")


@pytest.mark.parametrize("fault", ["drop", "500 after", "garble"])
def test_a_draft_whose_reply_was_lost_is_found(desk, prolific, fault):
    prolific.add_study(internal_name="Somebody else's")
    prolific.largest_page = 1
    prolific.fail("create_study", fault)
    assert "The draft is on Prolific" in desk.post("draft", **TERMS)
    assert "already has one" in desk.post("draft", **TERMS)
    assert Listing.objects.get().prolific_id == list(prolific.studies)[1]
    assert len(prolific.studies) == 2


def test_a_draft_in_doubt_is_sent_again_only_on_the_owners_word(desk, prolific):
    prolific.fail("create_study", "drop before")
    assert "didn't say whether" in desk.post("draft", **TERMS)
    assert "didn't say whether" in desk.post("draft", **TERMS)
    assert str(Draft.objects.get()) in desk.get()
    assert prolific.calls.count("create_study") == 1

    assert 'value="1.15"' in desk.post("draft", do="again")
    desk.post("draft", **TERMS)
    assert len(prolific.studies) == Listing.objects.count() == 1


def test_a_draft_that_shows_up_late_is_not_made_twice(desk, prolific):
    prolific.fail("create_study", "drop")
    prolific.fail("list_studies", "ok", *["500"] * 5)
    assert "didn't say whether" in desk.post("draft", **TERMS)
    desk.post("draft", do="again")  # wrongly
    desk.post("draft", **TERMS)
    assert len(prolific.studies) == Listing.objects.count() == 1


def test_publishing_shows_the_cost_and_happens_once(desk, drafted, prolific):
    page = desk.get("publish")
    for expected in ["£2.30", "about £0.77", "about £3.07", "estimated", f'value="{AGREED}"']:
        assert expected in page
    assert 'class="cautions"' not in page
    assert drafted["status"] == "UNPUBLISHED"
    for _ in range(2):
        assert "is now: recruiting" in desk.post("publish", agreed=AGREED)
    assert prolific.calls.count("transition_study") == 1
    assert (
        desk.history[0] == "Asked Prolific to publish the study: 2 × £1.15, or £2.30 before fees."
    )


def test_a_cost_that_changed_on_prolific_has_to_be_seen_again(desk, drafted):
    drafted["total_available_places"] = 2000
    assert "cost has changed" in desk.post("publish", agreed=AGREED)
    assert drafted["status"] == "UNPUBLISHED"
    page = desk.get("publish")
    assert "£2,300.00" in page
    assert "full at 2" in page


@pytest.mark.django_db(transaction=True)
def test_a_second_click_while_the_first_is_under_way_sends_nothing(study, drafted, prolific):
    def first_click():
        listings.publish(study, agreed=AGREED, by=None)
        connection.close()

    prolific.fail("transition_study", "hang before")
    first = threading.Thread(target=first_click)
    first.start()
    assert prolific.hanging.wait(60)
    with pytest.raises(UserError, match="already being asked"):
        listings.publish(study, agreed=AGREED, by=None)
    prolific.release()
    first.join()
    assert (drafted["status"], prolific.calls.count("transition_study")) == ("ACTIVE", 1)


@pytest.mark.parametrize(
    ("fault", "said"),
    [("drop", "is now: recruiting"), ("500", "may have worked"), ("400", "Prolific refused")],
)
def test_a_fault_in_publishing_is_settled_by_asking(desk, drafted, prolific, fault, said):
    prolific.fail("transition_study", fault)
    assert said in desk.post("publish", agreed=AGREED)
    assert prolific.calls.count("transition_study") == 1


def test_pause_resume_and_stop_and_where_the_two_sides_disagree(desk, study, listed, prolific):
    there = prolific.studies[listed]
    assert "open here, but paused on Prolific" in desk.post("status", change="pause")
    there["status"] = "ACTIVE"  # resumed on Prolific's own site
    desk.post("status", change="pause")
    assert there["status"] == "PAUSED"
    assert 'class="cautions"' not in desk.post("status", change="resume")
    pause_study(study)
    assert "Prolific is sending people, but the study is paused here" in desk.get()
    assert "Stop it for good" in desk.get("status")
    assert there["status"] == "ACTIVE"
    desk.post("status", change="stop")
    assert there["status"] == "COMPLETED"


def test_only_an_owner_can_spend_and_an_editor_can_pause(study, listed, prolific):
    user = researcher("editor")
    teams.set_member(study, user, "editor")
    editor = Desk(study, user)
    editor.post("status", change="pause")
    assert prolific.studies[listed]["status"] == "PAUSED"
    for page in ["token", "draft", "attach", "publish", "webhooks", "status"]:
        assert editor.client.post(editor.address(page), {"change": "resume"}).status_code == 403


def test_attaching_checks_the_link_and_the_codes(desk, study, prolific):
    assert "no such study" in desk.post("attach", address="f" * 24, currency="GBP")
    made = prolific.add_study(
        external_study_url="http://10.0.0.5/s/other/",
        completion_codes=[{"code": "THEIRS"}],
        currency_code="USD",
    )
    page = desk.post("attach", address=f"https://example.org/studies/{made}/", currency="GBP")
    for expected in ["at $1.50", "isn't a public", "isn't this study's link", "for: completed"]:
        assert expected in page

    other = opened(slug="other")
    vault.keep(other, TOKEN, prolific.token)
    with pytest.raises(UserError, match="attached to another study"):
        listings.attach(other, made, "GBP", by=None)
    desk.post("attach", do="detach")
    listings.attach(other, made, "GBP", by=None)


def test_the_draft_page_warns_of_a_private_address_and_a_study_that_is_not_open(
    desk, study, settings
):
    settings.PUBLIC_URL = ""
    pause_study(study)
    page = desk.get("draft")
    assert "http://testserver isn't a public HTTPS" in page
    assert "Open it before you publish" in page


def test_a_study_for_another_recruiter_is_warned_of(desk, listed):
    load_study(study_text(recruiter="mturk"), "study.yaml")
    assert "name another recruiter" in desk.get()


def test_which_addresses_are_public():
    hosts = ["localhost:8000", "192.168.1.4", "[::1]", "lab", "lab.local", "[", "lab.example.org"]
    assert [host for host in hosts if cautions.is_public(f"https://{host}")] == hosts[-1:]
    assert not cautions.is_public("http://lab.example.org")
