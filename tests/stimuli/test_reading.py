import csv
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from relylab.errors import UserError
from stimuli.answers import AnswerStyle
from stimuli.items import Item
from stimuli.reading import read_bank

COLOURS = {"A": "red", "B": "green", "C": "blue"}


def read(path, **how):
    with read_bank(path, **how) as reading:
        return reading


def answers(path, **how):
    return "".join(item.answer for item in read(path, **how).items)


def test_every_role_is_read_and_other_columns_are_kept(table_file):
    path = table_file(
        "ID;Subject;Question;Option A;Option B;Answer key;AI Answer;AI confidence;Explanation;n",
        "007;maths;Half of 1?;None;1/2;b;None;0,85;It vanishes.;03",
    )
    assert read(path).items == [
        Item(
            id="007",
            topic="maths",
            question="Half of 1?",
            options={"A": "None", "B": "1/2"},
            answer="B",
            ai_answer="A",
            ai_confidence=0.85,
            explanation="It vanishes.",
            extra={"n": "03"},
        )
    ]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("c,b,a", "blue,green,red"),
        ("A,B,C,D", "red,green,blue,"),
        ("choice 1,choice 2,choice 3", "red,green,blue"),
        ("option_0,option_1,option_2", "red,green,blue"),
        ("choices", "\"['red', 'green', 'blue']\""),
        ("choices", "['red' 'green' 'blue']"),
        ("options", '"[""red"", ""green"", ""blue""]"'),
        ("options", "\"{'b': 'green', 'a': 'red', 'c': 'blue'}\""),
        ("options", "red | green | blue"),
    ],
)
def test_options_in_any_common_layout(table_file, header, cells):
    [item] = read(table_file(f"question,answer,{header}", f"Grass?,B,{cells}")).items
    assert list(item.options.items()) == list(COLOURS.items())


def test_options_can_be_mapped(table_file):
    path = table_file("text,left,right,key", "Grass?,red,green,B")
    mapping = {"question": "text", "a": "left", "B": "right", "answer": "key"}
    assert read(path, mapping=mapping).items[0].options == {"A": "red", "B": "green"}


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["b", "(C)", "a.", "Option B", "C) blue"], "BCABC"),
        (["green", "BLUE", "a"], "BCA"),
        (["0", "2", "1.0"], "ACB"),
        (["1", "3"], "AC"),
    ],
)
def test_an_answer_is_a_letter_a_text_or_a_number(table_file, cells, expected):
    path = table_file("question,A,B,C,answer", *(f"Which?,red,green,blue,{c}" for c in cells))
    assert answers(path) == expected


def test_the_column_decides_whether_a_cell_is_a_letter_or_a_text(table_file):
    header, blood = "question,A,B,C,answer", "Blood group?,O,A,B,A"
    assert answers(table_file(header, blood, "Grass?,red,green,blue,B")) == "AB"
    assert answers(table_file(header, blood, "Grass?,red,green,blue,green")) == "BB"


@pytest.mark.parametrize(
    ("options", "style", "expected"),
    [("x,y,z", "from-0", "BC"), ("x,y,z", "from-1", "AB"), ("3,2,1", "text", "CB")],
)
def test_unclear_numbers_need_the_flag_that_the_message_names(table_file, options, style, expected):
    path = table_file("question,A,B,C,answer", f"One?,{options},1", f"Two?,{options},2")
    with pytest.raises(UserError, match=f"--answers-as {style}"):
        read(path)
    assert answers(path, answers_as=AnswerStyle(style)) == expected


def test_a_zero_among_the_ais_answers_settles_the_numbering(table_file):
    reading = read(table_file("question,A,B,C,answer,ai_answer", "Grass?,red,green,blue,1,0"))
    assert (reading.items[0].answer, reading.items[0].ai_answer) == ("B", "A")
    assert reading.notes == [
        "items.csv: answers are read as numbers that count the options from 0."
    ]


def test_a_rating_scale_needs_the_flag_that_the_message_names(table_file):
    path = table_file("question,answer,ai_answer,ai_confidence", "One?,1,1,4", "Two?,2,2,7")
    with pytest.raises(UserError, match="--confidence-scale 1-7"):
        read(path)
    assert [item.ai_confidence for item in read(path, confidence_scale=(1, 7)).items] == [0.5, 1]


def test_open_questions_keep_their_answers(table_file):
    [item] = read(table_file("question;answer;ai_answer", "Metres?;3,5;007")).items
    assert (item.options, item.answer, item.ai_answer) == ({}, "3.5", "007")


def test_made_up_ids_survive_reordering_and_stay_distinct(table_file):
    one, two = (item.id for item in read(table_file("question,answer", "One?,1", "Two?,2")).items)
    again = read(table_file("question,answer", "Two?,2", "One?,1", "One?,1")).items
    assert [item.id for item in again] == [two, one, f"{one}-2"]


