import itertools
import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import relylab
from benchmarks.recovery._panels import confused, correlations, like_radiologists, normal
from relylab.errors import UserError
from relylab.fits.expert_query import baselines, comparison, exhibits
from relylab.fits.expert_query.comparison import METHOD, RIVALS, Comparison, Effort, compare
from relylab.fits.expert_query.findings import Findings, queries_at
from relylab.fits.expert_query.mixups import mixups
from relylab.fits.expert_query.panel import read_panel
from relylab.fits.expert_query.replay import Informative, replay
from relylab.models.experts import UNASKED, learn

pytestmark = pytest.mark.filterwarnings("error")

HEADER = "p_low_grade,p_high grade,expert_a,expert_b"
TYPO = (
    "p_malignant,expert_1,expert_2\n0.1,benign,benign\n0.9,malignant,malignant\n0.9,malignent,"
    + "\n0.5,Benign,malignant" * 8
)


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    monkeypatch.setattr(comparison, "FULL", Effort((0.1, 0), 4, 100))


def frame(items=30, experts=3, classes=("cat", "dog", "fox")):
    stated, votes = confused(np.random.default_rng(0), items, experts, len(classes))
    columns = {f"p_{name}": stated[:, 0, k] for k, name in enumerate(classes)}
    columns |= {f"expert_{j + 1}": np.array([*classes])[votes[:, j]] for j in range(experts)}
    return pd.DataFrame(columns)


@pytest.fixture
def read(tmp_path):
    def run(text, **options):
        (tmp_path / "t.csv").write_text(text)
        return read_panel(tmp_path / "t.csv", **options)

    return run


def test_the_command_prints_a_curve_that_ends_without_error(cli, tmp_path):
    table = frame(experts=4)
    table.loc[::2, "expert_1":] = ["cat", "dog", "dog", "cat"]
    table.to_csv(tmp_path / "t.csv", index=False)
    command = ["fit", "expert-query", tmp_path / "t.csv", "--thresholds", "0.05,0.3", "--json"]
    found = json.loads(cli(*command).stdout)
    assert [point["threshold"] for point in found["curve"]] == [0.3, 0.05, 0]
    assert found["curve"][-1]["error"] == 0
    by_lead = pd.DataFrame(found["baselines"]["random_order_to_a_lead"])
    for point in found["curve"]:  # 20 items go to all four experts, and the other 10 as asked
        assert point["queries"] == pytest.approx((80 + 10 * sum(point["asked"].values())) / 30)
        at_random = queries_at(by_lead, point["error"])
        assert point["saved"] == pytest.approx(1 - point["queries"] / at_random)
    assert found["ties"] == sum(each["status"] == "tie" for each in found["consensus"]) == 15
    assert json.loads(cli(*command).stdout) == found
    assert json.loads(cli(*command, "--seed", 1).stdout)["curve"] != found["curve"]


def test_every_figure_is_drawn_and_the_tables_are_printed():
    second = frame().filter(like="p_").rename(columns=lambda name: name.replace("p_", "p2_"))
    found = relylab.fit("expert-query", frame().join(second), repeats=2, warm_up=25)
    assert "3 experts (1, 2, 3) and 2 classifiers" in found.text()
    assert "Baselines, at equal error" in found.text()
    assert "Random order until a class leads" in found.text()
    drawn = [name for name, each in found.report.exhibits.items() if each.draw]
    assert [bool(found.report.figure(name).axes) for name in drawn] == [True] * 4


def test_a_replay_never_looks_at_a_label_that_it_did_not_ask_for():
    stated, votes = confused(np.random.default_rng(0), 45, 5, 3)
    posterior = learn(stated[:20], votes[:20], seed=0, sweeps=5)

    def play(votes):
        asker = Informative(np.random.default_rng(0), posterior, 4, 200)
        return replay(stated, votes, asker, threshold=0.1, warm_up=20)

    first = play(votes)
    second = play(np.where(first.seen == UNASKED, (votes + 1) % 3, votes))
    assert UNASKED in first.seen[20:30]
    assert (first.seen == second.seen).all()
    assert first.paths[-1][-1].consensus.tolist() == second.paths[-1][-1].consensus.tolist()


