"""The audit trail: what goes in it, and that nothing comes out."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core import audit, teams
from core.models import Deed
from experiments.models import Study
from experiments.studies import load_study, open_study
from stimuli.banks import get_bank, update_item
from tests.support.database import Person, draft
from tests.support.studies import study_text
from tests.support.teams import client_of, researcher

pytestmark = pytest.mark.django_db


def lines(subject):
    return [str(deed) for deed in audit.history(subject).reverse()]


def test_a_studys_life_in_the_admin():
    client = client_of(researcher("ann"))
    client.post("/admin/experiments/study/upload/", {"text": study_text()})
    study = Study.objects.get()
    page = f"/admin/experiments/study/{study.pk}/"
    for _ in range(2):  # a double click does it once
        client.post(f"{page}status/", {"change": "open"})
    client.post(f"{page}edit/", {"text": study_text(title="Better")})
    run = Person(Study.objects.get(), "PROLIFIC-7").run
    client.post(f"/admin/participants/run/{run.pk}/change/", {"kind": "excluded", "text": "Cousin"})
    export = {"table": "participants", "source": "live", "format": "csv"}
    client.get(f"{page}export/", export)
    client.get(f"{page}export/", export | {"with_ids": "on"})
    client.get(f"{page}download/")
    client.post(f"{page}team/", {"do": "invite", "role": "viewer", "note": "Bo"})
    client.post(f"{page}status/", {"change": "pause"})

    first, second = study.versions.all()
    assert lines(study) == [
        "ann: Created the study.",
        f"ann: Opened the study, as version {first}.",
        f"ann: Edited the study, which made version {second}. Changes: title in its settings.",
        f"ann: Excluded the participant {run.pseudonym}.",
        "ann: Exported the live participants table, without recruiters' IDs.",
        "ann: Exported the live participants table, with recruiters' IDs.",
        "ann: Downloaded the study's file.",
        "ann: Invited “Bo” to be a viewer.",
        "ann: Paused the study.",
    ]
    launches = client.get(f"{page}history/", {"kind": "launch"}).text
    assert "Paused the study" in launches
    assert "Invited" not in launches


def test_commands_are_recorded_too(cli, tmp_path):
    study = draft()
    cli("study", "open", "study")
    cli("export", "study", "--out", tmp_path / "trials.csv", "--with-ids")
    cli("study", "close", "study")
    assert lines(study)[2:] == [
        "command line: Exported the live trials table, with recruiters' IDs.",
        "command line: Closed the study.",
    ]
    (tmp_path / "items.csv").write_text("id,question,answer\nq1,Two?,2\n")
    cli("bank", "import", tmp_path / "items.csv", "--name", "quiz")
    stored = get_bank("quiz").items.get()
    update_item(stored, stored.to_item().model_copy(update={"answer": "3"}), by=researcher("ann"))
    assert lines(stored.bank) == [
        "command line: Imported 1 item as the bank 'quiz'.",
        "ann: Edited the item 'q1'.",
    ]


def test_a_change_that_cannot_be_recorded_is_not_made(monkeypatch):
    study = draft()
    monkeypatch.setattr(Deed, "save", lambda *args, **options: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        open_study(study)
    assert Study.objects.get().status == "draft"


def test_it_outlives_the_study_and_the_account_and_cannot_be_changed(admin_client):
    ann = researcher("ann")
    teams.delete_shared(load_study(study_text(slug="gone"), "f", by=ann).study, by=ann)
    assert client_of(ann).get("/admin/history/").status_code == 403
    ann.delete()
    page = admin_client.get("/admin/history/", {"q": "gone"}).text
    assert "Deleted the study." in page
    assert "ann · study ‘gone’" in page

    deeds = Deed.objects.all()
    for change in (deeds.delete, deeds[0].delete, lambda: deeds.update(who="bo")):
        with pytest.raises(TypeError, match="only ever added"):
            change()


def test_the_pages_make_no_more_queries_for_more_lines_or_members(admin_client):
    study = draft()

    def queries():
        with CaptureQueriesContext(connection) as made:
            for tab in ("team", "history"):
                page = admin_client.get(f"/admin/experiments/study/{study.pk}/{tab}/")
        return len(made), page.text

    few, _ = queries()
    for number in range(5):
        teams.set_member(study, researcher(f"member{number}"), "viewer")
    for _ in range(100):
        audit.record(None, audit.EDIT, study, "A line")
    many, page = queries()
    assert (many, page.count("A line")) == (few, 50)
    assert "Page 1 of 3" in page