def test_every_bad_row_is_listed_with_its_place_and_cause(table_file):
    path = table_file(
        "id,question,A,B,C,answer,ai_confidence",
        "1,Fine?,x,y,z,A,0.5",
        "1,Twice?,x,y,z,A,0.5",
        "3,,x,y,z,A,0.5",
        "4,No answer?,x,y,z,,0.5",
        "5,No such option?,x,y,z,E,0.5",
        "6,A gap?,x,,z,A,0.5",
        "7,Which x?,x,x,z,x,0.5",
        "8,Sure?,x,y,z,A,very",
    )
    with pytest.raises(UserError, match=r"Nothing was imported from items\.csv") as refusal:
        read(path)
    assert [problem.split(". ")[0] for problem in refusal.value.problems] == [
        "line 3: the id '1' is already used in line 2",
        "line 4: the question is empty",
        "line 5: the answer is empty",
        "line 6: the answer 'E' is none of the options",
        "line 7: option B is empty, but a later one isn't",
        "line 8: the answer 'x' fits options A and B",
        "line 9: ai_confidence 'very' isn't a number.",
    ]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["question,hue", "Grass?,green"], "Its columns are: question, hue.*--map answer=COLUMN"),
        (["question,AI correct,Correct", "Grass?,1,green"], '--map "answer=Correct"'),
        (["question,left,right,answer", "Grass?,red,green,B"], "no options were found"),
        (["question,options,answer", "Grass?,[red,A"], "line 2: the list of options"),
        (["question,options,A,answer", "Grass?,x|y,z,A"], "options both in"),
    ],
)
def test_a_table_that_is_no_bank_gets_the_remedy(table_file, lines, message):
    with pytest.raises(UserError, match=message):
        read(table_file(*lines))


def test_the_error_comes_before_the_guesses_that_may_explain_it(table_file):
    with pytest.raises(UserError) as refusal:
        read(table_file("My quiz", "question,A,B,answer", "Grass?,red,green,E"))
    headline, problem, note = str(refusal.value).splitlines()
    assert headline.startswith("Nothing was imported")
    assert problem.startswith("  line 3: the answer 'E'")
    assert note == (
        "Note: items.csv: the column names seem to be in line 2, so reading starts there and "
        "skips line 1. If that is wrong, use --header-row."
    )


@pytest.mark.parametrize(
    ("columns", "remedy"),
    [
        ("AI says,ai_confidence", '--map "ai_answer=AI says"'),
        ("AI says,level", '--map "ai_answer=AI says"'),
        ("hint,ai_confidence", "--map ai_answer=COLUMN"),
    ],
)
def test_an_unrecognised_column_of_advice_draws_one_note(table_file, columns, remedy):
    [note] = read(table_file(f"question,A,B,answer,{columns}", "One?,x,y,A,B,0.7")).notes
    assert note.startswith("items.csv: no column with the AI's answer was found.")
    assert remedy in note


def test_options_read_as_a_workbook_shows_them_or_draw_a_note(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append(["question", "A", "B", "answer", "ai_answer", "ai_confidence"])
    sheet.append(["Price?", 5.5, 6, 5.5, 6, 0.856])
    sheet.append(["Share?", 0.5, 0.25, 0.25, 0.5, 0.5])
    formats = {"B2": '"$"0.00', "C2": "0.0", "D2": '"$"0.00', "F2": "0.0", "B3": "# ?/?"}
    for cell, number_format in formats.items():
        sheet[cell].number_format = number_format
    book.save(tmp_path / "items.xlsx")

    reading = read(tmp_path / "items.xlsx")
    price, share = reading.items
    assert price.options == {"A": "$5.50", "B": "6.0"}
    assert (price.answer, price.ai_answer, price.ai_confidence) == ("A", "B", 0.856)
    assert share.options == {"A": "0.5", "B": "0.25"}
    [note] = reading.notes
    assert note.startswith("items.xlsx, row 3: a question or option is read as a plain number")


def test_likely_slips_draw_warnings(table_file):
    path = table_file(
        "question,A,B,answer,ai_answer", "One?,x,x,A,A", "Two?,#NAME?,y,A,B", "Three?,x,y,A,NA"
    )
    assert read(path).notes == [
        "items.csv, line 2: two options are the same.",
        "items.csv, line 3: a cell holds #NAME? or another spreadsheet error.",
        "items.csv, line 4: the AI's answer is missing.",
    ]


@given(
    texts=st.lists(st.text("ab '\"\\,é", max_size=6), min_size=2, max_size=6),
    as_cell=st.sampled_from([repr, json.dumps]),
)
def test_a_list_that_a_program_wrote_reads_back(tmp_path_factory, texts, as_cell):
    texts = [f"<{text}>" for text in texts]
    path = tmp_path_factory.mktemp("lists") / "items.json"
    path.write_text(json.dumps([{"question": "?", "choices": as_cell(texts), "answer": "B"}]))
    assert list(read(path).items[0].options.values()) == texts


def test_mmlu_needs_no_mapping(shared_data):
    folder = shared_data / "mmlu-llm"
    expected = json.loads((folder / "expected.json").read_text())["items.csv"]
    with (folder / "items.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))

    reading = read(folder / "items.csv")
    assert [item.options for item in reading.items] == [
        {key: row[key].strip() for key in "ABCD"} for row in rows
    ]
    assert [item.ai_confidence for item in reading.items] == [
        float(row["ai_confidence"]) for row in rows
    ]
    assert sum(item.ai_answer == item.answer for item in reading.items) == expected["n_correct"]
    [warning] = reading.notes
    assert warning.endswith("and 1 more: two options are the same.")


@pytest.mark.parametrize(
    ("name", "first_answer"),
    [
        ("questions-semicolon.csv", "Narcolepsy"),
        ("questions-mac-roman.csv", "Not wrong, Not wrong"),
        ("questions-unnamed-columns.csv", "Unit root process"),
    ],
)
def test_saved_question_files_need_no_flags(shared_data, name, first_answer):  # F20
    items = read(shared_data / "saved-files" / name).items
    assert len(items) == 100
    assert items[0].options[items[0].answer] == first_answer
