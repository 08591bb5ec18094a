"""The Preview tab: any condition from any step, apart from the data."""

import pytest
from django.contrib.auth.models import Permission
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from analysis.tables import TABLES, study_table
from core.audit import history
from experiments.models import Study
from experiments.studies import load_study, new_study, open_study
from participants import playing
from participants.bots import run_bots
from participants.launch_evidence import gather
from participants.models import Event, Run, Tally
from tests.experiments.test_studies import import_six
from tests.support.database import Person, draft, opened
from tests.support.jobs import perform_all
from tests.support.studies import CONSENT, DEBRIEF, advice, study_text, survey

pytestmark = pytest.mark.django_db

TWO = {"factors": {"group": ["a", "b"]}}


def page(name, **settings):
    return {"type": "instructions", "name": name, "title": name, "text": "Read."} | settings


def address(name, study):
    return reverse(f"admin:study_{name}", args=[study.pk])


class Previewer(Person):
    """Does what the tab's page does on loading."""

    def __init__(self, client, study, **query):
        self.page = client.get(address("try", study), query)
        token = client.post(self.page.context["start"]).url.split("/")[2]
        self.run = Run.objects.get(token=token)
        self.state = playing.current_state(token, timezone.now())

    def titles(self):
        seen = []
        while self.screen["type"] == "instructions":
            seen.append(self.screen["title"])
            self.act()
        return seen


@pytest.fixture
def viewer(client, django_user_model):
    user = django_user_model.objects.create_user("viewer", is_staff=True)
    user.user_permissions.add(Permission.objects.get(codename="view_study"))
    client.force_login(user)
    return client


def test_the_page_stores_nothing_and_a_viewer_may_preview_but_not_clear(viewer):
    study = draft(CONSENT, advice())
    with CaptureQueriesContext(connection) as queries:
        assert viewer.get(address("try", study)).status_code == 200
    assert {query["sql"].split()[0] for query in queries} - {"DECLARE"} == {"SELECT"}
    assert Previewer(viewer, study).screen["type"] == "consent"
    assert viewer.post(address("clear_rehearsals", study), {"confirm": "yes"}).status_code == 403


@pytest.mark.parametrize(
    ("query", "condition", "titles", "note"),
    [
        ({}, "a", ["first", "last"], ""),
        ({"step": "only-b"}, "b", ["only-b", "last"], ""),
        ({"condition": "b", "step": "last"}, "b", ["last"], ""),
        ({"condition": "a", "step": "only-b"}, "a", ["first", "last"], "This condition has no"),
        ({"condition": "c", "step": "last"}, "a", ["last"], "There is no condition “c”"),
        ({"step": "<i>"}, "a", ["first", "last"], "The study has no step “&lt;i&gt;”"),
    ],
)
def test_it_starts_where_it_is_asked_to(admin_client, query, condition, titles, note):
    study = draft(page("first"), page("only-b", when={"group": "b"}), page("last"), **TWO)
    previewer = Previewer(admin_client, study, **query)
    assert (previewer.run.condition, previewer.titles()) == (condition, titles)
    assert note in previewer.page.text
    assert bool(previewer.page.context["place"].note) == bool(note)


def test_a_loop_is_played_as_listed_from_a_bare_or_a_full_name(admin_client):
    title = {"by": "pace", "values": {"slow": "slow", "fast": "fast"}}
    loop = {"for_each": "pace", "steps": [page("intro"), page("task", title=title)]}
    study = draft(page("first"), loop, within={"pace": ["slow", "fast"]})
    for _ in range(2):  # the second participant would get the other order
        assert Previewer(admin_client, study, step="task").titles() == ["slow", "intro", "fast"]
    assert Previewer(admin_client, study, step="task-fast").titles() == ["fast"]


def test_skipped_answers_hide_no_step_but_given_ones_do(admin_client):
    age = survey({"type": "number", "name": "age"})
    young, old = ({"survey.age": {test: 50}} for test in ("at_most", "at_least"))
    study = draft(page("first"), age, page("young", when=young), page("old", when=old))
    assert Previewer(admin_client, study, step="young").titles() == ["young", "old"]
    previewer = Previewer(admin_client, study, step="survey")
    previewer.act(answers={"age": 70})
    assert previewer.titles() == ["old"]


def test_each_step_of_a_preset_with_phases_can_be_the_start(admin_client):
    study = new_study("puzzle-request-cost", slug="study").study
    for step in admin_client.get(address("try", study)).context["place"].steps:
        previewer = Previewer(admin_client, study, step=step.name)
        assert (previewer.screen["type"], previewer.state["seq"]) == (step.type, 0)


