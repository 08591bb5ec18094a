"""What the builder tells someone who has never seen the study's file."""

import pytest

from experiments.builder.differences import differences
from experiments.builder.generate import Context, settings_of
from experiments.builder.outline import step_lines
from experiments.builder.places import placed
from experiments.models import Study
from experiments.studies import load_study, new_study
from experiments.studyfile.reader import read_study
from experiments.studyfile.recruiting import Completion
from tests.experiments.builder.page import Page, data_of
from tests.support.database import draft
from tests.support.studies import CONSENT, advice, study_text

pytestmark = pytest.mark.django_db

TIED = """\
format: 1
slug: tied
title: Tied
participants: 10
advisers:
  ai: {kind: recorded}
timeline:
  - {type: consent, text: "Agreed?"}
  - &block
    type: advice
    name: main
    bank: starter
    adviser: ai
    trials: 4
    ask: [{every: 4, questions: [{type: text, name: trust, text: "Why?"}]}]
  - <<: *block
    name: short
    trials: 3
"""


def link(study, route, words):
    return f'href="/admin/experiments/study/{study.pk}/build/{route}/">{words}</a>'


def test_a_change_of_pay_links_the_texts_that_mention_it(admin_client):
    rules = {"type": "instructions", "name": "rules", "text": "A right answer earns 3 cents."}
    study = draft(CONSENT, rules, advice(), bonus={"cents_per_point": 3})
    note = f'say about points or money: <a class="underline" {link(study, "steps/1", "rules")}.'

    assert note not in Page(admin_client, study, "steps/2/").set("Feedback", True).save().text
    assert note in Page(admin_client, study, "steps/2/").set("Points", "2").save().response.text
    page = Page(admin_client, study, "settings/study/").set("Bonus, Cents per point", "4")
    assert note in page.save().response.text


def test_a_caution_names_the_step_that_it_is_about_though_the_line_is_anothers(admin_client):
    study = load_study(TIED, "tied.yaml").study
    said = f"{link(study, 'steps/2', 'the step “short”')}: &#x27;trust&#x27; is never asked"
    assert said in admin_client.get(f"/admin/experiments/study/{study.pk}/launch/").text

    page = Page(admin_client, study, "steps/0/").set("Text", "Do you agree?").save()
    assert said in page.response.text


@pytest.mark.parametrize("tab", ["change", "launch", "try", "bots/effects"])
def test_every_tab_puts_a_problem_by_its_step(admin_client, tab):
    study = draft(CONSENT, advice(bank="missing"))
    page = admin_client.get(f"/admin/experiments/study/{study.pk}/{tab}/")
    assert f"{link(study, 'steps/1', 'the step “main”')}: There is no bank" in page.text
    assert ", line " not in page.text


def test_any_line_has_a_place_and_what_is_said_of_it_stays_text():
    study = Study(pk=1, text=TIED, file_name="a (1).yaml")
    assert [placed(study, f"a (1).yaml, line {n}: <b>", linked=False) for n in (3, 6, 15, 18)] == [
        "In the study settings: &lt;b&gt;",
        "In the adviser “ai”: &lt;b&gt;",
        "In the step “main”: &lt;b&gt;",
        "In the step “short”: &lt;b&gt;",
    ]


def test_new_questions_are_not_copied_into_practice(admin_client):
    study = new_study("judge-advisor", slug="mine").study
    page = Page(admin_client, study, "steps/5/").press("add f.ask")
    page.set("f.ask.0.questions.0", "text").press("show")
    page.set("f.ask.0.questions.0.name", "why").set("f.ask.0.questions.0.text", "Why?")
    page.set("Shuffle options", True).save()

    steps = {step.get("name"): step for step in data_of(study)["timeline"]}
    assert "ask" in steps["main"].keys() - steps["practice"].keys()
    assert steps["practice"]["shuffle_options"] == "true"


def test_a_mapping_of_numbers_has_headings_and_takes_a_decimal_comma(admin_client):
    study = draft(advice(estimates=True, bands={3: 5}))
    page = Page(admin_client, study, "steps/0/")
    assert page.response.text.count('<span class="heading">') == 4  # and the verbal bands'
    page.set("f.bands.0~key", "2,5").press("Save")
    assert data_of(study)["timeline"][0]["bands"] == {"2.5": "5"}


@pytest.mark.parametrize(("bank", "tag"), [("starter-loans", "select"), ("starter", "input")])
def test_a_payoff_offers_the_options_that_all_items_share(admin_client, bank, tag):
    study = draft(advice(bank=bank, payoffs=[{"right": True, "points": 2}]))
    page = Page(admin_client, study, "steps/0/")
    assert page.field("f.payoffs.0.truth")["tag"] == tag
    assert ('<option value="Will repay">' in page.text) == (tag == "select")


def test_exclusion_rules_and_moderators_are_not_folded_away(admin_client):
    form = Page(admin_client, draft(), "settings/study/").response.context["form"]
    settings = {each.key: each for each in form.root.control.settings}
    rules = {each.key: each for each in settings["exclude"].slot.control.settings}
    shown = [settings["exclude"], settings["moderators"], rules["answers"]]
    assert {each.section for each in [*shown, *settings_of(Completion, Context())]} == {""}


def test_the_outline_has_words_for_tests_and_for_settings_within_settings():
    when = {"arm": {"none_of": "a"}, "about.age": {"at_least": "18"}}
    (line,) = step_lines({"timeline": [advice(when=when)]}, [])
    assert line.marks == ["only when arm is anything but a and about.age is at least 18"]

    rules = {"a": ["bars"], "b": [{"show": "bars", "confidence": {"at_most": 0.6}}]}
    step = advice(explain={"by": "arm", "values": rules})
    (row,) = differences(read_study(study_text(step, factors={"arm": ["a", "b"]}), "").design).rows
    assert row.cells == ["bars", "bars (only at this confidence: at most 0.6)"]
