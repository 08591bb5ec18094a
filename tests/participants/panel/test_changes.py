"""Withdrawals, edits and restores, in the middle of a panel."""

import pytest
from django.urls import reverse

from experiments.editing import edit_study
from experiments.studies import load_study, open_study, pause_study
from operations.backup.saving import save
from participants.panel import fitting, links
from participants.panel.models import Case, Question
from participants.panel.overview import Overview
from participants.panel.roster import members_of
from participants.rights import scrubbing
from participants.rights.forgetting import forget_ids, with_ids
from participants.rights.withdrawing import withdraw
from relylab.errors import UserError
from tests.operations.backup.sites import lose_everything
from tests.participants.panel.support import (
    EXAMPLE,
    NO,
    STEP,
    YES,
    Bench,
    import_cases,
    panel_text,
    tab,
    words,
)
from tests.support.jobs import perform_all
from tests.support.studies import study_text

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def no_scrubbing(monkeypatch):
    """A withdrawal's VACUUM can't run inside a test's transaction."""
    monkeypatch.setattr(scrubbing, "is_due", lambda: False)


def test_a_withdrawal_erases_the_labels_and_all_that_came_of_them(fits):
    bench = Bench(items=2)
    a, b, c = bench.warmed_up()
    b.work(NO)
    a.work(NO)
    assert bench.states() == ["decided"] * 2

    withdraw(b.run, by=None)
    assert bench.panel.fit == {}
    assert not any(case.consensus or case.unasked or case.certainty for case in Case.objects.all())
    assert not Question.objects.exclude(certainty=None).exists()
    assert not Question.objects.filter(seat__place=1).exists()
    assert [row.get("expert_b") for row in bench.rows("labels")] == [None, None]

    perform_all()
    assert fits[-1] == {"votes": [[0, -1, 0], [1, -1, -1]], "after": None}
    assert bench.rows()[1]["certainty"] == pytest.approx(1 - 0.2549, abs=0.02)
    assert (c.work(NO), bench.states()) == ([1], ["decided"] * 2)


def all_told_that_they_are_done():
    """Only b has labelled the second item."""
    bench = Bench(items=2, error_rate=0.15)
    a, b, c = bench.warmed_up()
    assert (b.work(), a.work(), c.work()) == ([1], [], [])
    assert a.stage == b.stage == c.stage == "done"
    return bench, a, b, c


def test_after_a_late_withdrawal_an_expert_who_has_not_gone_on_is_asked_again(admin_client):
    bench, a, b, c = all_told_that_they_are_done()
    assert a.look().stage == "done"
    c.do()
    withdraw(b.run, by=None)
    perform_all()
    text = words(admin_client.get(tab(bench.study)).text)
    assert "1 falls short of the error rate, 1 of them with no expert's label" in text
    assert "a was told that their part is done" in text
    assert "Nobody on this panel" not in text

    assert (a.look().place, a.label().stage) == (1, "done")
    assert bench.states() == ["decided", "settled"]
    overview = Overview(bench.panel, bench.now)
    assert (overview.answers, overview.everyone, overview.saved) == (3, 4, 1)  # c's, and not b's


def test_after_a_withdrawal_that_nobody_can_make_good_the_tab_says_what_to_do(admin_client):
    bench, a, b, c = all_told_that_they_are_done()
    a.do()
    c.do()
    withdraw(b.run, by=None)
    perform_all()
    text = words(admin_client.get(tab(bench.study)).text)
    assert "1 of 2 items is finished." in text
    assert "run a copy of this study" in text
    assert "Mark as" not in text


def test_an_expert_who_has_gone_on_to_the_debrief_is_not_waited_for():
    text = study_text(STEP | {"warm_up": 1}, {"type": "debrief", "text": "Bye"}, advisers={})
    bench = Bench(items=2)
    bench.study = load_study(text, "study.yaml").study
    a = bench.join("a")
    a.work()
    assert members_of(bench.panel, bench.now)[0].presence == "dismissed"
    assert a.do().screen["type"] == "debrief"
    assert members_of(bench.panel, bench.now)[0].presence == "done"


