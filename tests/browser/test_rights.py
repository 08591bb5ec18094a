"""Consent, leaving and withdrawal in Chromium, and what a real server then still holds."""

import json
import secrets
from http.client import HTTPConnection

from playwright.sync_api import expect

from tests.participants.rights.searching import compressed_pieces, files_with, tables_with
from tests.support.jobs import until
from tests.support.studies import CONSENT, DEBRIEF, advice, survey

STEPS = (
    CONSENT | {"text": "Do you agree to **these terms**?"},
    survey({"type": "text", "name": "said"}),
    advice(trials=3, flow="never"),
    DEBRIEF | {"text": "It was about trust."},
)
# One is where the connection comes from, and the other is what a proxy would report.
ADDRESSES = ("127.0.0.77", "203.0.113.77")


def store_analyses(slug):
    """Gives the data set's zip."""
    from analysis.jobs import make_dataset, make_report, work_out_results
    from core.models import Job, JobFile
    from experiments.studies import find_study
    from tests.support.jobs import perform_all

    study, about = find_study(slug), {"slug": slug, "source": "live"}
    asked = [kind.enqueue(study, **about, by=[]) for kind in (make_report, work_out_results)]
    made = Job.objects.filter(
        pk__in=[job.pk for job in (*asked, make_dataset.enqueue(study, **about))]
    )
    perform_all()
    until(lambda: not made.unfinished().exists())
    assert [job.status for job in made] == ["done"] * 3
    return bytes(JobFile.objects.get(job__in=made, name__endswith=".zip").content)


def is_clean(slug):
    from core.models import Job, subject_name
    from experiments.studies import find_study
    from participants.rights.models import Residue

    made = Job.objects.filter(subject=subject_name(find_study(slug)), status="done")
    analyses = made.filter(kind__in=["report", "results", "dataset"])
    return not (Residue.objects.exists() or analyses.exists())


def from_afar(site, path, body=None):
    connection = HTTPConnection("127.0.0.1", site.port, source_address=(ADDRESSES[0], 0))
    headers = {"Content-Type": "application/json", "X-Forwarded-For": ADDRESSES[1]}
    connection.request("POST", path, json.dumps(body), headers)
    with connection.getresponse() as response:
        connection.close()
        return response


def test_after_a_withdrawal_none_of_their_responses_is_anywhere(site, person, axe_source):
    slug, page = site.open_study(*STEPS), person.page
    mark, their_id, kept = (f"{name}-{secrets.token_hex(6)}" for name in ("mark", "id", "kept"))
    run = from_afar(site, f"/s/{slug}/start?participant=other").headers["Location"]
    trials = [{"answer": "A", "confidence": 0.5}] * 3
    for seq, action in enumerate([{"agree": True}, {"answers": {"said": kept}}, *trials, {}]):
        assert from_afar(site, f"{run}act", {"seq": seq, "action": action}).status == 200
    assert from_afar(site, f"{run}errors", {"message": "Oops"}).status == 200
    assert from_afar(site, "/withdraw/").status == 400

    person.enter(slug, their_id)
    expect(page.locator("#rights")).to_be_hidden()
    person.press("I agree")
    expect(page.get_by_text("Please keep a copy")).to_be_visible()
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Your consent").click()
    copy = opened.value
    expect(copy.locator(".agreement")).to_contain_text("Do you agree to these terms?")
    receipt = copy.inner_text(".receipt")
    copy.close()
    page.get_by_role("textbox").fill(mark)
    person.press()
    person.answer("A")

    # Another tab answers meanwhile, and the first try at leaving is lost.  # F3, F6
    link = page.url
    path = link.removeprefix(site.url)
    assert site.request("POST", f"{path}act", {"seq": 3, "action": trials[0]}).status == 200
    page.get_by_text("Leave the study").dblclick()
    expect(page.get_by_role("button", name="Yes, leave")).to_be_hidden()
    page.get_by_text("Leave the study").click()
    person.audit(axe_source)
    page.route("**/act", lambda route: route.abort(), times=1)
    page.get_by_role("button", name="Yes, leave").click()
    person.sees("It was about trust.")
    expect(page.get_by_text("Leave the study")).to_be_hidden()
    expect(page.locator("main").get_by_role("link", name="Withdraw my answers")).to_be_visible()

    home, archive = site.folder / "home", site.call(store_analyses, slug)
    on_sqlite = (home / "relylab.sqlite3").exists()
    pieces = compressed_pieces(archive, mark)
    holding = {"participants_event", "participants_answers", "core_jobfile"}
    assert site.call(tables_with, mark) == holding
    if on_sqlite:
        assert files_with(home, mark)
        assert any(files_with(home, piece) for piece in pieces)

    page.goto(f"{site.url}/withdraw/")
    page.get_by_role("textbox").fill(receipt.lower())
    person.button("Continue").click()
    person.sees("Erase your answers?")
    person.audit(axe_source)
    page.get_by_label("I understand").check()
    person.button("Erase my answers").click()
    person.sees("You have withdrawn")
    assert page.url == f"{site.url}/withdraw/"
    until(lambda: site.call(is_clean, slug))

    for gone in (mark, their_id, *ADDRESSES):
        assert site.call(tables_with, gone) == files_with(home, gone) == set()
        assert gone not in site.log.read_text()
    assert not any(files_with(home, piece) for piece in pieces)
    assert site.call(tables_with, kept) == holding - {"core_jobfile"}
    assert bool(files_with(home, kept)) == on_sqlite
    assert [row["status"] for row in site.rows(slug)] == ["completed"] * 3

    page.goto(link)
    assert person.ready().heading == "You have withdrawn"
    expect(page.locator("#rights")).to_be_hidden()
