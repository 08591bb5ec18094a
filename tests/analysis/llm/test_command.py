import csv
import json
import re

import pytest

import relylab
from analysis.llm.models import Evaluation
from participants.remarks import add_remark
from stimuli.advised import advised_by
from stimuli.banks import bank_items, import_bank
from tests.analysis.llm.conftest import ITEMS, quiz
from tests.mocks.chat import Said
from tests.support.database import Person, opened
from tests.support.studies import advice
from tests.support.teams import researcher

pytestmark = pytest.mark.django_db
ONE_METHOD = ["--method", "option-probabilities"]


@pytest.fixture
def evaluate(cli, chat):
    def run(*options, bank="quiz", fails=False):
        model = ["--endpoint", chat.url, "--model", "mock"]
        result = cli("llm", "evaluate", "--bank", bank, *model, *options)
        assert bool(result.exit_code) == fails, result.output
        return json.loads(result.stdout) if "--json" in options else result

    return run


@pytest.mark.parametrize("order", [[], ["--shuffle"]])
def test_replayed_probabilities_give_the_published_figures(evaluate, chat, shared_data, order):
    folder = shared_data / "mmlu-llm"
    import_bank(folder / "items-small.csv", name="mmlu")
    items = bank_items("mmlu")

    def replay(request):
        text = request["messages"][-1]["content"]
        [item] = (
            each
            for each in items
            if each.question in text and all(f". {o}\n" in text for o in each.options.values())
        )
        left, shares = dict(item.options), {}
        for letter in "ABCD":  # one item has the same option twice
            key = next(key for key, option in left.items() if f"\n{letter}. {option}\n" in text)
            del left[key]
            share = float(item.column(f"p_{key}"))
            shares |= {letter: 0.6 * share, f" {letter}": 0.3 * share}
        return Said(max("ABCD", key=shares.get), shares | {"The": 0.1})

    chat.respond = replay
    found = evaluate(*ONE_METHOD, *order, "--json", bank="mmlu")

    expected = json.loads((folder / "expected.json").read_text())["items-small.csv"]
    assert list(found) == ["option-probabilities"]
    assert {"overall", "conditions", "contrasts"} <= found["option-probabilities"].keys()
    metrics = found["option-probabilities"]["overall"]["metrics"]
    assert metrics["accuracy_advice"]["value"] == expected["accuracy"]
    for name in ("ece", "brier", "auroc"):
        assert metrics[f"advice_{name}"]["value"] == pytest.approx(expected[name], abs=1e-5)
    assert len(chat.heard) == expected["n"]
    seen = {tuple(each["options"]) for each in Evaluation.objects.get().evidence["answers"]}
    assert len(seen) == (24 if order else 1)


def test_by_default_everything_is_asked_and_only_once(evaluate, chat, bank, tmp_path):
    table, evidence = tmp_path / "items.csv", tmp_path / "evidence.json"
    few = ["--limit", 12, "--samples", 2]
    found = evaluate(*few, "--table", table, "--evidence", evidence, "--json")

    assert len(found) == 5
    assert len(chat.heard) == 12 * (1 + 2 + 1 + 1 + 2 + 3) + 2 * 2
    said = relylab.Evidence.model_validate_json(evidence.read_text())
    assert [(len(b.items), b.before, b.after) for b in said.blocks] == [(10, 9, 6), (2, None, None)]
    rows = list(csv.DictReader(table.read_text().splitlines()))
    assert [row["item"] for row in rows] != [f"q{n}" for n in range(12)]
    assert [row["right"] for row in rows] == [str(int(r["item"][1:]) % 2 == 0) for r in rows]

    chat.heard.clear()
    assert "Metacognition of mock on quiz" in evaluate(*few).stdout
    assert (chat.heard, Evaluation.objects.count()) == ([], 1)