@pytest.mark.parametrize("votes", [[0, 0, 0], [0, 1, 0], [0, 1, 2], [0, 0, 1, 1], [2, 0, 2, 1, 2]])
def test_random_order_is_the_mean_over_every_order(votes):
    def stop(order, lead):
        for asked in range(1, len(order) + 1):
            *_, second, first = sorted(order[:asked].count(k) for k in range(3))
            if first - second >= lead or first - second > len(order) - asked:
                break
        answer = max(range(3), key=order[:asked].count)
        return asked, votes.count(answer) < max(map(votes.count, votes))

    found = baselines.random_order(np.array([votes]), 3)
    for lead, queries, error in found.itertuples(index=False):
        stops = [stop(order, lead) for order in itertools.permutations(votes)]
        assert (queries, error) == pytest.approx(np.mean(stops, axis=0))
    assert error == 0


def test_random_order_has_the_published_panels_figure():
    """Chaoyang has 750 items and no ties, and its three experts are unanimous on 66.8%."""
    votes = np.array([[0, 0, 0]] * 501 + [[0, 1, 0]] * 249)
    assert baselines.random_order_queries(votes, 4) == pytest.approx(2.221, abs=5e-4)


def test_answering_alone_is_right_on_any_leading_class():
    stated = np.array([[[0.6, 0.4, 0]], [[0.5, 0, 0.5]]])
    classifier, experts = baselines.errors_alone(stated, np.array([[0, 0, 1, 1], [2, 2, 2, 0]]))
    assert (classifier.tolist(), experts.tolist()) == ([0.25], [0, 0, 0, 0.5])


def test_queries_at_an_error_mix_two_thresholds():
    curve = pd.DataFrame({"queries": [1, 2.9, 3], "error": [0.1, 0.05, 0]})
    assert [queries_at(curve, error) for error in (0, 0.05, 0.5)] == pytest.approx([3, 2, 1])


def findings(classifier_errors):
    """Four experts who always agree: random order needs 3 to be certain, and 1 to be right."""
    stops = {
        METHOD: [(0.2, 0.02), (0.5, 0), (0.9, 0)],
        RIVALS[0]: [(0.4, 0), (0.8, 0), (2.4, 0)],
        RIVALS[1]: [(0.1, 0.05), (0.3, 0.01), (2.0, 0)],
        RIVALS[2]: [(0.3, 0.01), (0.52, 0), (1.5, 0)],
    }
    rows = [
        (method, threshold, *stop)
        for method, own in stops.items()
        for threshold, stop in zip((0.1, 0.01, 0), own, strict=True)
    ]
    runs = pd.DataFrame(rows, columns=["method", "threshold", "queries", "error"])
    stated = np.tile([0.9, 0.1], (100, 1, 1))
    stated[:classifier_errors] = 0.1, 0.9
    compared = Comparison(runs, np.empty((0, 2)), np.empty((3, 4)))
    panel = read_panel(frame(experts=4, classes="ab"))
    return Findings(panel, stated, np.zeros((100, 4), int), compared, 20, 1)


def test_each_baseline_meets_the_method_at_equal_error_and_with_the_same_hindsight():
    found = findings(classifier_errors=10)
    against = found.saving["against"]
    assert [against[key]["queries"] for key in RIVALS] == [0.4, 2.0, 0.52]
    assert [against[key]["share"] for key in RIVALS] == pytest.approx([-0.25, 0.75, 0.02 / 0.52])
    assert (against["random_order"]["queries"], found.saving["share"]) == (3, 0.5)
    assert against["random_order_to_a_lead"]["queries"] == 1
    assert np.isnan(against["classifier"]["method_queries"])
    assert found.saving["as_good"] == ["random_order_with_stopping", "confusion_matrices"]
    assert "stopping rule”, needs 0.40, so it does better than" in exhibits.verdict(found)


def test_a_classifier_that_errs_no_more_than_the_method_does_as_well():
    saving = findings(classifier_errors=1).saving
    assert saving["against"]["classifier"]["method_queries"] == pytest.approx(0.35)
    assert "classifier" in saving["as_good"]


