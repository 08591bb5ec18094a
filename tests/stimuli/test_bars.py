"""Bars from a column for each feature, and the way in which they point."""

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest_django.asserts import assertContains, assertNotContains

from config.cli import main
from relylab.errors import UserError
from stimuli.banks import bank_items, bank_names
from stimuli.bar_columns import bar_labels
from stimuli.explanations import explanation_of
from stimuli.explanations.bars import Bar, Bars, read_bars, write_bars
from tests.stimuli.test_reading import read
from tests.stimuli.test_review import send, upload
from tests.support import sitting
from tests.support.sitting import Sitting, block

ASKED = {"question": "Back soon?", "options": ["1=Readmitted", "0=Home"]}
# Signed towards class 1, as SHAP's are.
PATIENTS = [
    "Age (yrs);Systolic BP;label;prediction;SHAP_Age;SHAP_BP;SHAP_base_value",
    "64;179;0;1;0,30;-0,04;0,4",
    "35;110;0;0;-0,40;0,10;0,4",
    "80;160;1;1;0,32;n/a;0,4",
    "41;120;1;0;-0,2;-0,1;0,4",
    "29;105;0;0;-0,5;-0,3;0,4",
]


def bars(item, name="bars"):
    found = explanation_of(item, name)
    return found and (found.towards, dict(found.bars))


def bank_of(table_file, cells, column="explanation_bars", options="yes,no"):
    """`cells` has the AI's answer and the explanation of each item."""
    keys = ",".join("ABC"[: options.count(",") + 1])
    rows = (f"Slow {n}?,{options},A,{said},{cell}" for n, (said, cell) in enumerate(cells))
    return table_file(f"question,{keys},answer,ai_answer,{column}", *rows)


@pytest.mark.parametrize("names", [["shap_*"], ["SHAP_BP", "shap age"]])
def test_columns_of_numbers_make_one_explanation(table_file, names):
    reading = read(table_file(*PATIENTS), **ASKED, bars=names, bars_towards="1")
    assert [bars(item) for item in reading.items[:3]] == [
        ("A", {"Age (yrs)": 0.3, "Systolic BP": -0.04}),
        ("A", {"Age (yrs)": -0.4, "Systolic BP": 0.1}),
        ("A", {"Age (yrs)": 0.32}),
    ]
    assert "SHAP_Age" not in reading.items[0].extra
    assert "Made into bars: SHAP_Age, SHAP_BP." in reading.describe_columns()
    assert reading.notes == []


def test_unless_asked_they_stay_extra_columns_and_draw_a_note(table_file):
    reading = read(table_file(*PATIENTS), **ASKED)
    assert list(reading.items[0].extra.values()) == ["64", "179", "0,30", "-0,04", "0,4"]
    [note] = reading.notes
    assert note.endswith('To show them as bars, use --bars "SHAP_*".')


@pytest.mark.parametrize(
    ("columns", "features", "labels"),
    [
        ("Age SHAP|BMI SHAP", "age|BMI", "Age|BMI"),
        ("Age (SHAP value)|Smoker (SHAP value)", "Age|Smoker?", "Age|Smoker?"),
        ("shapAge|shapShape", "age|shape", "Age|Shape"),
        ("xgb_shap_values_years_in_job", "years_in_job", "Years in job"),
        ("SHAP (age)|SHAP for income", "", "Age|Income"),
        ("Pension contribution SHAP|Age SHAP", "", "Pension contribution|Age"),
        ("w_age|w_bp", "age|Systolic BP|Diastolic BP", "Age|Bp"),
        ("shap_income|shap_log_income", "Log income", "Income|Log income"),
        ("shap_age|lime_age", "age", "Shap age|Lime age"),
    ],
)
def test_a_bar_is_named_after_its_feature(columns, features, labels):
    assert bar_labels(columns.split("|"), features.split("|")) == labels.split("|")


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ({"bars": ["lime_*"]}, r'no column .lime_\*. to make a bar of. Try --bars "SHAP_\*"'),
        ({"mapping": {"explanation_bars": "SHAP_Age"}}, r'use --bars "SHAP_\*" in place of --map'),
        ({"bars": ["shap*"], "bars_towards": "2"}, "options of item .* are Readmitted, Home"),
        ({"bars_towards": "1"}, "No bars were found that need a direction"),
    ],
)
def test_a_wrong_request_names_its_remedy(table_file, how, message):
    with pytest.raises(UserError, match=message):
        read(table_file(*PATIENTS), **ASKED, **how)


