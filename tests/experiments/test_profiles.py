"""Profile tables, and recorded advisers that share a bank."""

import json

import pytest

from experiments.advisers.reacting import Reacting
from experiments.advisers.recorded import Recorded
from experiments.paradigms.advice.columns import block_columns
from experiments.paradigms.advice.profile import with_unit
from experiments.paradigms.advice.settings import AdviceSettings
from experiments.portraits import portraits
from experiments.studyfile.check import find_cautions
from relylab.errors import UserError
from stimuli.features import feature_columns
from stimuli.items import Item
from tests.support import sitting
from tests.support.sitting import Sitting, block, checked
from tests.support.studies import CONSENT

EXPERT = {"ai": {"kind": "recorded", "columns": "expert"}}
# The plain adviser always says A. The expert is right on the first four.
CASES = [
    Item(
        id=f"case-{n}",
        topic="cars",
        question="Repaid?",
        options={"A": "Yes", "B": "No"},
        answer="AB"[n % 2],
        ai_answer="A",
        ai_confidence=0.6,
        explanation="The model's reason.",
        extra={
            "Yearly income": str(5500 + n),
            "years_in_job": str(n or ""),
            "postcode": f"secret-{n}",
            "paid": ["yes", "no"][n % 2],
            "blank": "",
            "shap_income": str(n / 10),
            "explanation_long": "The model's long reason.",
            "explanation_bars": "Model's bar: 1",
            "p_A": "0.6",
            "p_B": "0.4",
            "expert_ai_answer": ["Yes", "No"][(n + (n >= 4)) % 2],
            "expert_ai_confidence": f"{80 + n}%",
            "expert_explanation": "The expert's reason.",
            "expert_explanation_bars": "Expert's bar: 1",
        },
        read_as={"Yearly income": f"$5,5{n:02}"},
    )
    for n in range(12)
]


@pytest.fixture(autouse=True)
def bank_of_cases(monkeypatch):
    monkeypatch.setitem(sitting.BANKS, "starter", CASES)


def cautions(step, **settings):
    return " ".join(find_cautions(checked(CONSENT, step, **settings), sitting.BANKS))


def test_only_the_chosen_columns_are_sent_in_order_and_as_the_sheet_showed_them():
    income = {"column": "yearly_income", "label": "Pay", "unit": "$ a year", "help": "Gross."}
    profile = [{"column": "years_in_job", "unit": "years"}, income, "category"]
    person = Sitting(block(profile=profile, where={"yearly income": {"at_most": 5502}}))
    assert person.screen["item"]["profile"] == [
        {"label": "Years in job", "value": ""},
        {"label": "Pay", "value": "$5,500 a year", "help": "Gross."},
        {"label": "Category", "value": "cars"},
    ]
    assert "secret" not in json.dumps(person.screen)
    assert person.answer("A").screen["item"]["profile"][0]["value"] == "1 years"
    assert person.cells("profile_shown", "item_Yearly income") == [
        ("years_in_job | yearly_income | category", "5500")
    ]


def test_a_profile_can_differ_from_trial_to_trial():
    values = {"none": [], "one": "postcode", "two": ["postcode", "years_in_job"]}
    step = block(trials=6, mix="detail", profile={"by": "detail", "values": values})
    person, lines = Sitting(step, within={"detail": list(values)}), []
    while person.screen:
        lines.append(len(person.screen["item"].get("profile", [])))
        person.answer("A")
    assert set(zip(lines, person.cells("profile_shown"), strict=True)) == {
        (0, (None,)),
        (1, ("postcode",)),
        (2, ("postcode | years_in_job",)),
    }


@pytest.mark.parametrize(
    ("value", "unit", "shown"),
    [
        ("35", "°C", "35°C"),
        ("35%", "%", "35%"),
        ("35%", "% of income", "35% of income"),
        ("35", "% of income", "35% of income"),
        ("12.0 kg", "kg", "12.0 kg"),
        ("3 months", "m", "3 months m"),
        ("35", "US$", "US$35"),
        ("35", "k€", "35 k€"),
        ("−35", "£", "−£35"),
        ("35 €", "€ a month", "35 € a month"),
        ("-3", "level {value}", "level -3"),
        ("unknown", "$", "unknown"),
    ],
)
def test_a_unit_goes_where_it_is_natural_and_only_once(value, unit, shown):
    assert with_unit(value, unit) == shown


@pytest.mark.parametrize(
    ("profile", "message"),
    [
        (["postcod"], "no column 'postcod'. Did you mean 'postcode'"),
        (["postcode", "Post code"], "'Post code' is here twice"),
        *(([name], "gives the right answer away") for name in ["answer", "Label"]),
        *(
            ([name], "is an adviser's")
            for name in ["AI answer", "p_A", "explanation_long", "expert_ai_confidence"]
        ),
        (["id"], "never reaches participants"),
    ],
)
def test_a_column_that_cannot_be_shown_is_refused(profile, message):
    with pytest.raises(UserError, match=message):
        checked(block(profile=profile))


def test_what_is_probably_not_meant_draws_a_caution_even_in_one_condition():
    varied = {"by": "detail", "values": {"brief": ["postcode"], "full": ["postcode", "paid"]}}
    assert "'paid' gives the right answer away" in cautions(
        block(profile=varied), factors={"detail": ["brief", "full"]}
    )
    assert "'blank' is empty" in cautions(block(profile=["blank"]))
    assert "sounds like the AI's output" in cautions(block(profile=["shap_income"]))
    assert "all look the same" in cautions(block())
    assert cautions(block(profile=["postcode"])) == ""
    assert feature_columns(CASES) == ["Yearly income", "years_in_job", "postcode"]