@pytest.mark.parametrize(
    ("make", "saving"),
    [
        (lambda generator: normal(generator, 300, correlations(5, 0.9), 2), 0.15),
        (lambda generator: normal(generator, 300, correlations(5, 0), 2), -0.05),
        (lambda generator: confused(generator, 300, 5, 2), 0.15),
    ],
    ids=["informative", "uninformative", "not the model"],
)
def test_it_is_calibrated_keeps_to_its_threshold_and_saves_queries(make, saving):
    stated, votes = make(np.random.default_rng(0))
    effort = Effort((0.03,), 15, 1_000)
    found = compare(stated, votes, effort=effort, warm_up=20, seed=0, rivals=[])
    point = found.curves.set_index("method").loc[METHOD]
    assert point["error_after_warm_up"] <= 0.03
    at_random = queries_at(baselines.random_order(votes, 2), point["error"])
    assert point["queries"] <= (1 - saving) * at_random
    certainty, right = found.claims.mean(axis=0)
    assert certainty == pytest.approx(right, abs=0.05)


def test_the_simulated_radiologists_agree_as_much_as_the_real_ones():
    stated, votes = normal(np.random.default_rng(0), 20_000, like_radiologists(), 2)
    consensus = votes.mean(axis=1) > 0.5
    each = (votes == consensus[:, None]).mean(axis=0)
    assert each == pytest.approx([0.905, 0.926, 0.837, 0.932, 0.883], abs=0.015)
    assert (stated[:, 0].argmax(axis=1) == consensus).mean() == pytest.approx(0.862, abs=0.015)
    assert (votes == votes[:, :1]).all(axis=1).mean() == pytest.approx(0.636, abs=0.015)


def test_a_live_panels_table_is_fitted_and_saved_but_not_replayed(cli, tmp_path):
    table = frame(50).assign(item=[f"=case {n}" for n in range(50)], source="simulated")
    table.loc[22:, "expert_3"] = table.loc[40:, "expert_2"] = ""
    table.to_csv(tmp_path / "t.csv", index=False)
    run = cli("fit", "expert-query", tmp_path / "t.csv", "--json", "--out", tmp_path / "o.csv")
    found, saved = json.loads(run.stdout), pd.read_csv(tmp_path / "o.csv")
    assert (found["curve"], found["source"]) == ([], "simulated")
    assert "22 of 50 items" in run.stderr
    last = found["consensus"][-1]
    assert (last["status"], last["labels"], list(last["unasked"])) == ("predicted", 1, ["2", "3"])
    assert saved["item"].iloc[-1] == "'=case 49"
    assert saved["vote:3:dog"].iloc[-1] == pytest.approx(last["unasked"]["3"]["dog"])
    agreed = table["expert_1"] == table["expert_2"]
    assert (saved["consensus"] == table["expert_1"])[agreed].all()
    assert (saved["status"][agreed] == "decided").all()
    assert cli("fit", "expert-query", tmp_path / "t.csv", "--out", tmp_path / "t.csv").exit_code


def test_a_few_blanks_leave_the_other_items_to_replay():
    table = frame().filter(like="expert")
    table.loc[:3, "expert_1"] = None
    found = relylab.fit("expert-query", table, classifier=False).to_dict()
    assert (found["items"], found["replayed"], found["classifiers"]) == (30, 26, [])
    assert any("leaves out 4 items" in note for note in found["notes"])


def test_the_summary_counts_the_labels_and_cautions_when_they_are_read_backwards(cli, tmp_path):
    rows = ["0.9,0.1,1,1,1"] * 8 + ["0.2,0.8,0,0,0"] * 7 + ["0.2,0.8,0,0,"]
    (tmp_path / "t.csv").write_text("\n".join(["p_ill,p_well,x,y,z", *rows]))
    run = cli(
        "fit", "expert-query", tmp_path / "t.csv", "--numbered-from", 0, "--experts", "x, y,z"
    )
    said = " ".join(run.output.split())
    assert "Caution: the classes may be mixed up" in said
    assert "Labels by class: ill 23, well 24, and 1 blank." in said
    assert "0 = ill, 1 = well" in said
    assert "agrees 0% of the time, where guessing would get 50%" in said


