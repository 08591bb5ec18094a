import json

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from experiments.conformance import SAMPLE_BANK
from experiments.presets import FOLDER
from experiments.studyfile.check import find_cautions, find_problems
from experiments.studyfile.reader import read_study
from experiments.studyfile.schema import study_schema
from experiments.studyfile.source import read_text
from relylab.errors import UserError
from tests.support.studies import advice, study_text

HEAD = """\
format: 1
slug: study
title: A study
participants: 10
factors:
  display: [hidden, shown]
advisers:
  ai: {kind: recorded}
timeline:
"""  # so a timeline starts on line 10
BLOCK = "- type: advice\n  bank: starter\n  trials: 5\n  adviser: ai\n"  # lines 10 to 13
ASK = "- {type: survey, questions: [{type: single, name: pet, text: Pet, options: [cat, dog]}]}\n"


def design(text):
    return read_study(text, "s.yaml").design


def refusal(text):
    with pytest.raises(UserError) as caught:
        read_study(text, "s.yaml")
    return str(caught.value)


def test_factors_are_fully_crossed():
    found = design(study_text(factors={"a": ["x", "y"], "b": ["1", "2", "3"]}))
    assert [each.name for each in found.conditions] == ["x/1", "x/2", "x/3", "y/1", "y/2", "y/3"]
    assert found.conditions[4].levels == {"a": "y", "b": "2"}


def test_a_two_by_two_with_a_control():
    cells = [
        {"levels": {"skill": skill, "wait": wait}} for skill in ("low", "high") for wait in "01"
    ]
    trials = {"low": {"0": 1, "1": 2}, "high": {"0": 3, "1": 4}}
    accuracy = {"by": "skill", "values": {"low": 0.6, "high": 0.9}, "otherwise": 0.5}
    text = study_text(
        {"type": "instructions", "text": "An AI helps.", "when": {"skill": ["low", "high"]}},
        advice(
            trials={"by": ["skill", "wait"], "values": trials, "otherwise": 9},
            flow={"by": "condition", "values": {"control": "never"}, "otherwise": None},
        ),
        factors={"skill": ["low", "high"], "wait": [0, 1]},
        conditions=[*cells, {"name": "control", "weight": 2}],
        advisers={"ai": {"kind": "simulated", "accuracy": accuracy}},
    )
    assert [
        (
            each.name,
            each.weight,
            len(each.steps),
            each.steps[-1].variants[0].settings["trials"],
            each.steps[-1].variants[0].settings["flow"],
            each.advisers["ai"].settings["accuracy"],
        )
        for each in design(text).conditions
    ] == [
        ("low/0", 1, 2, 1, "after_answer", 0.6),
        ("low/1", 1, 2, 2, "after_answer", 0.6),
        ("high/0", 1, 2, 3, "after_answer", 0.9),
        ("high/1", 1, 2, 4, "after_answer", 0.9),
        ("control", 2, 1, 9, "never", 0.5),
    ]


def test_text_stays_as_it_was_typed():
    step = "- {type: survey, questions: [{type: single, name: q, text: 1.10, options: OPTIONS}]}"
    typed = ["no", "007", "1e3", "true", "None", "2026-01-01", "0x1F", "1_000"]
    found = design(HEAD + step.replace("OPTIONS", f"[{', '.join(typed)}]"))
    question = found.steps[0].variants[0].settings["questions"][0]
    assert (question["text"], list(question["options"])) == ("1.10", typed)


def test_steps_can_share_settings_and_get_distinct_names():
    found = design(HEAD + BLOCK.replace("- ", "- &block\n  ") + "- {<<: *block, trials: 7}")
    steps = found.conditions[0].steps
    assert [(step.name, step.variants[0].settings["trials"]) for step in steps] == [
        ("advice", 5),
        ("advice-2", 7),
    ]


