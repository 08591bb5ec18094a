import pytest

from experiments.questionnaires.reading import read_questionnaire
from relylab import UserError
from tests.support.docs import code_blocks


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **how):
        (path := tmp_path / "scale.csv").write_bytes(text.encode(encoding))
        return read_questionnaire(path, **how)

    return read


def brief(reading):
    return [(key, s.text, s.reverse, s.subscale) for key, s in reading.statements.items()]


def test_the_docs_example(read):
    reading = read(*code_blocks("questionnaires.md", "csv"))
    assert brief(reading) == [
        ("maps", "I check a route that an app suggests.", False, "checking"),
        ("spelling", "I accept corrections unread.", True, "checking"),
    ]
    assert (reading.labels, reading.notes) == (["Never", "Sometimes", "Always"], [])


def test_a_messy_file(read):
    reading = read(
        "Item;Statement;Reverse-scored;Factor;Notes;Licence\r\n"
        "Q1.; J'aime les cafés ;-;Open mind;;CC0\r\n"
        ";;;;;\r\n"
        "Q2.;I give up. (R);;open mind;hm;\r\n"
        "Q3.;I doubt it;X;n/a;;\r\n",
        encoding="cp1252",
    )
    assert brief(reading) == [
        ("Q1", "J'aime les cafés", False, "Open_mind"),
        ("Q2", "I give up.", True, "Open_mind"),
        ("Q3", "I doubt it", True, None),
    ]
    assert reading.licence == "CC0"
    assert all(said in " ".join(reading.notes) for said in ("line 4", "'Q1.' is Q1", ": Notes"))


@pytest.mark.parametrize(
    ("column", "forward", "reverse"),
    [
        ("reverse", "0", "1"),
        ("reverse", "FALSE", "TRUE"),
        ("reverse", "", "R"),
        ("reverse", "1", "-1"),
        ("keyed", "+", "-"),
        ("direction", "1", "−"),
        ("key", "+", "-"),
    ],
)
def test_ways_of_writing_a_reverse_key(read, column, forward, reverse):
    reading = read(f"item,{column}\nOne,{forward}\nTwo,{reverse}")
    assert brief(reading) == [("1", "One", False, None), ("2", "Two", True, None)]


@pytest.mark.parametrize(
    "text",
    [
        'text,scale\nOne,"No, Maybe, Yes"\nTwo,"No, Maybe, Yes"',
        'text,anchors\nOne,"No\nMaybe\nYes"\nTwo,',
        "text,labels\nOne,No\nTwo,Maybe\n,Yes",
        "text,label 1,label 2,label 3\nOne,No,Maybe,Yes\nTwo,,,",
    ],
)
def test_ways_of_writing_the_labels(read, text):
    reading = read(text)
    assert (reading.labels, len(reading.statements)) == (["No", "Maybe", "Yes"], 2)


def test_a_subscale_is_one_however_its_accent_was_typed(read):
    reading = read("text,subscale\nOne\0,Méfiance\nTwo,Me\u0301fiance")
    assert brief(reading) == [("1", "One", False, "Méfiance"), ("2", "Two", False, "Méfiance")]


def test_every_bad_row_is_listed(read):
    with pytest.raises(UserError) as refusal:
        read("key,text,reverse\na,One,\na,Two,\nb,,yes\nc,Four,perhaps\nd,Five (R),no\ne,Six,yes")
    assert [problem.removeprefix("scale.csv, ")[:28] for problem in refusal.value.problems] == [
        "line 3: the key 'a' is on li",
        "line 4: the statement is emp",
        "line 5: 'perhaps' doesn't sa",
        "line 6: it ends in a reverse",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Frage,Nummer\nEins,1", "no column of statements"),
        ("text,reverse\nOne,\nTwo,-", "could mean reversed or not"),
        ("text,labels\nOne,No|Yes\nTwo,Never|Always", "different labels"),
        ("text\n" + "More\n" * 301, "holds from 1 to 300"),
    ],
)
def test_what_cant_be_guessed_is_refused(read, text, message):
    with pytest.raises(UserError, match=message):
        read(text)