@pytest.mark.parametrize(
    ("change", "doubt"),
    [
        (
            lambda table: table.rename(columns={"p_a": "p_b", "p_b": "p_a"}),
            "'classifier' agrees .* its 'b' goes with their 'a', and its 'a' goes with their 'b'",
        ),
        (
            lambda table: table.replace({"expert_2": {"c": "d", "d": "c"}}),
            "the expert '2' agrees .* its 'c' goes with their 'd'",
        ),
    ],
)
def test_two_swapped_classes_of_four_are_noticed(change, doubt):
    (found,) = mixups(read_panel(change(frame(200, 4, "abcd"))))
    assert re.search(doubt, found)


@pytest.mark.parametrize(("items", "classes"), [(5, 2), (40, 2), (40, 6), (400, 3)])
def test_a_classifier_that_is_only_useless_is_no_mixup(items, classes):
    panel = read_panel(frame(items, 3, "abcdef"[:classes]))
    for seed in range(20):
        noise = np.random.default_rng(seed).dirichlet(np.ones(classes), (items, 1))
        assert not list(mixups(replace(panel, probabilities=noise)))


def test_classes_that_only_labels_name_are_counted_and_the_rare_are_flagged(read):
    found = read(TYPO, classifier=False)
    assert found.label_counts == {"Benign": 10, "malignant": 10, "malignent": 1}
    (note,) = found.notes
    assert "only 1 of 21 labels (line 4). Did you mean 'malignant'?" in note


def test_one_experts_own_word_is_flagged_but_not_a_spelling(read):
    text = "expert_1,expert_2" + "\nlow grade,Low_Grade\nhigh,high\nhigh,hi" * 9
    found = read(text, classifier=False)
    assert found.label_counts == {"hi": 9, "high": 27, "low grade": 18}
    (note,) = found.notes
    assert "'hi' was taken as a class, but is only 9 of 54 labels, all from expert_2" in note


def test_a_lone_column_is_the_chance_of_a_1_however_labels_are_said_to_be_numbered(read):
    found = read("p_cancer,expert_a,expert_b\n0.9,1,0", numbered_from=0)
    assert (found.classes, found.votes.tolist()) == (["cancer", "not cancer"], [[0, 1]])
    assert "1 = cancer, 0 = not cancer" in found.notes[-1]


@pytest.mark.parametrize("name", ["consensus", "Majority vote", "ground_truth", "gold", "a_notes"])
def test_a_column_named_as_no_expert_is_left_out_unless_listed(read, name):
    text = f"p_x,p_y,expert_a,expert_goldberg,expert_{name}\n1,0,x,y,x"
    found = read(text)
    assert found.experts == ["a", "goldberg"]
    assert f"'expert_{name}' was left out" in found.notes[0]
    assert read(text, experts=["a", name]).experts == ["a", name]


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER}\n0.95,0.05,low_grade,high grade\n0.99,0.01,,low_grade",
        f"{HEADER}\n95,5,Low Grade, HIGH_GRADE \n99,1,NA,low-grade",
        f"{HEADER}\n95%,0.05,low_grade,high grade\n99 %,1%,-,low_grade\n,,,",
        f"{HEADER}\n0.9405,0.0495,low_grade,high grade\n0.99,0.01,,low_grade",
        "Pilot\n\nid;P_0;P_1;Expert 1;Expert 2\nx;0,95;0,05;0;1,0\ny;0,99;0,01;;0.0\nTotal;;;;",
        "p_-1,p_1,expert1,expert2\n0.95,0.05,-1,+1\n0.99,0.01,,-1",
        "p_yes,expert_a,expert_b\n95,yes,no\n99,,YES",
        "p_cancer,expert_a,expert_b\n0.95,1,0\n0.99,,1.0",
        "p_cancer,expert_a,expert_b\n0.95,True,FALSE\n0.99,,true",
        "p_cancer,expert_a,expert_b\n0.95,Yes,No\n0.99,,yes",
        "p_+ve,p_-ve,expert_a,expert_b\n0.95,0.05,'+ve,'-ve\n0.99,0.01,,+ve",
        "p_0,expert_a,expert_b\n0.95,0,1\n0.99,,0",
        "P(a),P (b),Expert (x),expert[y]\n0.95,0.05,a,b\n0.99,0.01,,a",
        "Pr(y = a),prob_b,rater1,Rater 2,rater_id\n0.95,0.05,a,b,7\n0.99,0.01,,a,8",
        "p_a,p_b,prob_right,expert_1,expert_2,reader_x\n0.95,0.05,1,a,b,7\n0.99,0.01,1,,a,8",
    ],
)
def test_messy_tables_read_alike(read, text):
    found = read(text)
    assert found.probabilities[:, 0] == pytest.approx(np.array([[0.95, 0.05], [0.99, 0.01]]))
    assert found.votes.tolist() == [[0, 1], [UNASKED, 0]]


