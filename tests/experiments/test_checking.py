"""Cached checks are never stale, and don't read a bank again without need."""

from functools import partial

import pytest
from django.db import connection

from experiments.advisers.recorded import Recorded
from experiments.checking import Snapshot
from experiments.models import Study
from experiments.studies import create_study, load_study, open_study, rehearsal_version
from experiments.studyfile.reader import read_study
from stimuli.banks import import_bank, update_item
from stimuli.browsing import list_items
from tests.experiments.builder.page import Page
from tests.support.studies import CONSENT, advice, study_text

pytestmark = pytest.mark.django_db


@pytest.fixture
def store(tmp_path):
    def store(*questions):
        rows = [f"{question},Yes,No,A,B,0.7" for question in questions]
        file = tmp_path / "quiz.csv"
        file.write_text("\n".join(["question,A,B,answer,ai_answer,ai_confidence", *rows]))
        return import_bank(file, name="quiz").bank

    return store


def snapshot(*steps):
    return Snapshot.of(read_study(study_text(*steps), "s.yaml"))


def problems(*steps, suggestions=()):
    return " ".join(snapshot(*steps).problems(suggestions).listed())


def edit(bank, **changes):
    stored = bank.items.first()
    assert update_item(stored, stored.to_item().model_copy(update=changes))
    bank.refresh_from_db()


def test_a_check_follows_every_change_to_the_bank(store):
    step = advice(bank="quiz", trials=2)
    assert "Did you mean 'quid'" in problems(step, suggestions=["quid"])
    assert "quid" not in problems(step)
    store("One?")
    assert "2 items are needed" in problems(step)
    bank = store("One?", "Two?")
    assert problems(step) == ""
    digest = snapshot(step).digest()
    edit(bank, ai_answer=None)
    assert "needs an ai_answer" in problems(step)
    assert snapshot(step).digest() != digest
    bank.delete()
    assert "there is no bank 'quiz'" in problems(step)


def test_only_an_edit_to_the_steps_that_use_a_bank_checks_its_items_again(store, monkeypatch):
    store("One?", "Two?")
    step, advised, advise = advice(bank="quiz", trials=2), [], Recorded.advise
    monkeypatch.setattr(Recorded, "advise", lambda *given: advised.append(1) or advise(*given))
    assert problems(step) == ""
    assert advised
    advised.clear()
    assert problems(step) == problems(CONSENT, step) == ""
    assert not advised

    dots = {"type": "advice", "name": "dots", "dots": {}, "trials": 1, "adviser": "nobody"}
    assert "no adviser 'nobody'" in problems(step, dots)
    assert "other steps may use 2" in problems(step, advice(name="more", bank="quiz", trials=1))


def test_a_search_follows_every_change_to_the_bank(store):
    def found(bank):
        return [item.question for item in list_items(bank, search="two").items]

    bank = store("One?", "Two?")
    assert found(bank) == ["Two?"]
    edit(bank, question="Twenty-two?")
    assert found(bank) == ["Twenty-two?", "Two?"]
    assert found(store("Three?")) == []


def test_no_bank_is_checked_while_participants_wait_for_a_lock(admin_client, store, monkeypatch):
    store("One?", "Two?", "Three?", "Four?")
    depths, advise = [], Recorded.advise

    def spy(*arguments):
        depths.append(len(connection.savepoint_ids))  # the test's own transaction has none
        return advise(*arguments)

    monkeypatch.setattr(Recorded, "advise", spy)
    text = partial(study_text, CONSENT)
    study = create_study(text(advice(bank="quiz", trials=1)), "s.yaml").study
    for change in [
        lambda: load_study(text(advice(bank="quiz", trials=2)), "s.yaml"),
        lambda: Page(admin_client, study, "steps/1/").set("Trials", "3").save(),
        lambda: store("A?", "B?", "C?") and rehearsal_version(Study.objects.get()),
        lambda: store("D?", "E?", "F?") and open_study(Study.objects.get()),
    ]:
        assert set(depths) == {0}
        depths.clear()
        change()
    assert set(depths) == {0}
