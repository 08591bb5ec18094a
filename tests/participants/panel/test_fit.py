import json

import pytest

from analysis.exports import export_zip
from analysis.tables import study_table
from relylab.fits.expert_query import comparison
from tests.participants.panel.support import Bench


@pytest.mark.django_db
def test_the_command_fits_a_live_panels_labels(cli, monkeypatch, tmp_path):
    monkeypatch.setattr(comparison, "FULL", comparison.FULL._replace(sweeps=1))
    bench = Bench()
    command = ["fit", "expert-query", "--study", bench.study.slug, "--json"]
    assert "has no live panel yet" in cli(*command).stderr
    bench.warmed_up()
    found = json.loads(cli(*command).stdout)
    assert (found["classes"], found["experts"]) == (["Yes", "No"], ["a", "b", "c"])
    assert [each["status"] for each in found["consensus"]] == ["decided"] + ["predicted"] * 3
    assert (found["curve"], found["source"]) == ([], "live")
    download = export_zip(study_table(bench.study, "labels", "live"), "csv")
    (tmp_path / "labels.zip").write_bytes(b"".join(download))
    again = json.loads(cli("fit", "expert-query", tmp_path / "labels.zip", "--json").stdout)
    assert again["consensus"] == found["consensus"]
