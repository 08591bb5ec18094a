"""A question and options set once, and further advisers' columns."""

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest_django.asserts import assertContains, assertNotContains

from relylab.errors import UserError
from stimuli.advised import advised_by
from stimuli.advisers import advisers_in
from stimuli.answers import AnswerStyle
from stimuli.banks import bank_items, import_bank
from stimuli.recorded import advice_records
from tests.stimuli.test_reading import read
from tests.stimuli.test_review import send, upload

ASKED = {"question": "Repaid?", "options": ["1=Repaid", "0=Defaulted"]}
LOANS = b"age,label,prediction,confidence\n41,1,1,91%\n23,0,1,62%\n35,0,0,70%\n"


def test_a_classifiers_results_import_with_a_question_and_options(table_file):
    path = table_file("age,Label,y_pred,Confidence", "41,1,1.0,91", "23,0,repaid,62", "30,0,NA,")
    items = read(path, **ASKED).items
    assert {(item.question, *item.options.items()) for item in items} == {
        ("Repaid?", ("A", "Repaid"), ("B", "Defaulted"))
    }
    assert [(i.answer, i.ai_answer, i.ai_confidence, i.extra) for i in items] == [
        ("A", "A", 0.91, {"age": "41"}),
        ("B", "A", 0.62, {"age": "23"}),
        ("B", None, None, {"age": "30"}),
    ]


@pytest.mark.parametrize(
    ("options", "cells", "texts", "keys"),
    [
        (["Repaid", "Defaulted"], ["defaulted", "REPAID"], ["Repaid", "Defaulted"], "BA"),
        (["<=50K", ">50K"], [">50K", "<=50K"], ["<=50K", ">50K"], "BA"),
        (["<=50K = Low", ">50K=High"], [">50K", "<=50K"], ["Low", "High"], "BA"),
        (["x=1", "x=2"], ["x=2", "x=1"], ["x=1", "x=2"], "BA"),
        (["1=Yes", "true=Yes", "-1=No"], ["TRUE", "-1.0", "1"], ["Yes", "No"], "ABA"),
        (["1", "0"], ["0", "1.0"], ["1", "0"], "BA"),
        (["1=2", "2=1"], ["1", "2"], ["2", "1"], "AB"),
        (["B", "A"], ["A", "B"], ["B", "A"], "BA"),
        (["B=Benign", "M=Malignant"], ["B", "M"], ["Benign", "Malignant"], "AB"),
    ],
)
def test_an_option_is_a_text_or_a_code_with_its_text(table_file, options, cells, texts, keys):
    path = table_file("n,answer", *(f"{n},{cell}" for n, cell in enumerate(cells)))
    items = read(path, question="Which?", options=options).items
    assert list(items[0].options.values()) == texts
    assert "".join(item.answer for item in items) == keys


def test_what_0_and_1_mean_is_never_guessed(table_file):
    path, how = table_file("age,label", "41,1", "23,0"), ASKED | {"options": ["No", "Yes"]}
    with pytest.raises(UserError, match=r'holds numbers \(0, 1\).*--option "1=No"'):
        read(path, **how)
    items = read(path, **how, answers_as=AnswerStyle.FROM_0).items
    assert [item.options[item.answer] for item in items] == ["Yes", "No"]


@pytest.mark.parametrize(
    ("lines", "how", "message"),
    [
        (["age,label", "41,1"], {}, "with --question, and give each of their options"),
        (["age,label", "41,1", "23,2"], ASKED, "line 3: the answer '2' is none.*2=Repaid"),
        (["prompt,label", "Why?,1"], ASKED, "a column for the question, 'prompt'.*question="),
        (["A,B,label", "x,y,1"], ASKED, "a column for the options, 'A'.*--map A="),
        (["age,label,target", "41,1,1"], ASKED, "no column for the answer"),
        (["age,label", "41,1"], ASKED | {"options": ["1=Yes"]}, "from 2 to 26 different"),
        (["age,label", "41,1"], ASKED | {"options": ["1=Yes", "1=No"]}, "both 'Yes' and 'No'"),
    ],
)
def test_a_table_of_cases_that_cannot_be_read_gets_the_remedy(table_file, lines, how, message):
    with pytest.raises(UserError, match=message):
        read(table_file(*lines), **how)


