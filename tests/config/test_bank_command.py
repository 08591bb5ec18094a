import json

import pytest

pytestmark = pytest.mark.django_db


@pytest.fixture
def items(tmp_path):
    path = tmp_path / "items.csv"
    path.write_bytes(
        "id;text;A;B;C;answer;AI Answer;AI confidence\n"
        "007;Café?;oui;non;non;1;2;4\n"
        "008;Thé?;oui;non;bof;1;1;7\n".encode("cp1252")
    )
    return path


FLAGS = ["--map", "question=text", "--answers-as", "from-1", "--confidence-scale", "1-7"]


def test_an_imported_bank_is_shown_as_json(cli, items):
    imported = cli("bank", "import", items, "--name", "drinks", *FLAGS)
    assert "Imported 2 items" in imported.stdout
    assert "'text' as question" in imported.stdout
    assert "guess: cp1252" in imported.stderr
    assert "line 2: two options are the same" in imported.stderr

    first, _ = json.loads(cli("bank", "show", "drinks", "--json").stdout)["items"]
    expected = {
        "id": "007",
        "question": "Café?",
        "options": {"A": "oui", "B": "non", "C": "non"},
        "answer": "A",
        "ai_answer": "B",
        "ai_confidence": 0.5,
    }
    assert {key: first[key] for key in expected} == expected


def test_banks_are_summarised_and_listed(cli, items):
    assert "relylab bank import" in cli("bank", "list").stdout
    cli("bank", "import", items, "--name", "drinks", "--description", "From a menu", *FLAGS)

    assert "AI's accuracy: 50.0% (1 of 2)" in cli("bank", "show", "drinks").stdout
    assert " ".join(cli("bank", "list").stdout.split()) == "drinks 2 items From a menu"
    assert json.loads(cli("bank", "list", "--json").stdout) == [
        {"name": "drinks", "items": 2, "description": "From a menu"}
    ]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], '--map "question=text"'),
        (FLAGS[:2], "--answers-as from-1"),
        (FLAGS[:4], "--confidence-scale 1-7"),
        (["--confidence-scale", "7-1"], "should be LOW-HIGH"),
        (["--encoding", "utf-8"], "items.csv, line 2"),
    ],
)
def test_a_mistake_fails_with_its_remedy_and_stores_nothing(cli, items, flags, message):
    result = cli("bank", "import", items, "--name", "drinks", *flags)
    assert result.exit_code != 0
    assert message in result.stderr

    missing = cli("bank", "show", "drinks", "--json")
    assert (missing.exit_code, missing.stdout) == (1, "")
    assert "no bank called 'drinks'" in missing.stderr
