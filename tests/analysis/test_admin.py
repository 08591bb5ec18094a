"""The admin's pages for studies, runs, results and exports."""

import html
import io
import zipfile

import pandas as pd
import pytest
from django.contrib.auth.models import Permission
from django.utils.html import strip_tags

from analysis import downloads
from analysis.results import study_results
from experiments.models import Study
from participants.models import Run
from tests.support.database import Person, draft, opened
from tests.support.jobs import perform_all, share_database
from tests.support.studies import advice, study_text, survey

pytestmark = pytest.mark.django_db

STUDIES = "/admin/experiments/study/"


def test_from_a_preset_to_results_and_back_to_closed(admin_client):
    created = admin_client.post(
        f"{STUDIES}add/", {"preset": "judge-advisor", "slug": "mine"}, follow=True
    )
    assert "passes its checks" in created.text
    page = f"{STUDIES}{Study.objects.get().pk}/"

    preview = admin_client.get(f"{page}preview/?condition=shown", follow=True)
    admin_client.post(preview.context["start_path"])
    assert list(Run.objects.values_list("source", "condition")) == [("preview", "shown")]

    opened_page = admin_client.post(f"{page}status/", {"change": "open"}, follow=True)
    assert "http://testserver/s/mine/" in opened_page.text
    assert "No trial has been finished yet" in admin_client.get(f"{page}results/").text

    progress = admin_client.post(f"{page}bots/").url
    assert admin_client.post(f"{page}bots/").url == progress
    assert progress in admin_client.get(f"{page}change/").text
    perform_all()
    assert "Added 20 simulated runs" in admin_client.get(progress).text
    assert Run.objects.filter(source="simulated", ending="completed").count() == 20
    results = admin_client.get(f"{page}results/?source=simulated").text
    assert "simulated runs, not data from real participants" in results
    assert "shown − hidden" in results

    admin_client.post(f"{page}status/", {"change": "close"})
    assert Study.objects.get().status == "closed"


def test_results_show_the_right_number(admin_client):
    study = opened(advice(trials=8, sampling="in_order"))
    rows = [trial.data for trial in Person(study).answer_all("B").run.trials.all()]
    accuracy = sum(row["truth"] == "B" for row in rows) / 8
    page = admin_client.get(f"{STUDIES}{study.pk}/results/").text
    assert f"<td>{accuracy:.3f}<small>" in page.partition("Accuracy of final answers")[2][:400]


@pytest.mark.parametrize(("factor", "column"), [("tone", "tone"), ("item", "factor_item")])
def test_results_split_by_a_within_factor_are_paired(admin_client, factor, column):
    steps = {"for_each": factor, "steps": [advice(trials=2)]}, advice(name="plain", trials=1)
    study = opened(*steps, within={factor: ["calm", "loud"]})
    for name in ("ann", "bo"):
        Person(study, name).answer_all()
    path = f"{STUDIES}{study.pk}/results/"

    pooled = admin_client.get(path, {"source": "live"}).text
    assert f"“Split by {column}” compares them" in pooled
    assert f'href="?source=live&amp;by={column}"' in pooled

    split = admin_client.get(path, {"by": column})
    assert "loud − calm" in split.text
    assert f"no value for {column} (2) are left out" in split.text
    assert "compares them" not in split.text
    assert "so contrasts are paired" in split.text
    assert set(study_results(study, "live", [column]).contrasts["shared_participants"]) == {2}
    assert "has no column" in admin_client.get(path, {"by": "nothing"}).text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (study_text(advice(trails=3)), "Did you mean 'trials'?"),
        (study_text(slug="new"), "must stay"),
    ],
    ids=["misspelt", "renamed"],
)
def test_a_bad_edit_keeps_what_was_typed_and_changes_nothing(admin_client, text, message):
    study = draft()
    page = html.unescape(admin_client.post(f"{STUDIES}{study.pk}/edit/", {"text": text}).text)
    assert message in page
    assert text in page
    assert Study.objects.get().text == study.text


def test_a_study_that_cannot_open_says_why(admin_client):
    study = draft(advice(bank="lost"))
    page = admin_client.post(f"{STUDIES}{study.pk}/status/", {"change": "open"}, follow=True)
    assert "the step “main”: There is no bank 'lost'" in html.unescape(strip_tags(page.text))
    assert Study.objects.get().status == "draft"

    progress = admin_client.post(f"{STUDIES}{study.pk}/bots/").url
    perform_all()
    assert "there is no bank 'lost'" in html.unescape(admin_client.get(progress).text)


