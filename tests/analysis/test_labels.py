"""What the analysis, the documents and the launch list say of a panel of experts."""

import json
import re

import pytest
from django.urls import reverse

from analysis.documents.ethics.screens.exploring import explore
from analysis.labels import labels_in
from analysis.rehearsal.rehearsing import playable, rehearse
from analysis.rehearsal.summary import numbers_of
from experiments.simulation import Population
from experiments.studies import load_study, new_study, open_study
from participants.bots import run_bots
from participants.launch_evidence import gather
from participants.launch_list import advice, checklist
from participants.model_player.screens import refuse_unless_text
from relylab.errors import UserError
from relylab.models.judge import Judge
from stimuli.banks import import_bank
from tests.experiments.builder.page import Page, data_of
from tests.participants.panel.support import Bench
from tests.support.database import Person


def test_each_experts_counts_and_agreement():
    given = {"a": "xxy", "b": "xy-", "c": "x"}
    rows = [
        {"expert": name, "item": item, "label": label, "passed": label == "-", "rt_ms": 500 * item}
        for name, labels in given.items()
        for item, label in enumerate(labels, start=1)
    ]
    labels = labels_in(rows)
    assert labels.headline == "3 experts gave 6 labels to 3 items."
    assert labels.table() == [
        ["Expert", "Labelled", "Passed", "Median (s)", "Agreement", "x", "y"],
        ["a", "3", "0", "1.0", "67%", "67%", "33%"],
        ["b", "2", "1", "0.8", "67%", "50%", "50%"],
        ["c", "1", "0", "0.5", "100%", "100%", "0%"],
    ]


@pytest.fixture
def study(db, tmp_path):
    rows = "".join(f"Pet {number},0.8,0.2\n" for number in range(4))
    (file := tmp_path / "pets.csv").write_text(f"question,p_cat,p_dog\n{rows}")
    import_bank(file, name="pets")
    return new_study("expert-panel", slug="s", bank="pets").study


def test_results_are_labels_and_no_metrics(study, cli, admin_client):
    assert "no live trials yet" in cli("analyze", "--study", "s").output
    list(run_bots(study, 3, seed=1))

    found = json.loads(cli("analyze", "--study", "s", "--source", "simulated", "--json").stdout)
    assert len(found["labels"]["experts"]) == found["attrition"][0]["completed"] == 3
    page = admin_client.get(
        reverse("admin:study_results", args=[study.pk]), {"source": "simulated"}
    )
    assert "3 experts gave" in page.text
    assert "intervals" not in page.text

    method = cli("study", "methods", "s", "--source", "simulated").stdout
    for words in ("Kelly et al. (2025)", "at most 1%", "same two items", "relylab's choices"):
        assert words in method
    assert "*N* = 3" in method


def test_a_shared_data_set_says_that_it_names_the_experts(study, cli, tmp_path):
    list(run_bots(study, 3, seed=1))
    cli("export", "s", "--source", "simulated", "--format", "psych-ds", "--out", tmp_path / "set")
    readme = (tmp_path / "set" / "README.md").read_text()
    assert "The experts' names stand in" in readme
    assert "--map" not in readme


def test_a_rehearsal_says_what_it_leaves_out_and_charges_no_recruiters_fee(study):
    found = numbers_of(rehearse(*playable(study)))
    assert (found["warnings"], [each["code"] for each in found["notes"]]) == (
        [],
        ["panel_not_simulated"],
    )
    assert (found["labels"]["items"], found["cost"]["totals"]["fee"]) == (4, 0)
    assert re.search(r"relylab bots s\b.*Panel tab", " ".join(found["notes"][0].values()))


def test_the_number_of_participants_follows_the_list_of_experts(study, admin_client):
    study = load_study(study.text.replace("reader_c]", "reader_c, reader_d]"), "s.yaml").study
    found = numbers_of(rehearse(*playable(study)))
    assert found["participants"]["completed"] == found["cost"]["participants"] == 4

    Person(open_study(study), "reader_a", recruiter="panel")
    monitor = admin_client.get(reverse("admin:study_monitor", args=[study.pk])).text
    assert "of 4 wanted" in monitor
    assert "seen in the last 14 days" in monitor
    assert "20,160" not in monitor


def test_the_builder_keeps_that_number_at_the_experts(study, admin_client):
    step = Page(admin_client, study, "steps/2/").press("add f.experts")
    step.set([f["name"] for f in step.fields if f["name"].startswith("f.experts.")][-1], "d").save()
    assert "4 experts" in step.text
    settings = Page(admin_client, study, "settings/study/")
    assert settings.field("f.participants")["value"] == "4"
    assert "Participants is set to 4" in settings.set("f.participants", "20").save().text
    assert data_of(study)["participants"] == "4"


def test_the_recruit_tab_leads_only_to_the_experts_links(study, admin_client):
    page = admin_client.get(reverse("admin:study_recruit", args=[study.pk])).text
    assert f"{reverse('admin:study_panel', args=[study.pk])}#links" in page
    assert "Anyone with the link" not in page
    assert "Prolific" not in page


def test_a_panels_files_are_told_what_reads_them(db, cli, tmp_path):
    bench = Bench()
    bench.join("a").label()
    for table in ("trials", "labels", "consensus"):
        file = tmp_path / f"{table}.csv"
        cli("export", bench.study.slug, "--table", table, "--out", file)
        said = cli("analyze", file).output
        assert "relylab analyze --study" in said
        assert "relylab fit expert-query" in said
        assert "--map" not in said


def test_nothing_asks_a_panel_for_a_hypothesis_or_a_code(study, cli):
    known = gather(study)
    titles = [line.title for line in (*checklist(*known), *advice(*known))]
    assert titles == ["Checks", "Bots", "Workload", "Consent", "Debrief", "Contact"]
    assert "no power to work out" in cli("power", "s").output
    registered = cli("study", "preregistration", "s").output
    assert "at most 0.01" in registered
    assert "newcomer" not in registered


def test_the_ethics_packet_has_the_screens_that_no_lone_bot_meets(study):
    file, banks = playable(study)
    found = explore(Population(file.design, banks, Judge()), file.design.conditions[0])
    assert {each.kind.label for each in found.sightings.values() if each.step.name == "panel"} == {
        *("Before the first item", "An item", "When their part is done"),
        *("With nothing to label", "When the next item is delayed"),
    }


def test_a_language_model_is_no_expert(study):
    file, banks = playable(study)
    with pytest.raises(UserError, match="panel of named experts"):
        refuse_unless_text(file.design, banks)
