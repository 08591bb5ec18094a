"""Highlights land on the right characters."""

import json
import unicodedata

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from relylab.errors import UserError
from stimuli.explanations.highlights import read_highlights

OPTIONS = {"A": "Genuine", "B": "Fake"}
FAMILY = "👩‍👩‍👧"
WORDS = [
    *("slow", "a", "café", "nai\u0308ve", "Ångström", "שָׁלוֹם", "مرحبا", "हिन्दी", "한국어", "房间"),
    *("😍", FAMILY, "👍🏽", "🇫🇷", "\U0001d518\U0001d52b", "<i>", "&amp;", "**x**", "it’s"),
]


def bracketed(text, cell):
    """The text with its marks, which mustn't overlap, in brackets."""
    for mark in sorted(read_highlights(cell, text, OPTIONS).marks, reverse=True):
        text = f"{text[: mark.start]}⟦{text[mark.start : mark.end]}⟧{text[mark.end :]}"
    return text


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("art", "⟦art⟧, a party, ⟦art⟧ and Art"),
        ("great", "⟦GREAT⟧, or greater"),
        ("happy", "un⟦happy⟧"),
        ("café", "cafe, ⟦cafe\u0301⟧ or ⟦café⟧"),
        ("cafe\u0301", "⟦café⟧"),
        ("cafe", "⟦cafe⟧ or cafe\u0301"),
        ("cafe", "a ⟦cafe\u0301⟧"),
        ("👩", f"{FAMILY} ⟦👩⟧ 👩🏽"),
        ("👧", f"a ⟦{FAMILY}⟧"),
        ("🇷🇩", "⟦🇫🇷🇩🇪⟧"),
        ("❤", "I ⟦❤\ufe0f⟧ it"),
        ("strasse | so", "İİ ⟦STRAßE⟧ ⟦So⟧"),
        ("it's very  slow", "⟦it’s\u00a0very\nslow⟧"),
        ("נקי מאוד", "Wi-Fi \u200f⟦נקי מאוד⟧!"),
        ("房间", "⟦房间⟧。这个⟦房间⟧很好"),
        ("<b>bad</b> | &amp;", "<i>⟦<b>bad</b>⟧</i> ⟦&amp;⟧ &"),
        ("open (24) | at 9:30", "⟦open (24)⟧ ⟦at 9:30⟧, open at 9"),
        ('"A: no"', "Q: yes? ⟦A: no⟧, no"),
        ("[2:6]", "😍 ⟦slow⟧ slow"),
        ("[6:10]", f"{FAMILY} ⟦slow⟧"),
        ("[2:7] happy", "un⟦happy⟧ happy"),
        ("[40:44] slow", "slow, and after an edit, ⟦slow⟧"),
    ],
)
def test_a_mark_lands(cell, expected):
    assert bracketed(expected.replace("⟦", "").replace("⟧", ""), cell) == expected


@pytest.mark.parametrize(
    "cell",
    [
        "Fake: slow (0.4) | lift | A: so: -1",
        'b: [3:7] (0,4)\n"lift"\ngenuine: [0:2] so (−1)',
        '{"Fake": [["slow", 0.4], "lift"], "A": {"so": -1}}',
        "{'B': [(3, 7, 0.4), (8, 12)], 'A': [0, 2, -1]}",
        '[{"label": "Fake", "start": 3, "end": 7, "score": 0.4}, {"option": "B", "text": "lift"},'
        ' {"class": "A", "text": "so", "weight": -1}]',
    ],
)
def test_options_and_weights_in_any_spelling(cell):
    marks = read_highlights(cell, "so slow lift", OPTIONS).marks
    assert marks == [(3, 7, "B", 0.4), (8, 12, "B", None), (0, 2, "A", -1)]


def test_bare_offsets_that_could_have_moved_unseen_are_refused():
    with pytest.raises(UserError, match="give the words too"):
        read_highlights("[4:6]", "这个房间很好看", OPTIONS)


@st.composite
def passages(draw):
    """A text as written, as an import stores it, and some words with their places in both."""
    written, stored, words = draw(st.sampled_from(["", " ", "   ", "\u3000\u3000", "\r\n"])), "", []
    line_end = draw(st.sampled_from(["\n", "\r\n"]))
    for word in draw(st.lists(st.sampled_from(WORDS), min_size=1, max_size=12)):
        words.append((word, len(written), len(stored)))
        gap = draw(st.sampled_from([" ", "  ", ", ", "\n", ".\n\n"]))
        written, stored = written + word + gap.replace("\n", line_end), stored + word + gap
    return stored.strip(), words


def places(cell, text):
    return [(mark.start, mark.end) for mark in read_highlights(json.dumps(cell), text, {}).marks]


@given(passages(), st.sampled_from(["NFC", "NFD"]), st.data())
def test_a_phrase_marks_its_every_occurrence_however_it_is_composed(passage, form, data):
    text, words = passage
    phrase, *_ = data.draw(st.sampled_from(words))
    expected = [(at, at + len(word)) for word, _, at in words if word == phrase]
    assert places([unicodedata.normalize(form, phrase)], text) == expected


@given(passages())
def test_offsets_with_their_words_outlast_what_an_import_strips(passage):
    text, words = passage
    cell = [{"text": word, "start": at, "end": at + len(word)} for word, at, _ in words]
    assert places(cell, text) == [(at, at + len(word)) for word, _, at in words]


@given(passages())
def test_bare_offsets_are_right_or_refused(passage):
    text, words = passage
    assume(any(len(word) > 3 and word.isalpha() for word, *_ in words))
    try:
        found = places([[at, at + len(word)] for word, at, _ in words], text)
    except UserError:
        assert any(written != stored for _, written, stored in words)
    else:
        assert found == [(at, at + len(word)) for word, _, at in words]
