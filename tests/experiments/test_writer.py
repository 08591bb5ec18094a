"""A rewritten study file says what was wanted, and keeps the rest of its text."""

from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from experiments.presets import FOLDER
from experiments.studyfile.source import parse_yaml, plain
from experiments.studyfile.writer import rewritten

PRESETS = [path.read_text() for path in sorted(FOLDER.glob("*.yaml"))]
AWKWARD = [
    "no",
    "007",
    "null",
    "",
    " a",
    "a: b",
    "# c",
    "1,000",
    "x #1",
    "a\n",
    "a\n\n b ",
    "<<",
    "? x",
    "\xa0",
]
TEXT = st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8", exclude_characters="\0"))
VALUES = st.recursive(
    TEXT, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3)
)
FILE = """\
# About it
title: &title Old  # shown
again: *title

steps:
  # first
  - &first
    type: a
    size: 1.10

  # second
  - <<: *first
    name: b
"""


def read(text):
    return plain(parse_yaml(text, ""))


def containers(value):
    if value and not isinstance(value, str):
        yield value
        for each in value.values() if isinstance(value, dict) else value:
            yield from containers(each)


@settings(max_examples=40)
@given(st.sampled_from(PRESETS), VALUES, st.randoms(use_true_random=False))
def test_any_edit_reads_back_and_keeps_the_files_opening_comment(text, value, rng):
    wanted = read(text)
    place = rng.choice(list(containers(wanted))[1:])
    key = rng.choice(list(place) if isinstance(place, dict) else range(len(place)))
    edit = rng.choice(["change", "add", "remove", "reverse"])
    if edit == "remove":
        del place[key]
    elif edit == "reverse" and isinstance(place, list):
        place.reverse()
    elif edit == "add" and isinstance(place, list):
        place.insert(key, value)
    else:
        place[key if edit == "change" else "new"] = value

    written = rewritten(text, deepcopy(wanted))

    assert read(written) == wanted
    assert written.startswith(text.partition("format:")[0])


@pytest.mark.parametrize(
    ("change", "old", "new"),
    [
        (lambda d: d.update(title="New", again="New"), "Old", "New"),
        (
            lambda d: d.update(title="New"),
            "Old  # shown\nagain: *title",
            "New  # shown\nagain: Old",
        ),
        (lambda d: d["steps"][1].update(size="2"), "name: b\n", "name: b\n    size: 2\n"),
        (lambda d: [step.update(size="2") for step in d["steps"]], "1.10", "2"),
        (lambda d: d["steps"].append({"type": "c"}), "name: b\n", "name: b\n\n  - type: c\n"),
        (lambda d: d.update(text="A\nB\n"), "name: b\n", "name: b\ntext: |\n  A\n  B\n"),
    ],
)
def test_only_what_must_change_does(change, old, new):
    wanted = read(FILE)
    change(wanted)
    assert rewritten(FILE, wanted) == FILE.replace(old, new)


def test_a_step_moved_above_the_one_it_copies_is_written_out_and_takes_its_comment():
    wanted = read(FILE)
    wanted["steps"].reverse()
    assert rewritten(FILE, wanted).partition("steps:\n")[2] == (
        "  # second\n  - type: a\n    size: 1.10\n    name: b\n\n"
        "  # first\n  - &first\n    type: a\n    size: 1.10\n"
    )
