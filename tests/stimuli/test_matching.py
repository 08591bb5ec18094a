import pytest

from stimuli.matching import match


@pytest.mark.parametrize(
    ("typed", "accepted", "expected"),
    [
        ("the  BEATLES!", "Beatles", "right"),
        ("Sao-Paulo", "São Paulo", "right"),
        ("oconnor", "O’Connor", "right"),
        ("U.S.A.", "USA", "right"),
        ("1,000", "1000", "right"),
        ("１２", "12", "right"),
        ("The", "the", "right"),
        ("Shakespear", "Shakespeare", "doubtful"),
        ("Einstein", "Albert Einstein", "doubtful"),
        ("not Paris", "Paris", "doubtful"),
        ("5", "-5", "wrong"),
        ("31.4", "3.14", "wrong"),
        ("1 2", "12", "doubtful"),
        ("C", "C++", "wrong"),
        ("C", "C#", "wrong"),
        ("か", "が", "wrong"),
        ("?", "Paris", "wrong"),
    ],
)
def test_match(typed, accepted, expected):
    assert match(typed, [accepted]) == expected
