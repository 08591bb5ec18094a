"""Explanations' cells, as people type them and as SHAP and LIME print them."""

import csv
import hashlib
import json
from contextlib import suppress

import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st

from relylab.errors import UserError
from stimuli.explanations import explanation_of, names_in, overlays_of, with_explanations
from stimuli.explanations.previews import previews_of
from stimuli.items import Item
from stimuli.reading import read_bank

ROW = {"question": "A slow lift", "A": "Defaults", "B": "Repays", "answer": "A", "ai_answer": "B"}


def item_with(**extra):
    options = {"A": "Defaults", "B": "Repays"}
    return Item(id="q", question="A slow lift", options=options, answer="A", extra=extra)


def read(name, cell):
    return explanation_of(item_with(**{f"explanation_{name}": cell}), name)


@pytest.fixture
def imported(tmp_path):
    def load(*rows):
        rows = [ROW | {"id": f"q{n}"} | row for n, row in enumerate(rows)]
        with (tmp_path / "bank.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[-1]))
            writer.writeheader()
            writer.writerows(rows)
        with read_bank(tmp_path / "bank.csv") as reading:
            return reading.items

    return load


@pytest.mark.parametrize(
    "cell",
    [
        "Income: +0.42 | Debt: -0.31",
        "Income : 0,42\r\nDebt: −0,31\n",
        "Income: 0.42; Debt: – .31",
        "Income: 0,42, Debt: -3.1e-1",
        '{"Income": 0.42, "Debt": "-0.31"}',
        '[["Income", 0.42], ["Debt", -0.31]]',
        "[('Income', np.float32(0.42)), ('Debt', np.float64(-0.31))]",
    ],
)
def test_bars_in_any_spelling(cell):
    assert read("bars", cell) == ([("Income", 0.42), ("Debt", -0.31)], None)


def test_bars_can_name_their_option_and_a_feature_can_hold_a_colon():
    for named in ("Towards: b", "towards: repays"):
        assert read("bars", f"{named} | Opens at 9:30: 2") == ([("Opens at 9:30", 2)], "B")


def test_what_shap_and_lime_printed_for_a_table():
    """By the snippets in docs/explanations.md, with shap 0.51.0, lime 0.2.0.1 and NumPy 2."""
    shap = (
        "{'towards': np.str_('Repays'), 'Income': np.float64(0.07125942190526895), "
        "'Debt': np.float64(0.40824057809473085)}"
    )
    lime = (
        "{np.str_('Repays'): [('7.75 < Debt <= 9.50', 0.3863291871482386), "
        "('34.75 < Income <= 40.50', -0.013029291101624766)]}"
    )
    assert read("bars", shap) == (
        [("Income", 0.07125942190526895), ("Debt", 0.40824057809473085)],
        "B",
    )
    assert read("bars", lime) == (
        [
            ("7.75 < Debt <= 9.50", 0.3863291871482386),
            ("34.75 < Income <= 40.50", -0.013029291101624766),
        ],
        "B",
    )


def test_what_shap_and_lime_printed_for_a_text_with_spaces_and_line_ends_to_strip(imported):
    question = "  A lovely cafe\u0301 👩‍👩‍👧, but rude <b>staff</b>.\r\nNot lovely at all!"
    lime = (
        "{np.str_('Positive'): [(np.str_('lovely'), 0.23794215536657434), (np.str_('rude'), "
        "-0.11005672430294824), (np.str_('staff'), -0.0037863583349433895), (np.str_('at'), "
        "-0.0006796657560538357)]}"
    )
    shap = (
        "{np.str_('Positive'): [{'text': 'lovely ', 'start': 4, 'end': 11, 'weight': "
        "np.float64(0.1203704604665155)}, {'text': 'rude <', 'start': 28, 'end': 34, 'weight': "
        "np.float64(-0.11720787461320248)}, {'text': 'lovely ', 'start': 52, 'end': 59, 'weight': "
        "np.float64(0.11709420690265598)}]}"
    )
    cells = {"explanation_highlights_lime": lime, "explanation_highlights": shap}
    [item] = imported({"question": question, "A": "Negative", "B": "Positive"} | cells)

    def marked(name):
        marks = explanation_of(item, name).marks
        return [(m.start, item.question[m.start : m.end], m.option, m.weight > 0) for m in marks]

    first, second = (2, "lovely", "B", True), (49, "lovely", "B", True)
    assert marked("highlights") == [first, (26, "rude <", "B", False), second]
    assert marked("highlights_lime") == [
        *(first, second, (26, "rude", "B", False)),
        *((34, "staff", "B", False), (56, "at", "B", False)),
    ]


@pytest.mark.parametrize(
    "cell",
    [
        "A nurse, 34 -> Repays | A student => A",
        "A nurse, 34 → B\nA student --> Defaults",
        '[{"text": "A nurse, 34", "outcome": "B"}, ["A student", "Defaults"]]',
        "{'A nurse, 34': 'Repays', 'A student': 'A'}",
    ],
)
def test_examples_in_any_spelling(cell):
    assert read("examples", cell).examples == [("A nurse, 34", "Repays"), ("A student", "Defaults")]


@pytest.mark.parametrize("between", ["; ", ", ", ";"])
def test_examples_can_be_parted_by_semicolons_or_commas(between):
    cell = f"A nurse, 34 -> Repays{between}A student, 19 -> Defaults"
    assert read("examples", cell).examples == [
        ("A nurse, 34", "Repays"),
        ("A student, 19", "Defaults"),
    ]


def test_a_column_that_nearly_means_something_draws_a_note(table_file):
    header = (
        "question,A,B,answer,ai_answer,ai_confidance,explanation_bar,explanation_sources,topics"
    )
    with read_bank(table_file(header, "Q,x,y,A,B,0.7,Age: 1,A book,art")) as reading:
        assert [note.partition(": ")[2] for note in reading.notes] == [
            "'ai_confidance' is only an extra column. Is it meant as ai_confidence?",
            "'explanation_bar' would be shown as plain text. For bars, call it explanation_bars.",
        ]
        assert "explanations: bar (as text), sources (as sources)." in reading.describe_columns()


def test_a_data_frames_records_are_examples():
    cell = "[{'Age': 34, 'Job': 'nurse', 'outcome': 'Late'}]"
    assert read("examples", cell).examples == [("Age: 34 · Job: nurse", "Late")]


@pytest.mark.parametrize(
    "cell",
    [
        "Tides https://example.org/a_(b) | An almanac",
        "Tides (https://example.org/a_(b)).\nAn almanac",
        "Tides: <https://example.org/a_(b)> | An almanac",
        "Tides\nhttps://example.org/a_(b)\nAn almanac",
        "[Tides](https://example.org/a_(b)) | An almanac",
        '[{"Title": "Tides", "link": "https://example.org/a_(b)"}, {"title": "An almanac"}]',
    ],
)
def test_sources_in_any_spelling(cell):
    tides = ("Tides", "https://example.org/a_(b)")
    assert read("sources", cell).sources == [tides, ("An almanac", "")]


def test_each_address_on_a_line_is_a_source():
    one, other = "http://example.org/1", "https://example.org/2"
    assert read("sources", f"{one}, Second {other}").sources == [(one, one), ("Second", other)]


def test_prose_and_look_alike_columns_import_as_they_always_did(imported):
    extra = {
        "explanation_sources": "[1] Smith, 2020: see chapter 3.",
        "explanation_examples": "For example, 2 > 1; so {x} holds.",
        "explanation_barstool": "Anything.",
        "explanation_short_alt": "Anything else.",
        "n_explanation_bars": "3",
        "explanation_bars": "NA",
    }
    [item] = imported(extra)
    assert item.extra == extra
    assert explanation_of(item, "sources").sources == [(extra["explanation_sources"], "")]
    assert explanation_of(item, "short_alt").text == "Anything else."
    assert explanation_of(item, "bars") is None


@pytest.mark.parametrize(
    "column", ["Explanation (bars, SHAP)", "explanationBarsShap", "EXPLANATION-BARS-SHAP"]
)
def test_columns_are_matched_loosely(column):
    item = item_with(**{column: "Age: 1"})
    assert names_in(item.extra) == ["bars_shap"]
    assert explanation_of(item, "bars_shap").bars == [("Age", 1)]


@pytest.mark.parametrize(
    ("name", "cell", "cause"),
    [
        ("bars", "Income 0.4", "'Income 0.4' has no colon before a value. Write them as"),
        ("bars", "Income: high", "'Income' has 'high' where a number should be. Write"),
        ("bars", "Income: 1,250", "'1,250' where a number should be"),
        ("bars", '{"Income": NaN}', "'nan' where a number should be"),
        ("bars", '{"Income": true}', "'True' where a number should be"),
        ("bars", '{"\\ud800": 1}', "holds a broken character"),
        ("bars", "[('Income', 0.4)", "can't be read as one. Check its brackets"),
        ("bars", "[('Income', len('ab'))]", "can't be read as one"),
        ("bars", "[0.08, 0.37]", "has no colon before a value"),
        ("bars", "towards: Pays | Age: 1", "'Pays' is none of the options. Give a letter"),
        ("bars", "towards: A", "it has no features"),
        ("bars", "a: 1|" * 5001, "the limit of 5,000 entries"),
        ("highlights", "B: quick", "'quick' isn't in the question. Copy the words"),
        ("highlights", "Pays: slow", "Before a colon, give an option's text or its letter"),
        ("highlights", "[2:50]", "[2:50] go past the question's 11 characters"),
        ("highlights", "[2:5]", "cover 'slo', which isn't whole words. Count from 0"),
        ("highlights", "[[6, 2]]", "'[6:2]' aren't offsets"),
        ("highlights", '[{"weight": 1}]', "isn't a mark. Write"),
        ("examples", "-> Repays", "describes no case"),
        ("sources", "Old ftp://example.org/a", "'ftp://example.org/a' isn't a web address"),
        ("sources", '[["Run", "javascript:alert(1)"]]', "isn't a web address. Give one that"),
        ("sources", '[{"year": 2020}]', "has no title or address"),
        ("overlay", "absent.png", "'absent.png' wasn't found"),
    ],
    ids=lambda value: value[:20],
)
def test_a_malformed_one_is_refused_with_its_row_and_column(imported, name, cell, cause):
    with pytest.raises(UserError) as refusal:
        imported({}, {f"explanation_{name}": cell})
    [problem] = refusal.value.problems
    assert problem.startswith(f"line 3: in the column 'explanation_{name}', ")
    assert cause in problem


def test_a_further_advisers_are_checked_too(imported):
    with pytest.raises(UserError, match="line 2: in the column 'Expert explanation bars', 'x' has"):
        imported({"expert_ai_answer": "A", "Expert explanation bars": "x"})


def test_an_overlay_is_stored_by_its_content_and_needs_an_image_and_a_description(
    imported, tmp_path
):
    for name, colour in {"cat.png": "grey", "heat.png": "red"}.items():
        PIL.Image.new("RGB", (4, 4), colour).save(tmp_path / name)
    stored = hashlib.sha256((tmp_path / "heat.png").read_bytes()).hexdigest() + ".png"
    row = {"image": "cat.png", "explanation_overlay": "heat.png", "explanation_overlay_alt": "Ears"}

    [item] = imported(row)
    assert (item.extra["explanation_overlay"], overlays_of(item)) == (stored, [stored])
    assert with_explanations(item, None) == item
    with pytest.raises(UserError, match="Write one in the column 'explanation_overlay_alt'"):
        imported(row | {"explanation_overlay_alt": ""})
    with pytest.raises(UserError, match="no image to draw the overlay on"):
        imported(row | {"image": ""})
    with pytest.raises(UserError, match="isn't a stored image"):
        with_explanations(item.model_copy(update={"extra": row}), None)


def test_a_preview_says_what_was_understood_or_why_nothing_was():
    item = item_with(explanation_highlights="B: [2:6] (0,5)", explanation_bars="Prose.")
    marks, bars = previews_of(item)
    assert marks.lines == ["Repays: “slow” (+0.5)"]
    assert bars.lines[1].startswith("No study can show this: 'Prose.' has no colon")


WORDS = st.sampled_from(["text", "start", "end", "weight", "url", "towards", "A", "slow", ""])
DATA = st.recursive(
    st.none() | st.booleans() | st.integers(-3, 10**30) | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)
TYPED = st.lists(WORDS | st.sampled_from([*"|:[]()'\"\n 12", "->", "http://"])).map("".join)


@pytest.mark.parametrize("name", ["bars", "highlights", "examples", "sources"])
@given(cell=DATA.map(json.dumps) | DATA.map(repr) | TYPED, is_open=st.booleans())
def test_any_cell_is_read_or_refused_in_words(name, cell, is_open):
    item = item_with(**{f"explanation_{name}": cell})
    with suppress(UserError):  # any other exception would be a traceback for the user
        explanation_of(item.model_copy(update={"options": {}}) if is_open else item, name)