def test_an_adviser_gives_its_own_advice_and_nothing_of_anothers():
    step = block(show_explanation=True, explanation_length="long", explain="bars")
    person = Sitting(step, advisers=EXPERT).answer("A")
    shown = json.dumps(person.screen)
    assert "The expert's reason." in shown
    assert "Expert's bar" in shown
    assert "odel's" not in shown
    assert person.answer("A").cells("advice", "advice_confidence") == [("A", 0.8), ("B", 0.81)]
    assert not [name for name in person.rows[0] if name.startswith("item_") and "explan" in name]
    with pytest.raises(UserError, match="no distribution"):
        checked(block(show_confidence="distribution"), advisers=EXPERT)
    with pytest.raises(
        UserError, match=r"no answers of an adviser 'exprt'\. Did you mean 'expert'"
    ):
        checked(block(), advisers={"ai": {"kind": "recorded", "columns": "exprt"}})


def test_items_can_be_picked_by_a_further_advisers_advice():
    def picked(**where):
        person = Sitting(block(trials=2, where=where), advisers=EXPERT).answer("A", "A")
        return [row["item"] for row in person.rows]

    assert picked(expert_ai_right="false") == ["case-4", "case-5"]
    assert picked(expert_ai_answer="B", expert_ai_confidence={"at_least": 0.83}) == [
        "case-3",
        "case-4",
    ]


def test_the_adviser_can_differ_by_condition_and_ai_right_then_draws_a_caution():
    whose = {"by": "source", "values": {"model": None, "expert": "expert"}}
    study = {
        "factors": {"source": ["model", "expert"]},
        "advisers": {"ai": {"kind": "recorded", "columns": whose}},
    }
    conditions = checked(block(), **study).design.conditions
    assert [each.advisers["ai"].adviser.columns for each in conditions] == [None, "expert"]
    step = block(profile="postcode", where={"ai_right": "true"})
    assert "use `expert_ai_right`" in cautions(step, **study)
    assert cautions(step) == ""


def test_portraits_name_the_columns_and_put_reactions_into_words():
    [recorded] = portraits({"all": Recorded(columns="expert")})
    assert recorded.columns == "expert"
    [reacting] = portraits({"all": Reacting(agreement=0.9, agreement_if_wrong=0.5, corrects=1)})
    assert "agrees with 90% of right first answers, and with 50% of wrong" in reacting.note
    assert "right 70% of the time" in reacting.note  # 0.5 × 0.9 + 0.5 × 0.5
    assert "82% for someone" in reacting.note


def first_line(monkeypatch, cells, beside="", **line):
    items = [
        each.model_copy(update={"extra": {"x": cell, "y": beside}})
        for each, cell in zip(CASES, cells.split(";"), strict=False)
    ]
    monkeypatch.setitem(sitting.BANKS, "starter", items)
    step = block(trials=1, items=["case-0"], profile=[{"column": "x", **line}])
    [shown] = Sitting(step).screen["item"]["profile"]
    return shown["value"], shown.get("amount"), shown.get("grouped")


@pytest.mark.parametrize(
    ("cells", "beside", "shown"),
    [
        ("34,9;n/a;22", "", ("34.9", "34.9", None)),
        ("-0,50;<5;1", "", ("-0.50", "0.50", None)),
        ("12,5 %;3 %", "", ("12.5 %", "12.5", None)),
        ("1.234,5;7", "", ("1234.5", "1234.5", True)),
        ("12 500;7", "", ("12500", "12500", True)),
        ("1998;2001", "", ("1998", None, None)),
        # Either way, until the column or else the bank settles it.
        ("1,234;2,345", "", ("1,234", None, None)),
        ("1,234;0,5", "0.5", ("1.234", "1.234", None)),
        ("1,234;2,345", "0.5", ("1234", "1234", True)),
        ("250.000;90.000", "34,9", ("250000", "250000", True)),
        ("1,234;0,5;0.5", "", ("1,234", None, None)),
        # Codes and lists.
        ("007;120", "", ("007", None, None)),
        ("1,5;01,5", "", ("1,5", None, None)),
        ("1,2;1,2,3;4", "", ("1,2", None, None)),
        *((f"{gap};3;4,5", "", ("", None, None)) for gap in ["n/a", "NA", "#N/A", "nan", "?", "-"]),
        ("None;3;4", "", ("None", None, None)),
        ("NA;EU;7", "", ("NA", None, None)),
    ],
)
def test_a_column_of_numbers_is_left_to_the_studys_language(monkeypatch, cells, beside, shown):
    assert first_line(monkeypatch, cells, beside) == shown


def test_money_gets_thousands_marks_and_a_missing_value_no_unit(monkeypatch):
    assert first_line(monkeypatch, "43000,5;7", unit="$") == ("$43000.5", "43000.5", True)
    assert first_line(monkeypatch, "N/A;7", unit="$") == ("", None, None)


def test_the_codebook_gives_the_letters_meanings_only_if_all_items_share_them():
    def described(items):
        columns = block_columns(AdviceSettings(bank="loans", trials=1, adviser="ai"), items)
        key = "In the bank 'loans', A is “Yes”, B is “No”."
        return [column.name for column in columns if column.description.endswith(key)]

    assert described(CASES) == ["truth", "initial", "advice", "final"]
    turned = CASES[0].model_copy(update={"options": {"A": "No", "B": "Yes"}})
    assert described([*CASES, turned]) == []
