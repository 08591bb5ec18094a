"""Banks with no right answers."""

import pytest
from PIL import Image

from experiments.paradigms.expert_labels.bank import probabilities_of
from relylab.errors import UserError
from stimuli.banks import import_bank
from stimuli.item_form import ItemForm
from stimuli.llm.answering import Questioning, questions_of
from stimuli.reading import read_bank
from stimuli.recorded import advice_records
from stimuli.review import reviewed

RATED = "question,p_cat,p_dog\nIt purrs.,0.9,0.1\nIt fetches.,0.2,0.8\n"
BARE = "question,A,B\nIt purrs.,cat,dog\nIt fetches.,cat,dog\n"


@pytest.fixture
def file(tmp_path):
    def write(text):
        (path := tmp_path / "pets.csv").write_text(text)
        return path

    return write


def items_in(path, **how):
    with read_bank(path, **how) as reading:
        assert any("only an expert panel" in note for note in reading.notes)
        return reading.items


def test_columns_of_probabilities_name_the_classes(file):
    first, _ = items_in(file(RATED))
    assert (first.options, first.answer) == ({"A": "cat", "B": "dog"}, "")
    assert probabilities_of(first) == [0.9, 0.1]


def test_images_with_coded_classes(file, tmp_path):
    Image.new("RGB", (2, 2)).save(tmp_path / "one.png")
    path = file("image,p_0,p_1\none.png,0.25,0.75\n")
    [item] = items_in(path, options=["1=Fracture", "0=Normal"])
    assert item.image
    assert (list(item.options.values()), probabilities_of(item)) == (
        ["Fracture", "Normal"],
        [0.75, 0.25],
    )


@pytest.mark.parametrize(
    "text",
    [
        BARE,
        "question,A,B,answer\nIt purrs.,cat,dog,\nIt fetches.,cat,dog,\n",
        "question,p_cat,p_dog,Correct\nIt purrs.,0.9,0.1,cat\n",
    ],
)
def test_answers_are_left_out_only_on_request_where_they_may_have_been_missed(file, text):
    with pytest.raises(UserError, match="--no-answers"):
        items_in(file(text))
    assert {item.answer for item in items_in(file(text), no_answers=True)} == {""}


def test_the_upload_page_reads_them_too(file):
    with reviewed(file(RATED), {}) as review:
        assert review.reading
    with reviewed(file(BARE), {}) as review:
        assert "tick the “No right answers” setting" in review.problems[-1]
        assert review.needs_settings()
    with reviewed(file(BARE), {"no_answers": "on"}) as review:
        assert review.reading


def test_no_model_is_scored_on_them(file):
    with pytest.raises(UserError, match="has no right answer"):
        questions_of(items_in(file(RATED)), Questioning())


@pytest.mark.django_db
def test_a_stored_one_has_no_accuracy_and_can_be_edited(file):
    text = "question,p_cat,p_dog,ai_answer\nIt purrs.,0.9,0.1,cat\n"
    bank = import_bank(file(text), name="pets").bank
    assert advice_records(bank) == []
    shown = ItemForm(stored := bank.items.get())
    sent = {field.name: field.value() or "" for field in shown}
    assert ItemForm(stored, sent | {"question": "It mews."}).is_valid()


def test_the_upload_page_and_the_import_say_that_those_columns_are_the_classifiers(file):
    path = file("question,p_cat,p_dog,source\nIt purrs.,0.9,0.1,x\nIt fetches.,0.2,0.8,y\n")
    with reviewed(path, {}) as review:
        assert [field.choices[0][1] for field in review.columns.fields.values()][1:] == [
            "Classifier's probability of “cat”",
            "Classifier's probability of “dog”",
            "Keep as an extra column",
        ]
        assert review.reading.describe_columns().endswith(
            "The classifier's probabilities: p_cat, p_dog. Kept as extras: source."
        )
