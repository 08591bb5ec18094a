from itertools import pairwise

import pytest

from stimuli.llm.prose import has_markup, prose, unmarked, unmarked_so_far

CHATTY = {
    "Sure! Here's a short explanation:\n\nIt is **Havana**.\n\n### Why\n- It is in atlases\n"
    "- It is taught\n\nI hope this helps! Let me know if you want more. 😊": (
        "It is Havana. Why: It is in atlases. It is taught."
    ),
    "Certainly, here is the rewritten text: It may work.": "It may work.",
    "It is *soft*, _light_, ***pale*** and **so *very* cheap** too.": (
        "It is soft, light, pale and so very cheap too."
    ),
    "It is <b>`Na`</b>.<br>See [the table](https://example.org/a_(b)) now.": (
        "It is Na. See the table now."
    ),
    "Two reasons\n1. **Cost:** low\n2. Speed\n---\n> So it wins.": (
        "Two reasons: Cost: low. Speed. So it wins."
    ),
    "Call `f(*a*, __b__)` in\n```python\nx = *y* - 1\n```": "Call f(*a*, __b__) in x = *y* - 1",
    "答案是**钠**元素。": "答案是钠元素。",
}
CONTENT = [
    "As a * b * c is a*b*c, (a+b)*(c+d)*(e) is 2**3**4, and x < y > z.",
    "Both __init__ and snake_case_name take *args and **kwargs.",
    "The <b> tag is bold, the <br> tag breaks, and a[i](x) calls.",
    "Certainly, it works. Of course it may not.",
    "Here is where it lives: Peru. We hope this helps patients. It may.",
    "-5 is less, as is 3.5.",
]


@pytest.mark.parametrize(("said", "meant"), CHATTY.items())
def test_prose_has_no_wrapping_or_markup(said, meant):
    assert prose(said) == meant


@pytest.mark.parametrize("text", CONTENT)
def test_sums_code_and_claims_are_left_as_they_are(text):
    assert prose(text) == unmarked(text) == text


def test_markup_that_the_question_is_about_stays_and_is_not_suspected():
    question, said = "What do <b> and *this* do?", "Both <b>that</b> and *this* stress."
    assert prose(said, about=question) == said
    assert not has_markup("Both <b> and *this* stress.", about=question)


@pytest.mark.parametrize("text", ["It is **Na.", '<a href="x">Na', "| a |\n|---|", r"\frac{1}{2}"])
def test_markup_that_cannot_be_taken_off_is_found(text):
    assert has_markup(prose(text))
    assert not has_markup(CONTENT[0])


@pytest.mark.parametrize("text", [*CHATTY, *CONTENT])
def test_a_reply_only_grows_while_it_arrives(text):
    shown = [unmarked_so_far(text[:end]) for end in range(len(text) + 1)] + [unmarked(text)]
    for before, after in pairwise(shown):
        assert after.startswith(before)
    assert unmarked_so_far(f"{text}\n") == unmarked(text)
