"""A table of cases with two advisers, from the import to the export."""

import csv

import pytest

from tests.experiments.builder.page import Page
from tests.support.database import draft
from tests.support.studies import CONSENT, advice

pytestmark = pytest.mark.django_db


def test_each_condition_gets_its_own_adviser_as_set_in_the_builder(cli, admin_client, tmp_path):
    lines = [f"{20 + n},{n % 2},1,0.6,{n % 2},9{n}" for n in range(6)]
    header = "age,label,prediction,confidence,Expert answer,Expert confidence"
    (tmp_path / "loans.csv").write_text("\n".join([header, *lines]))
    flags = ["--question", "Repaid?", "--option", "1=Repaid", "--option", "0=Defaulted"]
    imported = cli("bank", "import", tmp_path / "loans.csv", "--name", "loans", *flags)
    assert "Further advisers: expert." in imported.stdout

    study = draft(
        CONSENT, advice(bank="loans", profile=["age"]), factors={"source": ["model", "human"]}
    )
    page = Page(admin_client, study, "advisers/ai/")
    assert '<option value="expert"' in page.text
    page.press("vary f.adviser.columns source").set(
        "Kind of adviser, Whose columns, human", "expert"
    )
    assert "Nothing differs" not in page.save().text

    cli("bots", study.slug, "-n", 2)
    cli("export", study.slug, "--source", "simulated", "--out", tmp_path / "trials.csv")
    with (tmp_path / "trials.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert {row["condition"] for row in rows} == {"model", "human"}
    for row in rows:
        n = int(row["item_age"]) - 20
        given = ("A", 0.6) if row["condition"] == "model" else ("BA"[n % 2], (90 + n) / 100)
        assert (row["advice"], float(row["advice_confidence"])) == given
        assert row["profile_shown"] == "age"
