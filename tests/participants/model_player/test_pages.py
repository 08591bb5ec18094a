import pytest
from django.urls import reverse

from core.audit import history
from core.models import Job
from experiments.studies import new_study
from stimuli.llm.models import Provider
from tests.mocks.chat import running_chat
from tests.participants.model_player.scripted import sensible
from tests.support.database import draft
from tests.support.jobs import perform_all
from tests.support.studies import CONSENT, advice, survey

pytestmark = pytest.mark.django_db

FORM = {"provider": "lab", "count": 2, "budget": 10**6, "temperature": 1, "memory": 5}
FORM |= {"max_tokens": 50}


@pytest.fixture
def chat():
    def respond(request):
        prompt = request["messages"][-1]["content"]
        return "<script>1</script>" if "what you would write" in prompt else sensible(prompt)

    with running_chat(respond) as server:
        Provider.objects.create(name="lab", endpoint=server.url, model="tiny")
        yield server


def page(client, name, *arguments):
    return client.get(reverse(f"admin:{name}", args=arguments), follow=True).text


def test_a_researcher_lets_a_model_play_and_reads_what_it_said(admin_client, chat):
    study = draft(CONSENT, advice(trials=1), survey({"type": "text", "name": "said"}))
    progress = admin_client.post(reverse("admin:study_model_play", args=[study.pk]), FORM).url
    perform_all()
    assert "2 of 2 runs reached the end" in admin_client.get(progress, follow=True).text
    assert history(study).first().text.startswith("Asked lab to play")

    run = study.runs.first()
    transcript = page(admin_client, "study_model_transcript", study.pk, run.pk)
    assert "&lt;script&gt;1&lt;/script&gt;" in transcript
    assert "<script>1" not in transcript
    assert "Played by tiny" in page(admin_client, "participants_run_change", run.pk)
    assert "Simulated, by tiny" in page(admin_client, "participants_run_changelist")

    # As if it had been killed just before its result was stored.
    asked = len(chat.heard)
    Job.objects.update(status=Job.Status.WAITING, finished_at=None)
    perform_all()
    assert (Job.objects.get().status, study.runs.count(), len(chat.heard)) == ("done", 2, asked)


def test_a_job_that_spent_its_budget_can_go_on(admin_client, chat):
    study = draft(advice(trials=1, flow="never", confidence="none"))
    form = FORM | {"budget": 1}
    progress = admin_client.post(reverse("admin:study_model_play", args=[study.pk]), form).url
    perform_all()
    assert "budget of 1 tokens is spent" in admin_client.get(progress).text
    progress = admin_client.post(progress, {"again": "1"}).url
    perform_all()
    assert "2 of 2 runs reached the end" in admin_client.get(progress, follow=True).text
    assert (study.runs.count(), len(chat.heard)) == (2, 2)


def test_the_page_says_what_is_in_the_way(admin_client):
    assert "no language model yet" in page(admin_client, "study_model_play", draft().pk)
    dots = new_study("recalibration", slug="dots").study
    assert "shows dots" in page(admin_client, "study_model_play", dots.pk)
