"""The texts to rewrite: from a table, a plain file, a bank or the set that ships."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt

from relylab.errors import UserError, suggest
from relylab.tables import Table, match_roles, plain_name, read_table
from relylab.tables.decoding import decode
from relylab.tables.reader import read_bytes
from relylab.trials.selection import counted
from stimuli.items import Item
from stimuli.llm.prose import unmarked

MOST_TEXTS = 5_000
LONGEST_TEXT = 20_000
PLAIN_ENDINGS = (".txt", ".text", ".md", ".markdown", ".rtf", "")
ROLES = {"id": [], "text": ["sentence", "abstract", "finding", "passage", "original"]}
# Spreadsheets save tables as .txt too.
HEADING = re.compile(r'\s*(?:[^\t\r\n]*\t)*"?text"?[\t\r\n]', re.IGNORECASE)
LIKE_A_SENTENCE = re.compile(r".* .*[.!?][\"”’)]?|(?:\S+\s+){4}.*", re.DOTALL)
LIKE_MARKDOWN = re.compile(r"#{1,6} .*[^.\n]\n|[-*+] ")
SHIPPED = Path(__file__).with_name("sentences.txt")


@dataclass(frozen=True)
class Texts:
    name: str
    by_id: dict[str, str]
    notes: list[str]


def shipped_texts(limit: int | None = None) -> Texts:
    note = "No texts were given, so these are relylab's own: model-written, with invented findings."
    return replace(read_texts(SHIPPED, limit=limit), name="sample sentences", notes=[note])


def read_texts(
    path: Path,
    *,
    limit: int | None = None,
    mapping: Mapping[str, str] | None = None,
    **table_options: Any,
) -> Texts:
    ending = path.suffix.lower()
    if ending in (*PLAIN_ENDINGS, ".csv") and not (mapping or table_options.get("separator")):
        decoded = decode(read_bytes(path), path.name, table_options.get("encoding"))
        if decoded.text.lstrip().startswith("{\\rtf"):
            raise UserError(
                f"{path.name} is rich text (RTF), with formatting codes among its words. Save it "
                "as plain text. In TextEdit, that is Format, then Make Plain Text."
            )
        if HEADING.match(decoded.text):
            table_options["separator"] = "tab"  # in a lone column, commas belong to the texts
        elif ending in PLAIN_ENDINGS:
            return plain_texts(path.name, decoded.text, limit, decoded.notes)
    table = read_table(path, **table_options)
    columns = _columns(table, mapping or {})
    ids = table.frame[columns["id"]] if "id" in columns else [""] * len(table.frame)
    rows = zip(table.frame.index, ids, table.frame[columns["text"]], strict=True)
    named = [(name.strip() or table.place(row), text) for row, name, text in rows]
    if not mapping and _has_no_heading(table):
        table.notes.append("The first row reads like a text, so it was taken as one.")
        named.insert(0, ("first row", table.columns[0]))
    return _checked(table.name, named, table.notes, limit)


def plain_texts(
    name: str, content: str, limit: int | None = None, notes: Sequence[str] = ()
) -> Texts:
    """They are split at empty lines if there are any, and otherwise at every line."""
    content = re.sub(r"\r\n?", "\n", content).strip()
    if name.lower().endswith((".md", ".markdown")) or LIKE_MARKDOWN.match(content):
        texts, each = _markdown_paragraphs(content), "paragraph or list item"
        notes = [*notes, "Left out any Markdown headings, rules, tables and code."]
    else:
        texts, each = re.split(r"\n\s*\n", content), "paragraph"
    if len(texts) == 1:
        texts, each = texts[0].split("\n"), "line"
    numbered = ((str(number), text) for number, text in enumerate(texts, 1))
    return _checked(name, numbered, [*notes, f"Read each {each} of {name} as one text."], limit)


def bank_columns(items: Sequence[Item]) -> list[str]:
    """Those that hold any text."""
    names = dict.fromkeys(["question", "explanation", *(n for i in items for n in i.extra)])
    return [name for name in names if any(_cell(item, name) for item in items)]


def bank_texts(
    bank: str, items: Sequence[Item], column: str = "question", limit: int | None = None
) -> Texts:
    if plain_name(column) not in map(plain_name, known := bank_columns(items)):
        raise UserError(f"The bank '{bank}' has no texts in '{column}'. {suggest(column, known)}")
    return _checked(bank, ((item.id, _cell(item, column)) for item in items), [], limit)


def _markdown_paragraphs(content: str) -> list[str]:
    content = content.replace("\0", "").replace("\N{NO-BREAK SPACE}", " ")  # as after a bullet
    # Indented lines are more often prose than code.
    tokens = MarkdownIt("commonmark").enable("table").disable("code").parse(content)
    return [unmarked(b.content) for a, b in pairwise(tokens) if a.type == "paragraph_open"]


def _cell(item: Item, column: str) -> str:
    own = {"question": item.question, "explanation": item.explanation}
    return own.get(plain_name(column)) or item.column(column)


def _has_no_heading(table: Table) -> bool:
    return len(table.columns) == 1 and bool(LIKE_A_SENTENCE.fullmatch(table.columns[0]))


def _columns(table: Table, mapping: Mapping[str, str]) -> dict[str, str]:
    columns = match_roles(table.columns, ROLES, mapping)
    others = [column for column in table.columns if column != columns.get("id")]
    if "text" not in columns:
        if len(others) != 1:
            raise UserError(
                f"{table.name} has no column called text. Rename the one that holds the texts. "
                "Or name it, as in --map text=COLUMN. "
                f"Its columns are: {', '.join(table.columns[:40])}."
            )
        if not _has_no_heading(table):
            table.notes.append(f"Read the texts from the column headed '{others[0][:80]}'.")
        columns["text"] = others[0]
    return columns


def _checked(
    name: str, rows: Iterable[tuple[str, str]], notes: list[str], limit: int | None
) -> Texts:
    ids: dict[str, str] = {}
    skipped = {"empty": 0, "repeated": 0}
    for key, raw in rows:
        text = raw.replace("\r\n", "\n").replace("\0", "").strip()
        if not text or text in ids:  # a copy would count as further evidence
            skipped["repeated" if text else "empty"] += 1
        elif len(ids) != limit:
            ids[text] = key
    by_id = {key: text for text, key in ids.items()}
    if not ids:
        raise UserError(f"{name} has no texts. Put one on each line, or in a column called text.")
    if len(by_id) < len(ids):
        twice = next(key for text, key in ids.items() if by_id[key] != text)
        raise UserError(f"{name} has two texts with the id '{twice}'. Give each its own.")
    if len(ids) > MOST_TEXTS:
        raise UserError(
            f"{name} has {len(ids):,} texts, and the limit is {MOST_TEXTS:,}. Take the first ones "
            "with --limit, or use fewer."
        )
    if long := [f"'{key}' has {len(t):,}" for key, t in by_id.items() if len(t) > LONGEST_TEXT]:
        raise UserError(
            f"{name}: a text can have up to {LONGEST_TEXT:,} characters. Shorten these:", long
        )
    left_out = [f"Left out {counted(n, f'{kind} text')}." for kind, n in skipped.items() if n]
    return Texts(name, by_id, [*notes, *left_out])
