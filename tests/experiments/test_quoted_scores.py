"""Text that quotes the participant's or the adviser's score so far."""

import re

import pytest

from relylab.errors import UserError
from tests.support.sitting import Sitting, block, checked


def page(text, **more):
    return {"type": "instructions", "text": text} | more


def said(person):
    return person.screen["html"].strip().removeprefix("<p>").removesuffix("</p>")


def test_a_page_quotes_one_blocks_score_or_the_whole_runs():
    text = (
        "{{main.right}}/{{ main.trials }} {{main.accuracy}}% {{main.points}}; "
        "{{main.adviser_right}} {{main.adviser_accuracy}}%; {{right}}/{{trials}} {{points}}"
    )
    practice = block(name="practice", trials=1, practice=True)
    person = Sitting(practice, block(trials=8, points=0.25, attention_checks=1), page(text))
    person.answer("B")
    answers = iter("BBBBBAAA")
    while person.screen["type"] == "advice":
        person.answer(next(answers) if "advice" in person.screen else "B")
    # Of q1 to q8, the adviser is right on q3 and q6.
    assert said(person) == "5/8 63% 1.25; 2 25%; 6/9 1.25"


def test_text_with_every_item_keeps_up_and_a_timeout_counts_against_one():
    person = Sitting(block(text="{{right}} of {{trials}}, {{accuracy}}", deadline_seconds=5))
    assert said(person) == "0 of 0, –"
    assert said(person.answer("B")) == "1 of 1, 100"
    assert said(person.wait(60).act()) == "1 of 2, 50"


@pytest.mark.parametrize(
    ("language", "text"), [("en", "4.5 8"), ("de", "4,5 8"), ("pt-br", "4,5 8"), ("es-MX", "4.5 8")]
)
def test_mean_errors_of_watched_trials_are_in_the_studys_language(language, text):
    watched = block(bank="numbers", estimates=True, trials=2, flow="watch", first_answer=True)
    person = Sitting(watched, page("{{main.error}} {{main.adviser_error}}"), language=language)
    assert said(person.answer(198).act().answer(207).act()) == text


def test_in_a_loop_a_name_means_that_pass_and_afterwards_all_of_them():
    steps = [page("{{right}}", name="before"), block(trials=2), page("{{main.right}}")]
    loop = {"for_each": "round", "steps": steps}
    person = Sitting(loop, page("{{main.right}}"), within={"round": ["one", "two"]})
    seen = []
    for answers in ("BB", "AB"):
        seen += [said(person), said(person.act().answer(*answers))]
        person.act()
    assert [*seen, said(person)] == ["0", "2", "2", "1", "3"]


def test_other_braces_stay_text_and_a_run_that_quotes_nothing_keeps_no_tally():
    person = Sitting(block(trials=1), page("{{name}} {{a.b}} {right}")).answer("B")
    assert said(person) == "{{name}} {{a.b}} {right}"
    assert "tallies" not in person.progress.model_dump()


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (page("{{mian.right}}"), "there is no step 'mian'. Did you mean 'main'"),
        (page("{{main.rigth}}"), "no score called `rigth`. Did you mean 'right'"),
        (page("{{main.error}}"), "'main' has no score called `error`"),
        (page("{{later.right}}"), "'later' comes later"),
        (page("{{main.ai_right}}"), "Did you mean 'adviser_right'"),
        (page("{{bonus}}"), "the study has no `bonus`"),
        (page("{{later.bands}}"), "'later' has no `bands`"),
        (page("Hello", title="{{right}} right"), "only in Markdown"),
    ],
)
def test_a_quote_that_would_show_as_braces_is_refused_with_its_line(step, message):
    with pytest.raises(UserError, match=rf"line \d+: .*{message}"):
        checked(block(), step, block(name="later"))


def test_a_quote_needs_its_step_in_every_condition_that_reads_it():
    factors = {"factors": {"f": ["a", "b"]}}
    checked(block(when={"f": "a"}), page("{{main.right}}", when={"f": "a"}), page("Bye"), **factors)
    with pytest.raises(UserError, match="the condition 'b' has no step 'main'"):
        checked(block(when={"f": "a"}), page("{{main.right}}"), **factors)


def test_a_delegated_answer_is_ones_own_as_feedback_says():
    person = Sitting(block(flow="delegation"), page("{{right}} of {{trials}}, {{accuracy}}"))
    assert said(person.act(delegate=True).act(delegate=True).answer("B")) == "2 of 3, 67"


def test_a_fault_in_a_step_is_not_reported_again_where_it_is_quoted():
    with pytest.raises(UserError, match="has a problem"):
        checked(block(trials="many"), page("{{main.right}}"))


def test_the_bonus_so_far_is_what_would_be_paid():
    bonus = {"cents_per_point": 30, "start_cents": 50, "cap_cents": 100, "currency": "EUR"}
    person = Sitting(block(text="{{bonus}}"), bonus=bonus, language="de")
    assert [said(person), said(person.answer("B")), said(person.answer("B"))] == [
        "€0,50",
        "€0,80",
        "€1,00",
    ]


@pytest.mark.parametrize(
    ("bonus", "earns"),
    [
        ({"cents_per_point": 3}, ["$0.15", "-$0.03", "$0.00"]),
        (
            {"cents_per_point": 3, "parts": [{"steps": ["main"], "cents_per_point": 20}]},
            ["$1.00", "-$0.20", "$0.00"],
        ),
        ({"cents_per_point": 0.5}, ["Points: 5", "Points: -1", "Points: 0"]),
        (None, ["Points: 5", "Points: -1", "Points: 0"]),
    ],
)
def test_instructions_can_quote_the_bands_of_a_later_block(bonus, earns):
    later = block(bank="numbers", estimates=True, bands={"10": -1, "2.5": 5}, bands_in="percent")
    person = Sitting(page("You get: {{main.bands}} Good luck."), later, bonus=bonus)
    cells = re.findall(r"<td>(.*?)</td>", person.screen["html"])
    assert (cells[::2], cells[1::2]) == (["≤ 2.5%", "≤ 10%", "&gt; 10%"], earns)
