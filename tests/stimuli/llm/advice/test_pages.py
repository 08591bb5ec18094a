import html
import re

import pytest
from django.urls import reverse

from core import audit, teams
from core.models import Job
from experiments.models import Study
from stimuli.banks import bank_items, update_item
from stimuli.llm.models import Provider
from tests.support.jobs import perform_all
from tests.support.teams import client_of, researcher
from tests.walk.requests import Forms

QUICK = ["--method", "option-probabilities", "--method", "stated-number"]
UNEXPLAINED = [*QUICK, "--no-explanations"]


@pytest.fixture
def bank(make_bank):
    return make_bank(ai_answer="C")


@pytest.fixture
def editor(bank):
    teams.set_member(bank, user := researcher("editor"), "owner")
    return client_of(user)


def address(bank, page="", *more):
    return reverse(f"admin:stimuli_bank_advice{page}", args=[bank.pk, *more])


def item_page(bank, code):
    return address(bank, "_item", bank.items.get(code=code).pk)


def submit(client, page, **changes):
    return client.post(page, Forms(client.get(page).text).fields | changes, follow=True)


def listed(client, bank, only):
    return [entry.item.id for entry in client.get(address(bank), {"only": only}).context["page"]]


def test_from_the_empty_tab_to_the_review(bank, editor, chat):
    assert "No model has advised" in editor.get(address(bank)).text
    assert "Ask an administrator" in editor.get(address(bank, "_new")).text
    Provider.objects.create(name="small", endpoint=chat.url, model="tiny")
    assert ">184</b> calls" in editor.get(address(bank, "_new")).text
    assert "holds imported advice" in submit(editor, address(bank, "_new"), name="main").text

    waiting = submit(editor, address(bank, "_new"), methods=["option-probabilities"])
    assert "A model is at work" in editor.get(address(bank)).text
    perform_all()
    assert "on 7 of 8 items" in editor.get(waiting.request["PATH_INFO"]).text
    assert audit.history(bank).first().who == "editor"
    assert listed(editor, bank, "missing") == ["q3"]
    assert listed(editor, bank, "wrong") == ["q0", "q2", "q4", "q6"]
    page = editor.get(address(bank)).text
    assert "Reason &lt;1&gt;" in page
    assert "<1> in" not in page


def test_someone_who_has_left_the_team_changes_nothing(bank, editor, chat):
    Provider.objects.create(name="small", endpoint=chat.url, model="tiny")
    submit(editor, address(bank, "_new"), methods=["option-probabilities"], explain="")
    teams.members(bank).delete()
    perform_all()
    assert "no longer change" in Job.objects.get().error
    assert bank_items("mine")[0].extra == {}


def test_an_items_page_has_its_own_calls_and_no_others(bank, editor, advise):
    advise(*QUICK)
    page = editor.get(item_page(bank, "q1"))
    assert len(page.context["calls"]) == 2 + 8
    assert "chat.completion" in page.text
    assert len(editor.get(address(bank, "_calls")).getvalue().splitlines()) == 7 * 10 + 1
    assert page.text.count("Question 1?") == 1 + 10
    assert "&quot;refusal&quot;: &quot;No.&quot;" in editor.get(item_page(bank, "q3")).text


def test_an_edit_is_marked_beside_the_original_and_can_be_undone(bank, editor, advise):
    advise(*QUICK)
    before, page = bank_items("mine")[1], item_page(bank, "q1")
    submit(editor, page)
    assert (bank_items("mine")[1], listed(editor, bank, "edited")) == (before, [])

    shown = submit(editor, page, ai_answer="A", ai_confidence="55%", explanation="Mine.").text
    item = bank_items("mine")[1]
    cells = [item.extra[f"tiny_{role}"] for role in ("ai_answer", "ai_confidence", "p_B")]
    assert (cells, item.ai_answer) == (["A", "0.55", ""], "C")
    assert "The model said <bdi>B</bdi>, 60%" in shown
    assert "The model's: <bdi>Reason &lt;1&gt; in 25." in shown
    assert listed(editor, bank, "edited") == listed(editor, bank, "flagged") == ["q1"]

    submit(editor, page, restore="")
    assert bank_items("mine")[1] == before


