"""Small study files that would take without end, and others that once crashed the reader."""

from html.parser import HTMLParser

import pytest

from experiments.markup import to_html
from experiments.studyfile import bulk, check
from experiments.studyfile.reader import read_study
from relylab.errors import UserError
from tests.fuzz.campaign import cpu_limit
from tests.support.studies import advice, study_text

PAGE = {"type": "instructions", "text": "Read this."}


def levels(count):
    return [f"l{number}" for number in range(count)]


def refusal(text):
    with cpu_limit(), pytest.raises(UserError) as caught:
        check.find_problems(read_study(text, "study.yaml"), {}).refuse_if_any()
    return str(caught.value)


CROSSED = {"factors": {"a": levels(16), "b": levels(16)}}
LOOPED = {"for_each": "w", "steps": [PAGE] * 100}
BOMBS = {
    "over 5,000,000 characters": f"a: &a {'x' * 20_000}\nb: [{'*a, ' * 300}]",
    "50,000,000 characters": study_text(PAGE | {"text": "x" * 200_000}, **CROSSED),
    "5,000 steps": study_text(LOOPED, within={"w": levels(64)}),
    "30 levels": "a: [" + ("[" * 300 + "]" * 300 + ",") * 1500 + "]",
    "1,000 levels": study_text(within={"w": levels(1001)}),
    "100 factors": study_text(factors={name: ["only"] for name in levels(101)}),
    "isn't valid YAML": 'title: "\\U99999999"',
}


@pytest.mark.parametrize("message", BOMBS)
def test_a_file_past_a_limit_is_refused_by_name(message):
    assert message in refusal(BOMBS[message])


@pytest.mark.parametrize("things", ["values", "variants of steps"])
def test_copies_for_each_condition_count(monkeypatch, things):
    monkeypatch.setitem(bulk.MOST, things, 100)
    read_study(study_text(PAGE), "study.yaml")
    assert f"limit of 100 {things}" in refusal(study_text(PAGE, **CROSSED))


@pytest.mark.parametrize(
    ("limit", "settings"), [("MOST_IN_A_RUN", {}), ("MOST_IN_ALL_CONDITIONS", CROSSED)]
)
def test_generated_trials_count(monkeypatch, limit, settings):
    monkeypatch.setattr(check, limit, 15)
    steps = [advice(name=name, bank=None, dots={}, trials=8) for name in "ab"[: 2 - len(settings)]]
    text = study_text(*steps, advisers={"ai": {"kind": "simulated", "accuracy": 0.7}}, **settings)
    assert "Use fewer trials" in refusal(text)


def test_reading_stops_once_there_are_too_many_faults_to_mend():
    step = advice() | dict.fromkeys(levels(1000), 1)
    assert "no setting `l0`" in refusal(study_text(step, **CROSSED))


@pytest.mark.parametrize(
    "markdown",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "[a](javascript:alert(1)) [b](JaVa&#83;cript:alert(1)) <javascript:alert(1)>",
        '![a](data:image/svg+xml,x) [b](x "\\" onclick=\\"alert(1)")',
        '```"><script>\nalert(1)\n```',
    ],
)
def test_markdown_runs_no_script(markdown):
    class Inspector(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag in ("p", "a", "pre", "code")
            assert dict(attributes).keys() <= {"href", "title", "target", "rel"}
            assert ":" not in dict(attributes).get("href", "")

    Inspector().feed(to_html(markdown))