def test_a_withdrawal_is_warned_of_and_leaves_no_link_to_send(admin_client, cli):
    bench = Bench()
    a, key = bench.join("a"), links.experts_of(bench.study)[0].key
    page = admin_client.get(
        reverse("admin:study_withdraw", args=[bench.study.pk]), {"run": a.run.pk}
    )
    assert "nobody can take their place" in page.text
    assert "frees its place" not in page.text

    withdraw(a.run, by=None)
    text = admin_client.get(tab(bench.study)).text
    assert (key in text, text.count("Mark as away")) == (False, 2)
    assert "a\t(has withdrawn)" in cli("panel", "links", "study").output
    with pytest.raises(UserError, match="a has withdrawn"):
        links.set_away(bench.study, "a", away=True)


def test_a_fit_that_saw_withdrawn_labels_is_never_stored(monkeypatch):
    bench = Bench()
    a = bench.join("a").label()
    monkeypatch.setattr(fitting, "learn", lambda *_, **__: withdraw(a.run, by=None) and EXAMPLE)
    perform_all()
    assert (bench.panel.fit, bench.panel.lacks_a_fit) == ({}, False)


def test_removing_an_id_ends_the_link_and_keeps_the_labels():
    bench = Bench()
    bench.join("a").label(YES).do(leave_study=True)
    forget_ids(bench.study, with_ids(bench.study), by=None)
    assert [bool(each.key) for each in links.experts_of(bench.study)] == [False, True, True]
    assert bench.rows("labels")[0]["expert_a"] == "Yes"
    with pytest.raises(UserError, match="has been removed"):
        links.replace_link(bench.study, "a")


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (panel_text(experts=["a", "b", "d"]), "the list of experts"),
        (panel_text(warm_up=2), "the warm-up"),
        (panel_text(name="other"), "the name of the panel's step"),
        (study_text({"type": "debrief", "text": "Bye"}), "the panel's step"),
    ],
)
def test_an_edit_that_would_spoil_the_labels_is_refused_once_an_expert_has_begun(text, named):
    bench = Bench()
    load_study(text, "study.yaml")
    load_study(panel_text(), "study.yaml")
    bench.join("a")
    with pytest.raises(UserError, match=f"can't change now: {named}"):
        edit_study(bench.study, text, review=True)  # before any review, and not after it
    pause_study(bench.study)
    with pytest.raises(UserError, match=f"can't change now: {named}"):
        load_study(text, "study.yaml")


def test_the_review_of_a_panels_edit_says_whom_it_reaches(admin_client):
    study = Bench().study
    sent = {"text": panel_text(error_rate=0.2), "based_on": study.edition, "reviewed": "none yet"}
    text = admin_client.post(reverse("admin:study_edit", args=[study.pk]), sent).text
    assert "holds for every expert at once" in text
    assert "keep theirs" not in text


def test_reopening_on_a_changed_bank_is_refused():
    bench = Bench()
    bench.join("a")
    import_cases([0.7] * 4)
    with pytest.raises(UserError, match="the items of the bank 'cases'"):
        edit_study(bench.study, panel_text(), review=True)
    pause_study(bench.study)
    with pytest.raises(UserError, match="the items of the bank 'cases'"):
        open_study(bench.study)


def test_a_new_error_rate_applies_to_items_that_had_settled():
    bench = Bench(items=2, error_rate=0.4)
    b = bench.warmed_up()[1]
    assert bench.states()[1] == "settled"
    load_study(panel_text(error_rate=0.1), "study.yaml")
    assert b.settle().place == 1


@pytest.mark.django_db(transaction=True)
def test_a_backup_restores_a_panel_whole(cli, tmp_path, settings):
    settings.MEDIA_ROOT, settings.LOCALE_PATHS = settings.HOME / "media", [settings.HOME / "locale"]
    bench = Bench(items=2)
    a, b, _ = (each.settle() for each in bench.warmed_up())
    before = bench.rows(), bench.panel.fit, [each.key for each in links.experts_of(bench.study)]
    save(tmp_path / "site.zip")
    lose_everything()
    assert cli("restore", tmp_path / "site.zip").exit_code == 0
    after = bench.rows(), bench.panel.fit, [each.key for each in links.experts_of(bench.study)]
    assert after == before
    b.label()
    assert a.look().place == 1