def test_numbered_labels_are_read_only_when_told_how(read):
    text = f"{HEADER}\n0.5,0.5,1,2\n0.5,0.5,1,1"
    with pytest.raises(UserError, match="--numbered-from 1 if it is written 1"):
        read(text)
    assert read(text, numbered_from=1).votes.tolist() == [[0, 1], [0, 0]]


def test_a_second_classifier_may_order_its_classes_otherwise(read):
    found = read("p_a,p_b,p2_B,p2_A,expert_1,expert_2\n0.9,0.1,0.3,0.7,a,b")
    assert found.probabilities.tolist() == [[[0.9, 0.1], [0.7, 0.3]]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            f"{HEADER}\n0.5,0.5,low_grade,hihg grade",
            "line 2: expert_b .* Did you mean 'high grade'",
        ),
        (f"{HEADER}\n0.5,0.2,low_grade,", "line 2: p_low_grade is 0.5, .* makes 0.7"),
        (f"{HEADER}\n1.5,-0.5,low_grade,", "must be 0 or more"),
        (f"{HEADER}\n,,low_grade,", "p_low_grade is empty"),
        (f"{HEADER}\n0.5,half,low_grade,", "line 2: p_high grade 'half' isn't a number"),
        (f"{HEADER}\n0.5,0.5,,", "no labels yet"),
        ("p_0,p_1,expert_a,expert_b\n0.5,0.5,1,2", "--numbered-from"),
        ("p_A+,p_B,expert_a,expert_b\n0.5,0.5,A-,B", "expert_a is 'A-'"),
        ("p_a,p_b,expert_1\n0.5,0.5,a", "only one expert, 'expert_1'"),
        ("a,b,expert_1,expert_2\n0.5,0.5,a,b", "--no-classifier"),
        ("p_a,expert_1,expert_2\n0.5,b,c", "only for 'a', which is none of its labels .'b', 'c'"),
        ("p_a,expert_1,expert_2\n0.5,1,2", "write 1 for 'a' and 0 for the other"),
        ("p_a,expert_1,expert_2\n0.5,1,0\n0.5,1,0\n0.5,0,11", "line 4: expert_2 is '11'"),
        (TYPO, "line 4: expert_1 is 'malignent'. Did you mean 'malignant'"),
        (HEADER + "\n1,0,low_grade,ok" * 30, "\n  expert_b holds only 'ok'. .* --experts.$"),
        (HEADER + "\n1,0,0,1" * 3, "\n  expert_b holds only '1'.$"),
        ("p_a,p_A,expert_1,expert_2\n0.5,0.5,a,a", "both stand for"),
        ("p_a,p_b,p2_a,p2_c,expert_1,expert_2\n1,0,1,0,a,a", "p2_a, p2_c don't match"),
        (",".join(f"expert_{n}" for n in range(21)) + "\n" + "a," * 20 + "b", "the limit is 20"),
    ],
)
def test_bad_tables_are_refused_with_the_place_and_the_remedy(read, text, message):
    with pytest.raises(UserError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"warm_up": 30}, "only 30 items.* lower --warm-up"),
        ({"warm_up": 0}, "1 or more"),
        ({"thresholds": [5]}, "Write 5% as 0.05"),
        ({"thresholds": [float("nan")]}, "from 0 to under 1"),
        ({"repeats": 0}, "from 1 to 100"),
        ({"seed": -1}, "0 or more"),
        ({"numbered_from": 2}, "0 or 1"),
        ({"experts": ["1", "exprt_2"]}, "Did you mean 'expert_2'"),
        ({"experts": ["1", "expert_1"]}, "names 'expert_1' twice"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(UserError, match=message):
        relylab.fit("expert-query", frame(), **options)
