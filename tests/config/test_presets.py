import json

import pytest

from analysis.reading import read_study_trials
from experiments.presets import presets
from experiments.studies import find_study, study_file
from experiments.studyfile import hypotheses
from experiments.studyfile.measures import measures_of
from relylab.analysis.planned import PlannedTest
from relylab.metrics import METRICS
from tests.conftest import ROOT

pytestmark = pytest.mark.django_db

HEADLINES = {
    "advice-timing": ["offer_rate", "needless_offer_rate", "dismissal_rate", "ai_off_rate"],
    "algorithm-aversion": ["outcome.choice.whose=ai", "bound_own_mae", "bound_advice_mae"],
    "calibration-gap": ["calibration_gap", "discrimination_gap"],
    "certainty-judgment": ["same_direction", "rater_tau", "judge_tau"],
    "cognitive-forcing": ["over_reliance", "request_rate", "outcome.main.liking"],
    "collaborative-agents": ["team_score", "person_share", "choice_share", "gain_over_solo"],
    "estimation": ["weight_of_advice", "final_mae"],
    "highlighted-text": ["over_reliance", "over_reliance_unaided", "outcome.opinion.help"],
    "judge-advisor": ["rair", "rsr"],
    "metacognitive-sensitivity": ["gain_over_person", "advice_auroc"],
    "prosocial-observation": ["observer_rescue_rate", "outcome.watching.saw_robot_help=yes"],
    "prosocial-policy": ["rescue_rate", "signal_rate", "robot_help_rate"],
    "prosocial-robot": ["rescue_rate", "rescue_gain_after_help", "team_tokens"],
    "puzzle-informativeness": ["reward_rate_after", "solo_share_during"],
    "puzzle-request-cost": ["reward_rate_before", "solo_share_during"],
    "recalibration": ["judgement_accuracy", "d_prime"],
    "tabular-explanations": ["rair", "accuracy_withheld", "outcome.opinion.insight"],
    "uncertainty-wording": ["asked.assistant_right", "outcome.opinion.trust"],
}
# One for each condition, where the conditions have different measures.
BOTS = {
    "advice-timing": 4,
    "algorithm-aversion": 4,
    "cognitive-forcing": 4,
    "highlighted-text": 5,
    "metacognitive-sensitivity": 5,
    "prosocial-observation": 15,  # with an observer in each
    "prosocial-policy": 6,
    "recalibration": 4,
    "tabular-explanations": 5,
}


def rehearse(cli, tmp_path, preset, *options):
    bots = BOTS.get(preset, 3)
    for command in [
        ["study", "new", preset, "--slug", "s", *options],
        ["study", "open", "s"],
        ["bots", "s", "-n", bots, "--seed", 1],
        ["export", "s", "--out", tmp_path / "t.csv", "--source", "simulated"],
    ]:
        result = cli(*command)
        assert result.exit_code == 0, result.output
    analysed = json.loads(cli("analyze", tmp_path / "t.csv", "--json").stdout)["overall"]
    assert analysed["participants"] == bots
    assert all(analysed["metrics"][key]["value"] is not None for key in HEADLINES[preset])
    return analysed


def check_hypotheses():
    """Each has something to measure, and the design knows which measures its trials give."""
    study = find_study("s")
    design, (trials, _) = (
        study_file(study).design,
        read_study_trials(study, {"source": "simulated"}),
    )
    assert design.hypotheses == trials.hypotheses != []
    for hypothesis in design.hypotheses:
        assert hypotheses.Testable(design).misfit(hypothesis) is None
        assert PlannedTest.of(hypothesis, trials).participants
    return measures_of(design).keys()


# A panel has labels and no measures: see tests/analysis/test_labels.py.
@pytest.mark.parametrize("preset", [each.name for each in presets() if each.name != "expert-panel"])
def test_a_preset_goes_from_new_to_its_own_measures_with_no_other_input(cli, tmp_path, preset):
    metrics = rehearse(cli, tmp_path, preset)["metrics"]
    assert check_hypotheses() >= {key for key in METRICS.keys() & metrics if metrics[key]["n"]}
    assert "![" in (ROOT / "docs" / "presets" / f"{preset}.md").read_text()


def test_calibration_gap_on_short_answers(cli, tmp_path):
    assert rehearse(cli, tmp_path, "calibration-gap", "--bank", "starter-open")["trials"] == 120


def test_calibration_gap_on_real_questions_with_no_explanations(cli, tmp_path, shared_data):
    cli("bank", "import", shared_data / "mmlu-llm" / "items-small.csv", "--name", "mmlu")
    assert rehearse(cli, tmp_path, "calibration-gap", "--bank", "mmlu")["trials"] == 120