def test_advice_can_be_removed_and_supplied_but_never_without_a_confidence(bank, editor, advise):
    advise(*UNEXPLAINED)
    submit(editor, item_page(bank, "q1"), ai_answer="")
    assert "needs a confidence" in submit(editor, item_page(bank, "q3"), ai_answer="A").text
    assert "with its sign" in submit(editor, item_page(bank, "q3"), ai_confidence="150%").text
    submit(editor, item_page(bank, "q3"), ai_answer="A", ai_confidence="0.5")
    assert advise(*UNEXPLAINED)["missing"] == {"q1": "removed"}


def test_an_edit_never_overwrites_another_unseen(bank, editor, advise):
    advise(*UNEXPLAINED)
    page = item_page(bank, "q1")
    stale = Forms(editor.get(page).text).fields | {"ai_answer": "D"}
    submit(editor, page, ai_answer="A")
    told = editor.post(page, stale).text
    assert "changed while you were editing" in told
    assert bank_items("mine")[1].extra["tiny_ai_answer"] == "A"
    editor.post(page, Forms(told).fields)
    assert bank_items("mine")[1].extra["tiny_ai_answer"] == "D"


def test_another_confidence_is_shown_without_a_call(bank, editor, advise, chat):
    advise(*QUICK)
    asked = len(chat.heard)
    submit(editor, item_page(bank, "q1"), explanation="Mine.")
    row = bank.items.get(code="q2")
    update_item(row, row.to_item().model_copy(update={"question": "A typo mended?"}))
    submit(editor, address(bank), show="stated-number")
    assert listed(editor, bank, "flagged") == ["q2"]
    own = bank_items("mine")[1].extra
    assert (own["tiny_ai_confidence"], own["tiny_explanation"]) == ("0.51", "Mine.")
    assert listed(editor, bank, "missing") == ["q3", "q4"]
    submit(editor, address(bank), show="option-probabilities")
    assert (listed(editor, bank, "missing"), len(chat.heard)) == (["q3"], asked)


def link(page, words):
    return html.unescape(re.search(rf'href="([^"]*)"[^>]*>\s*{words}', page.text)[1])


def test_a_study_starts_with_the_adviser_whose_page_it_was(bank, admin_client, advise):
    advise(*UNEXPLAINED, "--adviser", "older")
    advise(*UNEXPLAINED, "--adviser", "newer")
    start = link(admin_client.get(address(bank), {"adviser": "older"}), "Start a study")
    assert "selected>mine, with the adviser older" in admin_client.get(start).text

    admin_client.post(start, {"preset": "judge-advisor", "slug": "one", "bank": "mine"})
    admin_client.post(start, {"preset": "judge-advisor", "slug": "other", "bank": "starter"})
    assert "columns: older" in Study.objects.get(slug="one").text
    assert "columns:" not in Study.objects.get(slug="other").text


def test_asking_again_keeps_the_settings(bank, editor, chat):
    Provider.objects.create(name="small", endpoint=chat.url, model="tiny")
    wanted = {"methods": ["stated-number"], "short_words": 7, "name": "brief", "explain": ""}
    waiting = submit(editor, address(bank, "_new"), budget=50, afresh="on", **wanted)
    perform_all()
    again = link(editor.get(waiting.request["PATH_INFO"]), "Ask again")
    assert editor.get(again).context["form"]["budget"].value() == 50

    submit(editor, again, budget=10**6)
    perform_all()
    first, second = (job.arguments for job in Job.objects.order_by("pk"))
    assert second == first | {"budget": 10**6, "afresh": False}
    assert (
        editor.get(link(editor.get(address(bank)), "Ask again")).context["form"]["name"].value()
        == "brief"
    )
