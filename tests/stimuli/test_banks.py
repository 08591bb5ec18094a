import pytest

from relylab.errors import UserError
from stimuli.banks import bank_items, bank_names, get_bank, import_bank, install_starter_bank
from stimuli.models import BankItem

pytestmark = pytest.mark.django_db

HEADER = "id,question,A,B,answer,ai_answer,ai_confidence,level"


def test_items_come_back_as_they_were_read(table_file):
    path = table_file(HEADER, "z,Last?,x,y,B,A,0,hard", "a,First?,x,y,A,,,")
    imported = import_bank(path, name="quiz")

    assert bank_items("quiz") == imported.reading.items
    assert [(item.id, item.ai_confidence) for item in bank_items("quiz")] == [("z", 0), ("a", None)]
    assert str(imported) == "Imported 2 items as the bank 'quiz'."
    assert get_bank("quiz").description == "Imported from items.csv."


def test_importing_again_replaces_the_bank_and_says_so(table_file):
    import_bank(table_file(HEADER, "1,Old?,x,y,A,,,", "2,Gone?,x,y,A,,,"), name="quiz")
    imported = import_bank(table_file(HEADER, "1,New?,x,y,A,,,"), name="quiz")

    assert str(imported).startswith("Replaced the bank 'quiz' with 1 item.")
    assert [item.question for item in bank_items("quiz")] == ["New?"]
    assert bank_names() == ["quiz"]


def test_a_bad_file_changes_nothing(table_file):  # F20
    import_bank(table_file(HEADER, "1,Old?,x,y,A,,,"), name="quiz")
    with pytest.raises(UserError, match="line 3"):
        import_bank(table_file(HEADER, "1,New?,x,y,A,,,", "2,Bad?,x,y,E,,,"), name="quiz")
    assert [item.question for item in bank_items("quiz")] == ["Old?"]


def test_a_failure_while_storing_changes_nothing(table_file, monkeypatch):
    import_bank(table_file(HEADER, "1,Old?,x,y,A,,,"), name="quiz")
    monkeypatch.delattr(BankItem, "from_item")
    with pytest.raises(AttributeError):
        import_bank(table_file(HEADER, "1,New?,x,y,A,,,"), name="quiz")
    assert [item.question for item in bank_items("quiz")] == ["Old?"]


@pytest.mark.parametrize("name", [" ", "two\nlines", "x" * 101])
def test_a_name_is_one_short_line(table_file, name):
    with pytest.raises(UserError, match="1 to 100 characters"):
        import_bank(table_file(HEADER, "1,Fine?,x,y,A,,,"), name=name)


def test_a_missing_bank_gets_the_remedy():
    install_starter_bank()
    with pytest.raises(UserError, match=r"Did you mean 'starter'\?.*relylab bank import"):
        bank_items("startr")


def test_installing_the_starter_bank_spares_one_of_that_name(table_file):
    import_bank(table_file(HEADER, "1,Mine?,x,y,A,,,"), name="starter")
    assert [item.question for item in bank_items(install_starter_bank())] == ["Mine?"]
