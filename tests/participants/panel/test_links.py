import pytest

from core.audit import history
from experiments.studies import load_study, open_study
from participants.arrivals import rehearsal_query
from participants.models import Run, Source
from participants.panel import links
from tests.participants.panel.support import Bench, import_cases, panel_text

pytestmark = pytest.mark.django_db


def addresses(study):
    return {each.name: links.link_of(study, each, "") for each in links.experts_of(study)}


def start(client, link):
    return client.post(link.replace("/?", "/start?"))


def test_a_link_resumes_one_run_in_any_browser_even_in_a_full_study(client):
    bench = Bench(study={"participants": 1, "resume": "same_browser", "recruiter": "prolific"})
    a, link = bench.join("a"), addresses(bench.study)
    assert "Welcome back" in client.get(link["a"]).text
    assert start(client, link["a"])["Location"] == a.run.get_absolute_url()
    assert start(client, link["b"]).status_code == 303
    assert sorted(Run.objects.values_list("recruiter_id", flat=True)) == ["a", "b"]


@pytest.mark.parametrize(
    "query", ["", "participant=a", "expert=a", "expert=", "PROLIFIC_PID=a", "expert=%00é"]
)
def test_nobody_else_gets_in(client, query):
    Bench()
    assert "has a link of their own" in client.get(f"/s/study/?{query}").text
    assert client.post(f"/s/study/start?{query}").status_code == 403
    assert not Run.objects.exists()


def test_a_link_fits_only_its_own_study(client):
    link = addresses(Bench().study)["a"]
    open_study(load_study(panel_text({"slug": "other"}), "other.yaml").study)
    assert start(client, link.replace("/study/", "/other/")).status_code == 403


def test_a_preview_link_still_works(client):
    query = rehearsal_query(Bench().study, Source.PREVIEW)
    assert client.post(f"/s/study/start?{query}").status_code == 303
    assert Run.objects.get().source == "preview"


def test_a_replaced_link_shuts_out_whoever_had_it_and_keeps_the_labels(client, cli):
    bench = Bench()
    a, old = bench.join("a").label(), addresses(bench.study)
    printed = cli("panel", "links", "study", "--replace", "a").stdout
    new = addresses(bench.study)
    assert [name for name in old if old[name] != new[name]] == ["a"]
    assert all(link in printed for link in new.values())

    assert start(client, old["a"]).status_code == 403
    assert client.get(a.run.get_absolute_url()).status_code == 404
    assert Run.objects.get().receipt != a.run.receipt
    screen = client.get(start(client, new["a"])["Location"] + "state").json()["screen"]
    assert screen == a.screen
    assert not any(new["a"][-32:] in deed.text for deed in history(bench.study))


def test_the_command_says_what_to_do(cli):
    import_cases([0.8] * 2)
    load_study(panel_text(), "study.yaml")
    assert "relylab study open study" in cli("panel", "links", "study").output
    assert "relylab panel links study" in cli("study", "open", "study").output
    assert "no expert 'd'" in cli("panel", "away", "study", "d").output
    assert "b is marked as away" in cli("panel", "away", "study", "b").output
