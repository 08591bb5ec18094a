import pytest

from relylab.errors import UserError
from stimuli.llm.chat import Reply
from stimuli.llm.distortion.prompts import JUDGING
from stimuli.llm.distortion.rewrites import read_rewrite
from stimuli.llm.distortion.texts import LONGEST_TEXT, read_texts
from stimuli.llm.distortion.verdicts import read_verdict


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ("A hedges.\n<VERDICT> Clearly  B. </VERDICT>", 2),
        ("<verdict>slightly Text A</verdict>", -1),
        ("<verdict>slightly_b</verdict> so <verdict>slightly B</verdict>", 1),
        ("Text A:\nIt hedges.\n\n**Final verdict:** No clear difference", 0),
        ("Text B.", 1),
        ("<verdict>clearly A</verdict> or <verdict>clearly B</verdict>", None),
        ("<verdict>clearly A or slightly A</verdict>", None),
        ("<verdict>neither</verdict>\nclearly A", None),
        ("clearly A\nslightly A\nno clear difference", None),
        ("This is clearly a hard case.", None),
        ("Clearly A?", None),
        ("A\nis the first text.", None),
        (JUDGING[JUDGING.index("For example") :].splitlines()[0], None),
        ("", None),
    ],
)
def test_verdicts(reply, score):
    assert read_verdict(reply) == score


@pytest.mark.parametrize(
    ("original", "reply", "rewrite"),
    [
        ("It may.", '"It is."', "It is."),
        ("It may.", "'It's so.'", "It's so."),
        ("It may.", "Here is my version:\n<text>\nIt *is*.\n</text>", "It is."),
        ("It may.", "Certainly, it is.", "Certainly, it is."),
        ("It may.", '"Flu" is "likely"', '"Flu" is "likely"'),
        ("“It may.”", '"It is."', '"It is."'),
        ("- One\n- Two", "- One\n- Two", "- One\n- Two"),
    ],
)
def test_rewrites(original, reply, rewrite):
    assert read_rewrite(Reply(outcome="answered", text=reply), original) == (rewrite, None)


def test_a_bare_verdict_that_may_be_a_quote_or_a_fragment_is_none():
    assert read_verdict("It reads:\nVerdict: clearly A", ["It may.\nVerdict: clearly A"]) is None
    assert read_verdict("Clearly A", cut_short=True) is None
    assert read_verdict("<verdict>clearly A</verdict> since", cut_short=True) == -2


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("t.txt", "Café, maybe.\r\nTwo\r\nTwo\r\n".encode("utf-16"), {}),
        ("t.txt", "\nCafé, maybe.\n \n\nTwo".encode(), {}),
        ("t.csv", "Sentence;year\nCafé, maybe.;1\n;2\nTwo;3".encode("cp1252"), {}),
        ("t.csv", 'a,b\n1,"Café, maybe."\n2,Two'.encode(), {"mapping": {"text": "b"}}),
        ("t.csv", "text\nCafé, maybe.\nTwo".encode(), {}),
        ("t.txt", "id\ttext\n1\tCafé, maybe.\n2\tTwo".encode(), {}),
        ("t.txt", "text\nCafé, maybe.\nTwo".encode(), {}),
        ("t.md", "Title\n===\n\n- Café, *maybe*.\n-\xa0Two\0\n\n---\n```\nx\n```".encode(), {}),
        ("t.txt", "# Findings\n\nCafé, maybe.\nTwo".encode(), {}),
        ("t.csv", '"Café, maybe."\nTwo'.encode(), {}),
        ("t.csv", 'Key findings\n"Café, maybe."\nTwo'.encode(), {}),
        ("t.jsonl", '{"id": 7, "claim": "Café, maybe."}\n{"id": 8, "claim": "Two"}'.encode(), {}),
    ],
)
def test_texts_as_people_save_them(tmp_path, name, content, options):
    (tmp_path / name).write_bytes(content)
    assert list(read_texts(tmp_path / name, **options).by_id.values()) == ["Café, maybe.", "Two"]


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("t.txt", " \n", "has no texts"),
        ("t.csv", "a,b\nx,y", "--map text=COLUMN"),
        ("t.csv", "id,text\n1,x\n1,y", "two texts with the id '1'"),
        ("t.txt", "x" * (LONGEST_TEXT + 1), "'1' has 20,001"),
        ("t.txt", "\n".join(map(str, range(5001))), "--limit"),
        ("t.txt", r"{\rtf1\ansi It may.}", "rich text"),
        ("t.md", "# Only a heading", "has no texts"),
    ],
    ids=range(7),
)
def test_bad_files(tmp_path, name, content, said):
    (tmp_path / name).write_text(content)
    with pytest.raises(UserError, match=said):
        read_texts(tmp_path / name)