def test_a_word_among_the_numbers_is_refused_by_its_line(table_file):
    with pytest.raises(UserError, match="line 7: SHAP_BP 'high' isn't a number"):
        read(table_file(*PATIENTS, "1;1;1;1;0,1;high;0"), **ASKED, bars=["shap_*"])


@settings(max_examples=60, derandomize=True)
@given(
    labels=st.lists(
        st.text("a1 :;,|[{\"'\n：", min_size=1).map(str.strip).filter(bool), min_size=1
    ),
    value=st.floats(allow_nan=False, allow_infinity=False),
    towards=st.sampled_from([None, "B"]),
)
def test_written_bars_read_back_the_same(labels, value, towards):
    written = Bars([Bar(label, value) for label in labels], towards)
    assert read_bars(write_bars(written), {"A": "B", "B": "A"}) == written


def test_a_direction_leaves_alone_what_has_its_own(table_file):
    columns = "explanation_bars,explanation_bars_lime,explanation_bars_A"
    path = bank_of(table_file, [("A", '"{""x"": 1}",towards: yes | x: 2,x: 3')], columns)
    [item] = read(path, bars_towards="No").items
    assert [bars(item, name) for name in ["bars", "bars_lime", "bars_A"]] == [
        ("B", {"x": 1}),
        ("A", {"x": 2}),
        (None, {"x": 3}),
    ]
    assert read(path, bars_towards="ai_answer").items == read(path).items


@pytest.mark.parametrize(
    ("answers", "signs", "stated", "remedy"),
    [
        ("AABB", "++--", None, "yes"),
        ("AABB", "--++", None, "no"),
        ("AABBBBB", "++---+-", None, "yes"),
        ("BBB", "---", None, "yes"),
        ("AABB", "++++", None, None),
        ("AABBBB", "+++-++", None, None),
        ("AABB", "+-+-", None, None),
        ("AB", "+-", None, None),
        ("AABB", "++--", "yes", None),
        ("AABB", "++--", "ai_answer", None),
        ("AABB", "++--", "no", "yes"),
        ("AABB", "++++", "yes", "ai_answer"),
    ],
)
def test_signs_that_fit_another_direction_draw_a_note(table_file, answers, signs, stated, remedy):
    cells = [(said, f"x: {sign}3 | y: 1") for said, sign in zip(answers, signs, strict=True)]
    notes = read(bank_of(table_file, cells), bars_towards=stated).notes
    advised = [note.partition("If so, use --bars-towards ")[2] for note in notes]
    assert advised == ([f'"{remedy}".'] if remedy else [])


def test_the_slip_is_found_among_three_options_and_for_a_further_adviser(table_file):
    cells = [("A", f"{said},x: {1 if said == 'C' else -1}") for said in "ABCC"]
    path = bank_of(table_file, cells, "vet_ai_answer,vet_explanation_bars", "cat,dog,fox")
    [note] = read(path).notes
    assert "'vet_explanation_bars' seem to point towards “fox”" in note
    assert (
        "on 4 of 4 items. As they are read now, participants would see them backwards on 2" in note
    )


@pytest.mark.parametrize(("start", "notes"), [("", 1), ("yes: ", 0)])
def test_the_same_slip_in_the_weights_of_highlights_draws_a_note(table_file, start, notes):
    cells = [(said, f"{start}Slow ({0.4 if said == 'A' else -0.4})") for said in "ABAB"]
    found = read(bank_of(table_file, cells, "explanation_highlights")).notes
    assert ["as in “yes: slow" in note for note in found] == [True] * notes