@pytest.mark.parametrize(
    ("timeline", "expected"),
    [
        (BLOCK.replace("trials", "trails"), ["line 12", "`trails`", "Did you mean 'trials'?"]),
        (BLOCK.replace("5", "five"), ["line 12", "`trials` (it is 'five') should be a whole"]),
        (BLOCK.replace("5", "0"), ["line 12", "greater than or equal to 1"]),
        (BLOCK.replace("advice", "advise"), ["line 10", "Did you mean 'advice'?"]),
        (BLOCK.replace("  adviser: ai\n", ""), ["line 10", "`adviser` is missing"]),
        (BLOCK + "  trials: 6", ["line 14", "set twice"]),
        (BLOCK + "  flow: sometimes", ["line 14", "'after_answer', 'with_question', "]),
        (BLOCK + "\tflow: never", ["line 14", "spaces, not tabs"]),
        (
            BLOCK + "  feedback: {by: display, values: {shown: true}}",
            ["line 14", "'hidden'", "no value"],
        ),
        (BLOCK + "  feedback: {by: dispaly, values: {}}", ["line 14", "Did you mean 'display'?"]),
        (
            BLOCK + "  feedback: {by: display, values: {shwon: 1}}",
            ["line 14", "Did you mean 'shown'?"],
        ),
        (BLOCK + "  feedback: {by: display, hidden: true}", ["line 14", "{by: FACTOR, values:"]),
        (
            BLOCK + "  feedback:\n   by: display\n   values:\n    hidden: true\n    shown: maybe",
            ["line 18", "true or false"],
        ),
        (BLOCK + "  when: {display: visible}", ["line 14", "no level 'visible'"]),
        (BLOCK + "  when: {display: {none_of: [hidden, shown]}}", ["line 14", "no condition fits"]),
        (BLOCK + "  when: {survey.pet: cat}\n" + ASK, ["line 14", "nor an earlier answer"]),
        (ASK + BLOCK + "  when: {survey.pet: cats}", ["line 15", "Did you mean 'cat'?"]),
        (BLOCK + "  when: {display: shown}", ["line 10", "'hidden' has no steps"]),
        (BLOCK + "- {type: consent, text: Late}", ["line 14", "Move consent up"]),
        (BLOCK + "  name: a b", ["line 14", "only letters, digits"]),
        ((BLOCK + "  name: main\n") * 2, ["line 15", "two steps are named 'main'"]),
        ("- {type: debrief, text: Thanks, goodbye}", ["line 10", "'goodbye'", "quotes"]),
        ("- type: debrief\n  text: Note: this\n", ["line 11", "quotes"]),
        ("- type: debrief\n  text: !important thing\n", ["line 11", "quotes"]),
        ('- type: debrief\n  text: "Unclosed\n\n\n', ["line 11", "quotes"]),
        ("- type: debrief\n  text: Your #1 reason", ["line 11", "would drop the #"]),
        (ASK.replace("cat", "Under $20,000"), ["line 10", "would split 'Under $20,000'"]),
        (BLOCK.replace(": 5", ":5"), ["line 12", "space after the colon"]),
        ("- {type: debrief, text: *rules}", ["line 10", "an earlier &name"]),
        ("- {type: break, seconds: 0,5}", ["line 10", "a dot for decimals"]),
        ("- {type: debrief}", ["line 10", "`text` is missing"]),
        ("- consent", ["line 10", "`name: value` pairs"]),
        (ASK.replace("single", "radio"), ["line 10", "no type 'radio'", "single"]),
        (ASK.replace("dog", "cat"), ["line 10", "'cat' is the name of 2 options"]),
        (
            "- type: comprehension\n  questions:\n  - text: Q\n"
            "    options: [Yes, No]\n    answer: Maybe",
            ["line 14", "'Maybe' is not one of the options"],
        ),
    ],
)
def test_a_fault_is_named_with_file_line_and_remedy(timeline, expected):
    message = refusal(HEAD + timeline)
    assert f"s.yaml, {expected[0]}:" in message
    for part in expected[1:]:
        assert part in message


