"""From each recruiter's page, through a study, and back."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import PATIENCE_MS, QUIET, find_chromium
from tests.browser.participant import Participant
from tests.mocks.recruiters import WORKSPACE, Recruiters
from tests.participants.recruiters.visiting import CHECK
from tests.support.jobs import until
from tests.support.site import running_site
from tests.support.studies import CONSENT, DEBRIEF

BACK = "Back at the recruiter"
STORAGE = """() => {
  document.cookie = "probe=1; SameSite=None; Secure";
  try { return [document.cookie, localStorage.length]; } catch { return [document.cookie, null]; }
}"""


@pytest.fixture(scope="module")
def recruiters():
    with Recruiters() as mock:
        yield mock


@pytest.fixture
def mock(recruiters):
    recruiters.returned.clear()
    return recruiters


@pytest.fixture(scope="module")
def site(recruiters, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in ("PROLIFIC_API", "PROLIFIC_APP", "MTURK_ORIGINS", "SONA_ORIGINS"):
            patch.setenv(f"RELYLAB_{name}", recruiters.url)
        patch.setenv("DJANGO_SETTINGS_MODULE", "config.settings")
        with running_site(tmp_path_factory.mktemp("recruiters")) as site:
            yield site


def _set_up(slug, url, sona_url):
    """In the site's own process. Gives the study's link, and its codes or tickets."""
    from experiments.studies import find_study
    from participants.arrivals import entry_path
    from participants.recruiters import lab, prolific, sona

    study = find_study(slug)
    prolific.require_signed_links(study, WORKSPACE)
    sona.connect(study, sona_url)
    lab.make_tickets(study, 1)
    return url + entry_path(study), prolific.codes(study), lab.tickets_of(study).get().code


def listed(site, mock, recruiter, *steps, **settings):
    slug = site.open_study(*steps or [CONSENT, DEBRIEF], recruiter=recruiter, **settings)
    return slug, *site.call(_set_up, slug, site.url, mock.sona_url())


def arrive(person, listing):
    person.page.goto(listing)
    person.page.get_by_role("link", name="Open the study").click()
    return person


def start(person):
    person.button().dblclick()
    return person.ready()


def take_part(person):
    person.press("I agree")
    person.press()
    return person.page.inner_text(".code")


def go_back(person, label="Submit and return"):
    person.page.get_by_text(label).click()
    person.sees(BACK)


def test_prolific(site, mock, person, axe_source):
    slug, link, codes, _ = listed(site, mock, "prolific")
    person.page.goto(link)
    person.sees("where an ID should be")
    person.audit(axe_source)

    arrive(person, mock.listing("prolific", link, "yes")).sees("Your ID")
    person.page.reload()
    take_part(start(person))
    go_back(person)
    start(arrive(person, mock.listing("prolific", link, "no"))).press("I do not agree")  # F9
    go_back(person)

    assert mock.returned == [
        ("GET", "/submissions/complete", {"cc": codes["completed"]}),
        ("GET", "/submissions/complete", {"cc": codes["no_consent"]}),
    ]
    assert [row["recruiter_id"] for row in site.rows(slug, "participants")] == ["yes", "no"]


def test_mturk_in_a_frame_without_cookies(site, mock, browser, tmp_path):  # F10
    slug, link, *_ = listed(site, mock, "mturk")
    (tmp_path / "Default").mkdir()
    blocked = {"profile": {"cookie_controls_mode": 1, "block_third_party_cookies": True}}
    (tmp_path / "Default" / "Preferences").write_text(json.dumps(blocked))
    with browser.browser_type.launch_persistent_context(
        tmp_path, executable_path=find_chromium(), args=QUIET
    ) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()

        def open_hit(worker=""):
            page.goto(mock.listing("mturk", link, worker))
            return Participant(page.frames[1], site.url)

        preview = open_hit()
        preview.sees("Accept the HIT to begin")
        expect(preview.page.get_by_role("button")).to_have_count(0)

        worker = start(open_hit("W1"))
        assert worker.page.evaluate(STORAGE) == ["", None]
        worker.press("I agree")
        worker = start(open_hit("W1"))  # F8
        worker.press()
        code = worker.page.inner_text(".code")
        worker.page.get_by_text("Submit and return").dblclick()
        worker.sees(BACK)

    submitted = {"assignmentId": "A-W1", "code": code}
    assert mock.returned == [("POST", "/mturk/externalSubmit", submitted)]
    assert [row["completion_code"] for row in site.rows(slug, "participants")] == [code]


def test_sona(site, mock, person, new_context, axe_source):
    _, link, *_ = listed(site, mock, "sona")
    listing = mock.listing("sona", link, "4321")
    code = take_part(start(arrive(person, listing)))
    person.audit(axe_source)
    go_back(person, "Back to Sona")

    arrive(Participant(new_context().new_page(), site.url), listing).sees("already in use")
    assert start(arrive(person, listing)).page.inner_text(".code") == code  # F8
    assert until(lambda: mock.credited) == {"4321"}
    assert mock.returned == [("GET", "/", {})]


def test_connect(site, mock, person):
    project = "/participant/project/P1"
    redirects = {
        "return_url": f"{mock.url}{project}/complete",
        "partial_return_url": f"{mock.url}{project}/partial",
    }
    _, link, *_ = listed(site, mock, "connect", CHECK, completion=redirects)
    for answer in ("yes", "no"):
        start(arrive(person, mock.listing("connect", link, answer))).answer(answer)
        go_back(person)
    assert [path for _, path, _ in mock.returned] == [f"{project}/complete", f"{project}/partial"]


def test_an_anonymous_link(site, mock, person):  # F2, F8
    slug, link, *_ = listed(site, mock, "anonymous", completion={"return_url": f"{mock.url}/forum"})
    start(arrive(person, mock.listing("forum", link))).reload().press("I agree")
    arrive(person, mock.listing("forum", link)).sees("Welcome back")
    start(person).press()
    go_back(person)
    assert mock.returned == [("GET", "/forum", {})]
    assert len(site.rows(slug, "participants")) == 1


def test_a_single_use_link_typed_from_a_slip(site, mock, person, new_context):
    _, link, _, ticket = listed(site, mock, "lab")
    person.page.goto(link)
    person.page.get_by_label("Participant ID").fill(ticket.lower())
    person.button().click()
    person.sees("Your ID")
    take_part(start(person))

    another = Participant(new_context().new_page(), site.url)
    another.page.goto(f"{link}?ticket={ticket}")
    another.sees("already in use")