def test_only_a_signed_key_chooses_a_step(client, admin_client):
    study = opened(CONSENT, page("last"))
    token = client.post("/s/study/start?participant=me&step=last").url.split("/")[2]
    assert playing.current_state(token, timezone.now())["screen"]["type"] == "consent"
    start = admin_client.get(address("try", study), {"step": "last"}).context["start"]
    assert client.post(f"{start}x").status_code == 403


def test_a_colleagues_link_starts_afresh_each_time_and_outlives_its_step(client, admin_client):
    study = draft(CONSENT, page("last"))
    link = admin_client.get(address("try", study), {"step": "last"}).context["link"]
    start = client.get(link).context["start_path"]
    assert client.post(start).url != client.post(start).url
    load_study(study_text(CONSENT), "study.yaml")
    assert "no longer has this step" in client.post(start).text
    assert Run.objects.count() == 2


def test_a_run_begun_midway_counts_for_nothing_and_can_be_read(admin_client):
    study = opened(CONSENT, advice(name="one"), advice(), completion={"code": "REAL"})
    previewer = Previewer(admin_client, study, step="main").answer_all()
    assert previewer.screen["code"] == "PREVIEW"
    evidence = gather(study)[1]
    assert not any([*evidence.seconds.values(), evidence.finished, Tally.objects.exists()])

    tables = {name: list(study_table(study, name, "preview").rows) for name in TABLES}
    assert [row["block"] for row in tables["trials"]] == ["main"] * 3
    live = study_table(study, "participants", "live")
    assert (list(live.rows), live.versions) == ([], [study.version])
    run_page = reverse("admin:participants_run_change", args=[previewer.run.pk])
    assert "Preview begun at this step" in admin_client.get(run_page).text
    frame = reverse("admin:run_frame", args=[previewer.run.pk, 1])
    assert admin_client.get(frame).status_code == 200


def test_previews_of_edits_take_no_version_numbers_and_spare_other_runs(admin_client):
    for name in ("one", "two", "three"):
        study = draft(page(name))
        assert Previewer(admin_client, study).titles() == [name]
    assert Run.objects.count() == 1
    study = open_study(study)
    assert study.version.number == 1

    kept = {Person(study, source=source).run for source in ("live", "preview", "simulated")}
    study = draft(page("four"))
    latest = Previewer(admin_client, study)
    assert (latest.screen["title"], study.version.number) == ("four", 2)
    assert set(Run.objects.all()) == {*kept, latest.run}


def test_a_changed_bank_reaches_a_drafts_next_preview(admin_client, tmp_path):
    for question in ("Before", "After"):
        import_six(tmp_path, question, "A", name="mine")
        study = draft(advice(bank="mine", flow="never", adviser=[]))
        assert question in Previewer(admin_client, study).screen["item"]["question"]


def test_a_study_with_problems_says_so_and_leads_on(admin_client):
    study = draft(advice(bank="missing"))
    text = admin_client.get(address("try", study)).text
    assert "There is no bank &#x27;missing&#x27;" in text
    assert address("build", study) in text
    assert "<iframe" not in text


def test_clearing_needs_confirming_and_spares_live_runs_and_other_studies(admin_client):
    other = Person(draft(slug="other"), source="preview").run
    study = opened()
    live = Person(study).answer_all().run
    Previewer(admin_client, study).answer_all()
    list(run_bots(study, 2))
    clear = address("clear_rehearsals", study)
    assert "1 preview and 2 simulated runs" in admin_client.post(clear).text

    admin_client.post(address("bots", study))
    assert "still playing" in admin_client.post(clear, {"confirm": "yes"}).text
    perform_all()
    assert "Cleared 23" in admin_client.post(clear, {"confirm": "yes"}, follow=True).text
    assert set(Run.objects.all()) == {live, other}
    assert Event.objects.count() == 6
    assert (history(study)[0].who, history(study)[0].kind) == ("admin", "deletion")
    assert [each.source for each in Tally.objects.filter(study=study)] == ["live"]
    assert list(study.versions.all()) == [study.version]


def test_a_cleared_draft_can_be_deleted(admin_client):
    study = draft(CONSENT, advice(), DEBRIEF)
    Previewer(admin_client, study).act(agree=True)
    list(run_bots(study, 1))
    admin_client.post(address("clear_rehearsals", study), {"confirm": "yes"})
    admin_client.post(reverse("admin:experiments_study_delete", args=[study.pk]), {"post": "yes"})
    assert not Study.objects.exists()