def test_a_participant_gets_the_direction_and_the_profiles_labels(table_file, monkeypatch):
    items = read(table_file(*PATIENTS), **ASKED, bars=["shap_*"], bars_towards="Readmitted").items
    monkeypatch.setitem(sitting.BANKS, "starter", items[1:2])
    profile = [{"column": "Age (yrs)", "label": "Age"}]
    step = block(trials=1, explain="bars", profile=profile, show_confidence="none")
    person = Sitting(step, advisers={"ai": {"kind": "recorded"}})
    [part] = person.screen["explanations"][0]["parts"]
    assert (person.screen["advice"]["answer"], part["towards"], part["otherwise"]) == (
        "B",
        "A",
        "B",
    )
    assert [(bar["label"], bar["share"]) for bar in part["bars"]] == [
        ("Age", -1),
        ("Systolic BP", 0.25),
    ]


@pytest.mark.django_db
def test_the_command_names_the_flag_that_mends_the_direction(table_file):
    command = ["bank", "import", str(table_file(*PATIENTS)), "--name", "quiz", "--question", "Q?"]
    command += ["--option", "1=Readmitted", "--option", "0=Home", "--bars", "shap_*"]
    assert 'use --bars-towards "Readmitted"' in CliRunner().invoke(main, command).stderr
    assert CliRunner().invoke(main, [*command, "--bars-towards", "Readmitted"]).stderr == ""
    assert bars(bank_items("quiz")[2]) == ("A", {"Age (yrs)": 0.32})


@pytest.mark.django_db
def test_the_admin_proposes_the_columns_and_then_their_direction(admin_client):
    asked = {"question": "Back soon?", "options": "1 = Readmitted\n0 = Home"}
    page = send(upload(admin_client, "\n".join(PATIENTS).encode()), **asked)
    assertContains(page, "Show these 2 columns as bars")
    assertNotContains(page, "--bars")

    page = send(page, make_bars="", **asked)
    assertNotContains(page, "columns as bars")
    assertContains(page, 'value="A. Readmitted" class="proposal">Point them towards “Readmitted”')
    assert [(c.advice, c.right) for c in page.context["review"].charts()] == [
        ("Readmitted", "Towards “Readmitted”"),
        ("Home", "Towards “Home”"),
    ]

    asked["bars_towards"] = "A. Readmitted"
    assertContains(send(page, confirm="", **asked), "Not imported yet")
    page = send(page, **asked | {"bars_towards": "", "point_bars": "A. Readmitted"})
    assertNotContains(page, "backwards")
    home = page.context["review"].charts()[1]
    assert (home.left, home.right) == ("Towards “Home”", "Towards “Readmitted”")
    assert [(bar.start, bar.length) for bar in home.bars] == [(0, 50), (50, 12)]

    broken = send(page, {"label": ""}, **asked)
    assertContains(broken, '<input type="hidden" name="bars_towards" value="A. Readmitted">')
    reordered = send(page, confirm="", **asked | {"options": "0 = Home\n1 = Readmitted"})
    assertContains(reordered, "The options have changed")
    assert bank_names() == []

    send(page, confirm="", **asked)
    assert bars(bank_items("quiz")[1]) == ("A", {"Age (yrs)": -0.4, "Systolic BP": 0.1})


@pytest.mark.django_db
def test_any_columns_of_numbers_can_share_the_role_but_not_columns_of_text(admin_client):
    page = upload(admin_client, b"question,A,B,answer,w_age,w_pay,x,y\nQ?,y,n,A,1,-2,a: 1,b: 2\n")
    texts = send(page, dict.fromkeys("xy", "explanation_bars"))
    assertContains(texts, "“x” has this role too")
    send(send(page, dict.fromkeys(["w_age", "w_pay"], "explanation_bars")), confirm="")
    assert bars(bank_items("quiz")[0]) == (None, {"Age": 1, "Pay": -2})