def test_all_faults_are_listed_once_each():
    message = refusal(HEAD + BLOCK.replace("5", "x") + "- {type: debrief}")
    assert message.splitlines()[0] == "The study has 2 problems."


def test_a_newer_format_is_refused_before_anything_else():  # F24
    message = refusal(HEAD.replace("format: 1", "format: 2") + "- {type: hologram}")
    assert "line 1: this relylab reads format 1" in message
    assert "Upgrade relylab" in message
    assert "hologram" not in message


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("a: " + "[" * 40 + "]" * 40, "30 levels"),
        ("a: " + "[" * 3000 + "]" * 3000, "30 levels"),
        ("a: &a [*a]", "30 levels"),
        (
            "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9)),
            "100,000 values",
        ),
        (study_text(factors={name: list("abcdefghij") for name in "klmnopqrs"}), "limit is 256"),
    ],
    ids=["deep", "very deep", "endless", "aliases", "conditions"],
)
def test_limits_are_stated(text, limit):
    assert limit in refusal(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows(tmp_path, encoding):
    text = HEAD + "- type: debrief\n  text: |\n    Café\n    crème\n"
    (tmp_path / "s.yaml").write_text(text, encoding=encoding, newline="\r\n")
    read, notes = read_text(tmp_path / "s.yaml")
    assert design(read).steps[0].variants[0].settings["text"] == "Café\ncrème\n"
    assert bool(notes) == (encoding == "cp1252")


def test_a_file_copied_from_a_web_page():
    assert design(
        (HEAD + BLOCK).replace(" ", "\xa0").replace("A\xa0", "A ").replace(",\xa0", ", ")
    ) == design(HEAD + BLOCK)


JUNK = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.sampled_from(["", "x", "shown", "display", "nan"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["by", "values", "otherwise", "shown", "type"]), inner)
    ),
    max_leaves=5,
)


def places(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []
    )
    return [place for key in keys for place in [(value, key), *places(value[key])]]


@pytest.mark.parametrize("batch", range(4))
@given(data=st.data())
def test_any_damage_to_a_study_is_read_or_refused_clearly(batch, data):
    study = json.loads(PRESET_JSON)
    holder, key = data.draw(st.sampled_from(places(study)[batch::4]))
    holder[key] = data.draw(JUNK)
    try:
        problems = find_problems(
            read_study(json.dumps(study), "s"), {"starter": SAMPLE_BANK}
        ).listed()
    except UserError as error:
        problems = error.problems
        assert problems
    assert all(problem.startswith("s, line 1: ") for problem in problems)


PRESET = YAML(typ="safe").load((FOLDER / "judge-advisor.yaml").read_text())
PRESET_JSON = json.dumps(
    PRESET
    | {"conditions": [{"levels": {"display": level}} for level in ("hidden", "shown")]}
    | {
        "timeline": [
            *PRESET["timeline"],
            {"type": "debrief", "text": "x", "when": {"survey.ai_use": "never"}},
        ]
    }
)


