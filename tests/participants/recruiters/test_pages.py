"""Links and codes in the admin."""

import csv
from html import unescape

import pytest

from participants.recruiters import prolific
from participants.recruiters.models import Setup, Ticket
from tests.participants.recruiters.visiting import go_in
from tests.support.database import draft, opened
from tests.support.studies import DEBRIEF

pytestmark = pytest.mark.django_db


def recruit(study, page=""):
    return f"/admin/experiments/study/{study.pk}/recruit/{page}"


def test_the_tab_shows_the_exact_links_that_work_and_makes_no_codes(admin_client, settings):
    settings.PUBLIC_URL = "https://lab.test"
    links = [
        ">https://lab.test/s/study/?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}"
        "&SESSION_ID={{%SESSION_ID%}}<",
        ">https://lab.test/s/study/?sona=%SURVEY_CODE%<",
        ">https://lab.test/s/study/?ask=workerId<",
    ]
    page = unescape(admin_client.get(recruit(draft(DEBRIEF))).text)
    assert [link in page for link in links] == [True, True, True]
    page = unescape(admin_client.get(recruit(opened(DEBRIEF, recruiter="sona"))).text)
    assert [link in page for link in links] == [False, True, False]
    assert not Setup.objects.exists()


def test_codes_are_made_at_a_click(admin_client):
    study = opened(DEBRIEF)
    page = admin_client.post(recruit(study, "codes/"), follow=True).text
    assert [code in page for code in prolific.codes(study).values()] == [True] * 6


def test_signed_links_can_be_required_and_let_go(admin_client, client):
    page = recruit(opened(DEBRIEF), "signed/")
    assert "Give the ID alone" in admin_client.post(page, {"workspace": "https://a/b"}).text
    for workspace, status in [(" abc123 ", 403), ("", 303)]:
        admin_client.post(page, {"workspace": workspace})
        assert client.post("/s/study/start?PROLIFIC_PID=p").status_code == status


def test_single_use_links_are_made_printed_and_downloaded(admin_client):
    page = recruit(opened(DEBRIEF), "lab/")
    for count in (2, 1):
        admin_client.post(page, {"count": count})
    assert "this one has 3" in admin_client.post(page, {"count": 2000}).text

    def download():
        return list(csv.DictReader(admin_client.get(f"{page}?download").text.splitlines()))

    go_in(download()[1]["link"])
    used = [(row["number"], row["used"]) for row in download()]
    assert used == [("1", "no"), ("2", "yes"), ("3", "no")]
    assert "2 of 3 still unused" in admin_client.get(page).text
    slips = admin_client.get(f"{page}?print").text
    assert [ticket.code in slips for ticket in Ticket.objects.all()] == [True, False, True]
