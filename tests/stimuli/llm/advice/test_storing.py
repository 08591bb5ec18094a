from random import Random

import pytest

from core import audit
from experiments.advisers.recorded import Recorded
from relylab.errors import UserError
from stimuli.banks import bank_items, get_bank, import_bank, update_item
from stimuli.editions import edition_of, items_of
from stimuli.llm.advice.advice import ItemAdvice
from stimuli.llm.advice.models import model_advisers
from stimuli.llm.advice.storing import store_advice

pytestmark = pytest.mark.django_db

BARE = ["id,question,A,B,answer,year", "q1,Up?,Yes,No,A,1", "q2,Down?,Yes,No,B,2"]
ADVISED = [
    "id,question,A,B,answer,ai_answer,ai_confidence,explanation_long,p_A,p_B",
    "q1,Up?,Yes,No,A,A,0.9,Imported.,0.9,0.1",
    "q2,Down?,Yes,No,B,A,0.6,Imported too.,0.6,0.4",
]


def said(answer="B", confidence=0.7, text="Because."):
    advice = ItemAdvice(answer=answer, confidence=confidence, explanations={"explanation": text})
    return {"q1": advice, "q2": advice}


def store(advice, asked=None, model="org/Tiny-1B", **how):
    asked = asked or bank_items("mine")
    return store_advice(get_bank("mine"), asked, advice, model=model, method="p-true", **how)


def heard(columns=None):
    advice = Recorded(columns=columns).advise(bank_items("mine"), Random(0))
    return [(each.answer, each.confidence, each.explanation) for each in advice]


def edit(code, **changes):
    row = get_bank("mine").items.get(code=code)
    assert update_item(row, row.to_item().model_copy(update=changes))


@pytest.fixture
def bare(table_file):
    return import_bank(table_file(*BARE), name="mine").bank


@pytest.fixture
def advised(table_file):
    return import_bank(table_file(*ADVISED), name="mine").bank


def test_a_bank_with_no_advice_gets_it_as_its_own(bare):
    addresses = list(bare.items.values_list("pk", flat=True))
    assert items_of(edition_of(bare))[0].ai_answer is None
    stored = store(said(confidence=1 / 3))
    assert heard() == [("B", 1 / 3, "Because.")] * 2
    assert items_of(edition_of(get_bank("mine")))[0].ai_answer == "B"
    assert bank_items("mine")[0].extra == {"year": "1"}
    assert list(bare.items.values_list("pk", flat=True)) == addresses
    assert (stored.adviser.model, stored.adviser.method) == ("org/Tiny-1B", "p-true")
    assert "org/Tiny-1B on 2 of 2 items" in audit.history(bare).first().text


@pytest.mark.parametrize("confidence", [0.0, 1e-07, 0.7, 1.0])
def test_imported_advice_stays_and_the_model_takes_its_own_name(advised, confidence):
    before = heard()
    assert store(said(confidence=confidence)).adviser.name == "tiny_1b"
    assert heard() == before
    assert heard("tiny_1b") == [("B", confidence, "Because.")] * 2


def test_imported_advice_goes_only_when_asked_and_then_all_of_it(advised):
    with pytest.raises(UserError, match="holds imported advice"):
        store(said(), name="main")
    store(said(), name="main", replace=True)
    assert heard() == [("B", 0.7, "Because.")] * 2
    assert bank_items("mine")[0].extra == {}


def test_another_model_displaces_nobody(bare):
    store(said("A"))
    assert store(said("B"), model="other").adviser.name == "other"
    assert store(said("B"), model="elsewhere/other").adviser.name == "other_2"
    with pytest.raises(UserError, match="holds the advice of org/Tiny-1B"):
        store(said(), model="other", name="main")
    assert heard()[0][0] == "A"


def test_edits_outlast_new_advice_until_it_is_told_to_replace_them(bare):
    store(said())
    edit("q1", explanation="Mine.")
    assert store(said(confidence=0.2, text="Anew.")).kept == ["q1"]
    assert heard() == [("B", 0.2, "Mine."), ("B", 0.2, "Anew.")]
    store(said("A", 0.4, "For A."))
    assert heard() == [("B", 0.2, "Mine."), ("A", 0.4, "For A.")]
    store(said("A", 0.4, "For A."), replace=True)
    assert heard() == [("A", 0.4, "For A.")] * 2


def test_an_item_that_changed_meanwhile_gets_no_advice(bare):
    asked = bank_items("mine")
    edit("q1", options={"A": "No", "B": "Yes"})
    edit("q2", answer="A")  # which the model never sees
    assert store(said(), asked).missing == {"q1": "changed"}
    assert [(i.ai_answer, i.answer) for i in bank_items("mine")] == [(None, "A"), ("B", "A")]


def test_advice_that_was_imported_meanwhile_is_not_taken_for_the_models(bare, table_file):
    asked = bank_items("mine")
    store(said())
    import_bank(table_file(*ADVISED), name="mine")
    assert not model_advisers(bare).exists()
    with pytest.raises(UserError, match="holds imported advice"):
        store(said(), asked, name="main")


def test_an_answer_without_a_confidence_is_no_advice(bare):
    advice = said() | {"q2": ItemAdvice(answer="A", lack="unreadable")}
    assert store(advice).missing == {"q2": "unreadable"}
    assert bank_items("mine")[1].ai_answer is None
    with pytest.raises(UserError, match=r"Nothing was stored.*refused \(1\)"):
        store({"q1": ItemAdvice(lack="refused")})
    assert bank_items("mine")[0].ai_answer == "B"


@pytest.mark.parametrize("name", ["explanation", "!!!"])
def test_a_name_that_would_be_misread_is_refused(bare, name):
    with pytest.raises(UserError, match="adviser"):
        store(said(), name=name)
