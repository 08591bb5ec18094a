"""The whole report: its page, its files, and tables that support little."""

import base64
import io
import json
import re
import warnings
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import relylab
from benchmarks._simulated import simulate
from relylab.report.figures import figure_of
from tests.conftest import ROOT

AWKWARD = {"a": "<script>$1 or $2", "b": "=_b"}


def trials(people=8):
    table = simulate(np.random.default_rng(0), people, 16, items=16).round(2)
    flipped = table["item"] % 2 == 1
    answers = {role: table[role] ^ flipped for role in ("truth", "initial", "advice", "final")}
    return table.assign(**answers)


def test_the_command_writes_one_page_that_holds_every_figure_and_its_numbers(cli, tmp_path):
    table = trials().drop(columns=["judged_probability", "final_confidence", "initial_confidence"])
    table.replace({"condition": AWKWARD}).assign(source="simulated").to_csv(tmp_path / "t.csv")
    page, folder = tmp_path / "report.html", tmp_path / "figures"

    done = cli("analyze", tmp_path / "t.csv", "--report", page, "--figures", folder, "--json")

    html = page.read_text(encoding="utf-8")
    assert not re.search(r"""(src|href)=["'](?!data:|#)|<script|url\(""", html)
    assert "&lt;script&gt;$1 or $2" in html
    assert "SIMULATED DATA, not from real participants" in html
    links = re.findall(r'href="data:[^,]+,([^"]+)" download="([^"]+)"', html)
    files = {name: base64.b64decode(content) for content, name in links}
    assert files == {file.name: file.read_bytes() for file in folder.iterdir()}

    assert files["reliance.pdf"].startswith(b"%PDF")
    assert Image.open(io.BytesIO(files["reliance.png"])).width == 2100
    for name in (name for name in files if name.endswith(".svg")):
        ElementTree.fromstring(files[name])
        assert b"SIMULATED DATA" in files[name]
    numbers = pd.read_csv(io.BytesIO(files["reliance.csv"])).query("estimate == 'pooled'")
    switch = numbers.query("metric == 'switch'").set_index("condition")
    printed = json.loads(done.stdout)["conditions"]["=_b"]["metrics"]["switch"]
    assert switch.loc["'=_b", list(printed)].to_dict() == pytest.approx(printed)
    assert set(numbers["source"]) == {"simulated"}


def test_a_report_cannot_replace_the_data(cli, tmp_path):
    (file := tmp_path / "t.csv").write_text("truth,final\n1,1\n")
    assert "call it t.html" in cli("analyze", file, "--report", file).stderr
    assert file.read_text() == "truth,final\n1,1\n"


@pytest.mark.parametrize(
    "text",
    ["", "truth,final\n", "participant,truth,final\na,,\n", "truth,final,practice\n1,1,true\n"],
    ids=["no bytes", "no rows", "no answers", "only practice"],
)
def test_an_empty_table_gives_a_report_that_says_so(cli, tmp_path, text):
    (file := tmp_path / "t.csv").write_text(text)
    done = cli("analyze", file, "--report", tmp_path / "report.html", "--json")
    assert json.loads(done.stdout)["overall"]["trials"] == 0
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Cannot be estimated.</strong> There are no trials" in html
    assert re.search(r"t\.csv (is empty|has no)", html)
    assert cli("analyze", file).exit_code == 1


def all_right(table):
    return table.assign(initial=table["truth"], advice=table["truth"], final=table["truth"])


def constant_confidence(table):
    return table.assign(**dict.fromkeys(table.filter(regex="confidence|probability"), 0.8))


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (
            lambda table: table.head(16),
            ["just 1 participant, so its intervals cannot be estimated"],
        ),
        (lambda table: table.head(1), ["cannot be estimated"]),
        (all_right, ["nobody's first answer differed", "needs both right and wrong answers"]),
        (constant_confidence, ["Reliance against confidence: Confidence doesn't vary", "ROC"]),
    ],
    ids=["one participant", "one trial", "all right", "constant confidence"],
)
def test_a_table_that_supports_little_says_what_cannot_be_estimated(change, said):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        report = relylab.make_report(change(trials()))
        for exhibit in report.exhibits.values():
            if exhibit.draw:
                figure_of(exhibit.draw)
    cautions = [caution for each in report.exhibits.values() for caution in each.cautions]
    words = " ".join([*cautions, *(f"{title}: {why}" for title, why in report.missing.items())])
    assert [each for each in said if each not in words] == []
    tables = (each.table.to_string() for each in report.exhibits.values() if each.table is not None)
    assert not re.search(r"\b(nan|inf|None)\b", " ".join([words, *tables]))


def test_the_docs_list_every_exhibit():
    docs = (ROOT / "docs" / "report.md").read_text(encoding="utf-8")
    report = relylab.make_report(trials())
    names = [name for name in report.exhibits if not name.startswith("measures-")]
    assert [name for name in names if f"`{name}`" not in docs] == []