def test_a_column_of_any_name_can_be_an_explanation(table_file):
    how = ASKED | {"mapping": {"explanation_bars": "SHAP"}}
    [item] = read(table_file("age,label,prediction,SHAP", "41,1,1,age: 0.4"), **how).items
    assert item.extra == {"age": "41", "explanation_bars": "age: 0.4"}
    with pytest.raises(UserError, match="line 2: in the column 'explanation_bars'"):
        read(table_file("age,label,prediction,SHAP", "41,1,1,age: much"), **how)
    with pytest.raises(UserError, match="is the explanation_bars already"):
        read(table_file("label,Explanation bars,SHAP", "1,a: 1,a: 2"), **how)


def test_the_probability_of_one_class_is_not_silently_taken_for_confidence(table_file):
    path = table_file("age,label,prediction,confidence", "41,1,1,0.9", "23,0,0,0.1")
    [note] = read(path, **ASKED).notes
    assert note.startswith("items.csv, line 3: the AI's confidence is under 50%")


@settings(max_examples=10)
@given(order=st.permutations(["41,x,1", "41,y,1", "14,x,0", "14,x,1", ",41,0"]))
def test_cases_keep_their_ids_in_any_order_and_under_new_advice(tmp_path_factory, order):
    def ids(header, rows, **how):
        path = tmp_path_factory.mktemp("cases") / "items.csv"
        path.write_text("\n".join([header, *rows]))
        items = read(path, **how).items
        return {(item.extra["age"], item.extra["job"], item.answer): item.id for item in items}

    first = ids("age,job,label", sorted(order), **ASKED)
    turned = [",".join(["1", "Why not.", *reversed(row.split(","))]) for row in order]
    reworded = {"question": "Well?", "options": ["1=Yes", "0=No"]}
    assert ids("expert_answer,explanation_long,label,job,age", turned, **reworded) == first
    assert len({code for code in first.values() if code.count("-") == 1}) == 4


def test_a_file_that_needs_neither_setting_is_read_as_it_always_was(table_file):
    header = "question,A,B,answer,age,prediction,confidence,expert_ai_answer"
    items = read(table_file(header, "Repaid?,y,n,A,41,y,90,n", "Repaid?,y,n,B,23,n,80,?")).items
    assert [item.id for item in items] == ["q-65ea6a2f98", "q-65ea6a2f98-2"]
    assert (items[0].ai_answer, items[0].ai_confidence) == (None, None)
    assert list(items[0].extra.values()) == ["41", "y", "90", "n"]


def test_a_workbooks_formats_are_kept_beside_its_numbers(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["price", "share", "code", "plain", "label", "expert_ai_answer"])
    book.active.append([5500, 0.3512, 7, 2.5, 900, 1200])
    for cell, shown in {"A2": '"$"#,##0', "B2": "0%", "C2": "000", "F2": '"$"#,##0'}.items():
        book.active[cell].number_format = shown
    book.save(tmp_path / "items.xlsx")
    [item] = read(tmp_path / "items.xlsx", question="How much?").items
    assert list(item.extra.values()) == ["5500", "35.12%", "007", "2.5", "1200"]
    assert item.read_as == {"price": "$5,500", "share": "35%"}
    assert advised_by("expert", item).ai_answer == "1200"


@pytest.mark.parametrize(
    ("columns", "found"),
    [
        ("vet_ai_answer", {"vet": ["ai_answer"]}),
        ("Expert answer|Expert explanation", {"expert": ["ai_answer", "explanation"]}),
        ("Vet: prediction|Vet: confidence", {"vet": ["ai_answer", "ai_confidence"]}),
        ("AI answer (2)|AI confidence (2)", {"2": ["ai_answer", "ai_confidence"]}),
        ("gpt4_answer|gpt4_low|gpt4_ai_high", {"gpt4": ["ai_answer", "ai_low", "ai_high"]}),
        (
            "model_answer|model_b_answer|model_b_p_A",
            {"model": ["ai_answer"], "model_b": ["ai_answer", "p_a"]},
        ),
        ("student_answer|wrong_answer|ai_answer_text|self_confidence|expert_explanation", {}),
    ],
)
def test_which_columns_make_an_adviser(columns, found):
    assert {name: list(own) for name, own in advisers_in(columns.split("|")).items()} == found