@pytest.mark.parametrize(
    ("file_format", "read"),
    [("csv", pd.read_csv), ("xlsx", pd.read_excel), ("parquet", pd.read_parquet)],
)
def test_the_download_is_a_zip_of_the_table_and_its_codebook(admin_client, file_format, read):
    study = opened()
    Person(study).answer_all("C")
    query = {"table": "trials", "source": "live", "format": file_format}
    response = admin_client.get(f"{STUDIES}{study.pk}/export/", query)
    archive = zipfile.ZipFile(io.BytesIO(b"".join(response.streaming_content)))
    name = f"study-trials.{file_format}"
    assert archive.namelist() == [name, f"{name}.codebook.md"]
    assert read(io.BytesIO(archive.read(name)))["final"].tolist() == ["C"] * 3


@pytest.mark.django_db(transaction=True)
def test_a_large_download_is_made_in_another_process(admin_client, monkeypatch):
    study = opened()
    Person(study, "their-id").answer_all("C")

    def download():
        query = {"table": "events", "source": "live", "format": "csv", "with_ids": "on"}
        content = admin_client.get(f"{STUDIES}{study.pk}/export/", query).streaming_content
        return zipfile.ZipFile(io.BytesIO(b"".join(content))).read("study-events.csv")

    in_place = download()
    share_database(monkeypatch)
    monkeypatch.setattr(downloads, "MOST_RESPONSES_IN_PLACE", 5)
    monkeypatch.setattr(downloads, "export_zip", None)  # here, but not there
    assert (download(), in_place.count(b"their-id")) == (in_place, 6)

    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "nowhere")
    with pytest.raises(ChildProcessError):  # F22
        download()


def test_the_shareable_data_set_is_streamed_and_never_holds_ids(admin_client):
    study = opened()
    Person(study, "private-id").answer_all("C")
    page = f"{STUDIES}{study.pk}/"
    assert "Shareable data set (Psych-DS)" in admin_client.get(f"{page}change/").text
    query = {"table": "events", "source": "live", "format": "csv", "with_ids": "on"}
    response = admin_client.get(f"{page}export/", query | {"dataset": "psych-ds"})
    assert response["Content-Disposition"] == 'attachment; filename="study-psych-ds.zip"'
    archive = zipfile.ZipFile(io.BytesIO(b"".join(response.streaming_content)))
    assert "study-psych-ds/dataset_description.json" in archive.namelist()
    assert not any(b"private-id" in archive.read(name) for name in archive.namelist())


def test_markup_in_a_title_an_id_or_an_answer_shows_as_text(admin_client):
    markup = "<img src=x>"
    study = opened(
        survey({"type": "text", "name": "t"}), advice(), title=markup, factors={"f": [markup]}
    )
    person = Person(study, markup)
    person.act(answers={"t": markup})
    person.answer_all()
    for path in [
        "/admin/",
        STUDIES,
        *(f"{STUDIES}{study.pk}/{page}/" for page in ("change", "edit", "results")),
        "/admin/participants/run/?status=completed",
        f"/admin/participants/run/{person.run.pk}/change/",
    ]:
        page = admin_client.get(path).text
        assert "&lt;img src=x&gt;" in page
        assert markup not in page


def test_each_page_needs_its_permission(client, django_user_model):
    study = opened()
    run = Person(study).answer_all().run
    page = f"{STUDIES}{study.pk}/"
    guarded = [
        (client.post, f"{STUDIES}add/"),
        *((client.post, f"{page}{name}/") for name in ("edit", "status", "bots", "bots/1")),
        *((client.get, f"{page}{name}/") for name in ("export", "results")),
        (client.get, f"/admin/participants/run/{run.pk}/change/"),
    ]
    assert all("/admin/login/" in send(path).url for send, path in guarded)

    viewer = django_user_model.objects.create_user("viewer", is_staff=True)
    viewer.user_permissions.add(Permission.objects.get(codename="view_study"))
    client.force_login(viewer)
    assert {send(path).status_code for send, path in guarded} == {403}
    assert "Live runs" not in client.get(f"{page}change/").text


def test_nothing_that_was_played_can_be_deleted(admin_client):
    study, unused = opened(), draft(slug="unused")
    run = Person(study).run
    for path in (f"{STUDIES}{study.pk}", f"/admin/participants/run/{run.pk}"):
        assert admin_client.post(f"{path}/delete/", {"post": "yes"}).status_code == 403
    admin_client.post(f"{STUDIES}{unused.pk}/delete/", {"post": "yes"})
    assert list(Study.objects.all()) == [study]


@pytest.mark.parametrize("path", ["", "auth/user/", "auth/user/add/", "auth/group/add/"])
def test_the_other_pages_open(admin_client, path):
    assert admin_client.get(f"/admin/{path}").status_code == 200


def test_a_new_researcher_can_sign_in(admin_client, client):
    password = {"password1": "a long pass phrase", "password2": "a long pass phrase"}
    admin_client.post(
        "/admin/auth/user/add/", {"username": "bo", "usable_password": "true"} | password
    )
    client.post("/admin/login/", {"username": "bo", "password": "a long pass phrase"})
    assert client.get("/admin/").status_code == 200
