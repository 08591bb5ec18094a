import csv
from decimal import Decimal
from statistics import mean

import pytest

from experiments.presets import FOLDER
from experiments.studyfile.reader import read_study
from tests.experiments.test_puzzle_phases import Solver

COST, INFORMATIVENESS = "puzzle-request-cost", "puzzle-informativeness"
SOLVED, SOLVED_WITH_HELP, FAILED_WITH_HELP = (True, 0), (True, 1), (False, 1)


def design_of(preset):
    return read_study((FOLDER / f"{preset}.yaml").read_text(encoding="utf-8"), preset).design


def points_for(preset, condition_name, **phases):
    """Play these puzzles in the preset's own steps, and let each phase's time run out."""
    condition = design_of(preset).condition(condition_name)
    steps = [step for step in condition.steps if step.name in (*phases, "debrief")]
    solver = Solver(condition.model_copy(update={"steps": steps}))
    for puzzles in phases.values():
        for solved, requests in puzzles:
            if "wanted" in solver.screen:
                solver.act({"submit": solver.screen["wanted"]})
            solver.finish_puzzle(solved=solved, requests=requests)
        solver.act({}, after=3600)
    return solver.progress.earned


def test_the_bonus_at_a_high_cost():
    during = [SOLVED_WITH_HELP] * 7 + [SOLVED] * 2
    earned = points_for(COST, "high-cost", before=[SOLVED] * 3, during=during, after=[SOLVED] * 9)
    assert earned["before"] + earned["during"] == Decimal("10.74")
    assert design_of(COST).bonus.cents(earned) == 311


def test_informative_hints_are_charged_only_on_solved_puzzles():
    during = [SOLVED_WITH_HELP] * 4 + [FAILED_WITH_HELP] + [SOLVED] * 5
    earned = points_for(INFORMATIVENESS, "low-information", during=during)
    assert earned == {"during": Decimal("8.2")}


def test_the_first_two_phases_never_take_from_the_third():
    earned = points_for(COST, "low-cost", during=[FAILED_WITH_HELP] * 3, after=[SOLVED] * 2)
    assert earned["during"] == Decimal("-0.3")
    assert design_of(COST).bonus.cents(earned) == 36


@pytest.mark.django_db
@pytest.mark.parametrize("preset", [COST, INFORMATIVENESS])
def test_from_a_preset_to_an_analysis(cli, tmp_path, preset):
    file = tmp_path / "trials.csv"
    for command in [
        ("study", "new", preset, "--slug", "s"),
        ("study", "open", "s"),
        ("bots", "s", "-n", 9, "--seed", 1),
        ("export", "s", "--source", "simulated", "--out", file),
        ("analyze", "--study", "s", "--source", "simulated"),
    ]:
        result = cli(*command)
        assert result.exit_code == 0, result.stderr
    assert "reward rate" in result.stdout.lower()

    rows = list(csv.DictReader(file.read_text(encoding="utf-8").splitlines()))
    offered = {(row["phase"], row["condition"] == "no-ai") for row in rows if row["requests"]}
    assert offered == {("during", False)}
    assert any(float(row["solo_seconds"]) < float(row["seconds"]) for row in rows)
    assert 3 < mean(int(row["objects_right"]) for row in rows if not row["fault"]) < 5.8