def test_a_further_adviser_is_read_as_tolerantly_as_the_main_one(table_file):
    header = "question,A,B,C,answer,expert_ai_answer,expert_ai_confidence,human_answer"
    rows = ["One?,O,A,B,A,A,85,0", "Two?,red,green,blue,A,BLUE,1,2", "Three?,x,y,z,A,NA,7.5%,1"]
    items = read(table_file(header, *rows)).items
    advice = [advised_by("Expert", item) for item in items]
    assert [(each.ai_answer, each.ai_confidence) for each in advice] == [
        ("B", 0.85),
        ("C", 0.01),
        (None, 0.075),
    ]
    assert [advised_by("human", item).ai_answer for item in items] == ["A", "C", "B"]


def test_a_further_advisers_bad_cells_are_named_by_row_and_never_used(table_file):
    header = "age,label,expert_answer,expert_confidence"
    reading = read(table_file(header, "41,1,0,0.9", "23,0,maybe,0.8", "30,0,1,high"), **ASKED)
    headline, answer, confidence = reading.notes[0].splitlines()
    assert "the adviser 'expert'" in headline
    assert answer.startswith("  line 3: the expert_answer 'maybe' is none of the options")
    assert confidence.startswith("  line 4: expert_confidence 'high' isn't a number")
    good, *bad = reading.items
    assert advised_by("expert", good).ai_answer == "B"
    for item in bad:
        with pytest.raises(UserError, match=f"in item '{item.id}', the expert_"):
            advised_by("expert", item)


@pytest.mark.django_db
def test_the_banks_page_scores_each_adviser(admin_client, table_file):
    header = "age,label,prediction,expert_answer,expert_confidence"
    path = table_file(header, "1,1,1,1,90", "2,0,1,0,80", "3,0,1,1,60", "4,0,1,?,60")
    bank = import_bank(path, name="loans", **ASKED).bank
    scores = [(each.adviser, each.right, each.advised, each.auroc) for each in advice_records(bank)]
    assert scores == [("", 1, 4, None), ("expert", 2, 3, 1)]
    page = admin_client.get(f"/admin/stimuli/bank/{bank.pk}/change/")
    assertContains(page, "The recorded advice of “expert”")


def as_it_stands(page):
    return dict(page.context["review"].common.data)


@pytest.mark.django_db
def test_the_page_proposes_the_options_and_its_errors_lead_to_them(admin_client):
    page = upload(admin_client, LOANS)
    assertContains(page, "write one “Question for every item”")
    assertContains(page, "would choose between the numbers 0, 1")

    page = send(page, **as_it_stands(page) | {"question": "Repaid?", "options": "Yes\r\nNo"})
    assertContains(page, "as in “1 = Yes” under “Options for every item”")
    mended = as_it_stands(page) | {"options": "1 = Yes\r\n0 = No"}
    page = send(page, **mended, confirm="")
    assertContains(page, "Not imported yet")
    send(page, **mended, confirm="")
    assert [(i.options[i.answer], i.ai_answer) for i in bank_items("quiz")] == [
        ("Yes", "A"),
        ("No", "A"),
        ("No", "B"),
    ]


@pytest.mark.django_db
def test_a_proposal_follows_the_answers_column_until_it_is_changed(admin_client):
    page = upload(admin_client, b"label,rooms\na,2\nb,3\na,3\n")
    assert as_it_stands(page)["options"] == "a\nb"
    page = send(page, {"label": "", "rooms": "answer"}, **as_it_stands(page))
    assert as_it_stands(page)["options"] == "2\n3"
    page = send(page, **as_it_stands(page) | {"options": "", "question": "How many rooms?"})
    send(page, **as_it_stands(page), confirm="")
    assert [(item.answer, item.options) for item in bank_items("quiz")[:1]] == [("2", {})]


@pytest.mark.django_db
def test_open_questions_get_options_only_on_request(admin_client):
    page = upload(admin_client, b"question,answer\nLovely.,fake\nDamp.,real\nWow!,fake\n")
    assert page.context["review"].reading.items[0].options == {}
    page = send(page, **as_it_stands(page), propose="")
    assertNotContains(page, 'name="propose"')
    send(page, **as_it_stands(page), confirm="")
    assert bank_items("quiz")[1].options == {"A": "fake", "B": "real"}