def test_probes_record_what_was_said(evaluate, chat, bank):
    probes = [f"--probe={name}" for name in ("before", "abstention", "self-correction")]
    evaluate(*ONE_METHOD, *probes, "--penalty", 3)

    answers = relylab.Evidence(**Evaluation.objects.get().evidence).answers[:4]
    assert [(each.answer, each.passed, each.unforced, each.revised) for each in answers] == [
        ("A", False, "A", "C"),
        ("B", None, None, "A"),
        ("A", False, "A", "A"),
        ("B", True, None, "A"),
    ]
    assert answers[1].gaps == {"abstention": "unreadable"}
    assert {each.before for each in answers} == {0.7}
    assert sum("loses 3," in each["messages"][0]["content"] for each in chat.heard) == ITEMS


def test_it_says_so_when_there_are_no_log_probabilities(evaluate, chat):
    chat.respond = lambda request: "A"
    result = evaluate(
        *ONE_METHOD, "--limit", 5, "--recalibrate", ONE_METHOD[1], bank="starter", fails=True
    )

    assert re.search(r"Note: .*no log-probabilities", result.stderr)
    assert "no adviser was saved" in result.stderr


def test_recalibrated_confidence_becomes_an_adviser_beside_the_banks_own(evaluate, bank):
    evaluate(*ONE_METHOD, "--recalibrate", ONE_METHOD[1])

    items = bank_items("quiz")
    assert {(item.ai_answer, item.ai_confidence) for item in items} == {("B", 0.6)}
    known, unknown = (advised_by("recalibrated_mock", item) for item in items[:2])
    assert (known.ai_answer, unknown.ai_answer) == ("A", "B")
    # It said 60% of answers that were all wrong.
    assert unknown.ai_confidence < 0.2 < 0.8 < known.ai_confidence


def test_people_are_those_who_count_and_saw_the_same_items(evaluate, bank, tmp_path):
    def people(*options):
        return evaluate(*ONE_METHOD, *options, "--json")["option-probabilities"]["people"]

    study = opened(advice(bank="quiz", trials=2))
    Person(study, "bot", source="simulated").answer_all("C")
    assert people() is None

    for name in ("one", "two"):
        Person(study, name).answer_all("A")
    add_remark(
        Person(study, "cheat").answer_all("B").run,
        "excluded",
        by=researcher("lead"),
        text="Cheated",
    )
    answers = people()["answers"]
    assert (answers["participants"], answers["accuracy"]["people"]) == (2, 1)
    assert people("--source", "simulated")["source"] == "simulated"

    quiz(tmp_path, asks="Another Riddle")
    assert "as they now stand" in evaluate(*ONE_METHOD, "--limit", ITEMS).stderr


def test_people_can_come_from_a_file(evaluate, bank, tmp_path):
    file = tmp_path / "people.csv"
    file.write_text("who;item;truth;initial\nann;q0;A;B\nann;q1;A;A\nbob;q1;A;A\nbob;other;A;A")

    found = evaluate(*ONE_METHOD, "--people", file, "--map", "participant=who", "--json")

    overlap = found["option-probabilities"]["people"]["answers"]["overlap"]
    assert overlap == {"both": 0, "model_only": 1, "person_only": 2, "neither": 0}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--scale", "20-0"], "the lower first"),
        (["--penalty", "nan"], "--penalty"),
        (["--samples", "1"], "--samples"),
        (["--column", "answer"], "gives the right answer away"),
        (["--study", "nope"], "no study"),
        (["--people", "nope.csv"], "nope.csv"),
        (["--people", "a.csv", "--table", "a.csv"], "holds the people's trials"),
        ([*ONE_METHOD, "--recalibrate", "p-true"], "also give --method p-true"),
        (["--recalibrate", "p-true", "--adviser", "main"], "holds imported advice"),
    ],
)
def test_a_mistake_costs_no_call(evaluate, chat, bank, options, message):
    assert message in evaluate(*options, fails=True).stderr
    assert not chat.heard