@pytest.mark.parametrize(
    ("timeline", "expected"),
    [
        (BLOCK.replace("starter", "mmlu"), "line 11: there is no bank 'mmlu'. Import it with"),
        (BLOCK.replace("5", "61"), "line 12: 61 items are needed, but the bank 'starter' has 60"),
        (
            BLOCK.replace("5", "40") * 2,
            "line 16: 40 items are needed, but the bank 'starter' has 60, and other steps",
        ),
        (BLOCK.replace(": ai", ": al"), "line 13: the study has no adviser 'al'"),
        (BLOCK.replace("starter", "no-advice"), "line 13: a recorded adviser needs an ai_answer"),
        (
            BLOCK.replace("starter", "no-confidence"),
            "line 10: the adviser has no confidence for item 'sum-59'",
        ),
        (BLOCK + "  estimates: true", "line 14: every item needs a number as its answer"),
        (BLOCK + "  where: {colour: red}", "line 14: the bank has no column 'colour'"),
        (
            BLOCK + "  where: {ai_right: maybe}",
            "line 12: 5 items are needed, but the bank 'starter' has 0 that fit",
        ),
        (
            BLOCK.replace("trials: 5", "items: [sum-1, sum-99]"),
            "line 12: 'starter' has no item 'sum-99'",
        ),
        (
            BLOCK.replace("trials: 5", "items: [sum-1]") * 2,
            "line 16: item 'sum-1' would be shown twice",
        ),
        (BLOCK + "  show_confidence: distribution", "line 14: the adviser has no distribution"),
        (
            BLOCK + "  confidence: class_probability\n  confidence_class: A",
            "line 15: every item needs two options",
        ),
    ],
)
def test_check_finds_what_would_break_a_run(timeline, expected):
    def last_item_lacks(**fields):
        return [*SAMPLE_BANK[:-1], SAMPLE_BANK[-1].model_copy(update=fields)]

    banks = {
        "starter": SAMPLE_BANK,
        "no-advice": last_item_lacks(ai_answer=None),
        "no-confidence": last_item_lacks(ai_confidence=None),
    }
    [problem] = find_problems(read_study(HEAD + timeline, "s.yaml"), banks).listed()
    assert problem.startswith(f"s.yaml, {expected}")


DIFFERS = "  feedback: {by: display, values: {hidden: true, shown: false}}\n"


@pytest.mark.parametrize(
    ("timeline", "caution"),
    [
        (BLOCK + DIFFERS, None),
        (BLOCK, "No setting depends on the factor `display`"),
        (BLOCK + DIFFERS + "  request_cost: 0.5", "line 16: `request_cost` does nothing"),
        (
            BLOCK
            + "  request_cost: 1\n"
            + "  flow: {by: display, values: {hidden: never, shown: on_request}}",
            None,
        ),
        (
            BLOCK.replace("starter", "numbers") + DIFFERS,
            "line 12: these numbers must be typed exactly",
        ),
        (BLOCK + DIFFERS + "  where: {ai_right: true}", None),
        (
            BLOCK.replace(": ai", ": made-up") + DIFFERS + "  where: {ai_right: true}",
            "`errors: exact`",
        ),
    ],
)
def test_a_likely_mistake_draws_a_note(timeline, caution):
    head = HEAD.replace(
        "ai: {kind: recorded}", "{ai: {kind: recorded}, made-up: {kind: simulated, accuracy: 1}}"
    )
    study = read_study(head + "- {type: consent, text: Agree}\n" + timeline, "s.yaml")
    numbers = [item.model_copy(update={"options": {}, "answer": "7"}) for item in SAMPLE_BANK]
    notes = find_cautions(study, {"starter": SAMPLE_BANK, "numbers": numbers})
    assert [caution in note for note in notes] == ([True] if caution else [])


def test_check_finds_a_mistyped_item_in_an_adviser():
    text = study_text(advisers={"ai": {"kind": "simulated", "wrong_items": ["sum-1", "sun-22"]}})
    [problem] = find_problems(read_study(text, "s.yaml"), {"starter": SAMPLE_BANK}).listed()
    assert "item 'sun-22', which no bank has. Did you mean 'sum-22'?" in problem


def test_the_schema_accepts_the_presets_and_refuses_a_misspelt_setting():
    validator = jsonschema.Draft202012Validator(study_schema())
    for path in FOLDER.glob("*.yaml"):
        validator.validate(YAML(typ="safe").load(path.read_text()))
    validator.validate(PRESET | {"exclude": {"answers": {"about.job": ["Nurse"]}}})
    assert not validator.is_valid(PRESET | {"timeline": [advice(trails=3)]})
    assert not validator.is_valid(
        PRESET | {"advisers": {"ai": {"kind": "simulated", "acuracy": 1}}}
    )
