"""Take a chat model's Markdown, greetings and farewells off its words."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Literal, NamedTuple

FENCE = re.compile(r"\s*```[\w+-]*\s*")
RULE = re.compile(r"\s*([-*_])\1{2,}\s*")
LEAD = re.compile(r" *(?:#{1,6}|[-*+•]|\d{1,2}[.)]|>(?! +\d)) +")
CODE = re.compile(r"(?<!`)(`{1,3})([^`]+)\1(?!`)")
LINK = re.compile(r"\[([^\[\]]+)\]\((https?://(?:[^\s()\0]|\([^\s()\0]*\))+)\)")
TAGS = "b|i|u|em|strong|p|span|code"
TAGGED = re.compile(rf"<({TAGS})>(.{{1,500}}?)</\1>")
BREAK = re.compile(r"<br ?/?>(?! (?:tag|element))")
# Marks that touch a letter, digit or bracket on their outer side are sums or names, as is __init__.
OPENS = r"(?<![A-Za-z0-9)\]*_\\/.^])(?!__[a-z_]+__)(\*{1,3}|(?<!\w)_{1,3})(?=[^\s*_.,)])"
EMPHASIS = re.compile(rf"{OPENS}(.{{1,500}}?)(?<=[^\s*_])\1(?![A-Za-z0-9(*_])")
OPENING = re.compile(rf"{OPENS}|`|\[(?![^\]]*\][^(])|<(?:{TAGS})>|<br\b(?! ?/?>)")
HALF_A_MARK = re.compile(
    r"(?:[*_`]|</?(?:[a-z]{1,6} ?/?>?)?){1,12}\Z|<br ?/?> [a-z]{0,7}\Z|\A[\s\d.)#>+-]*\Z"
)
MOST_NESTING = 3
LIKE_MARKUP = re.compile(
    r"</?[a-z][a-z0-9]*(?: [a-z-]+=[^<>]*)? ?/?>|&[a-z]{2,6};|\]\(|`|~~|\| ?:?-{3}"
    r"|\\[(\[]|\\[a-z]+\{|(?<![\w)*])\*+[^\W\d]+|[^\W\d]+[.!?:]?\*+(?![\w(*])|(?<!\S)#{2,} "
)

# "Certainly, it works" says how sure the writer is, so a comma alone makes no greeting.
ASSENT = r"(?:sure(?: thing)?|certainly|of course|absolutely|okay|ok|(?:great|good) question)"
PREAMBLE = re.compile(
    rf"\A\s*(?:{ASSENT}(?:!|[,.](?=\s+(?:here|I['’]d be|I can help)))"
    r"|I(?:['’]d| would) be (?:happy|glad) to (?:help|explain)[^.!:\n]{0,40}[.!:]"
    r"|I can help with that[.!]"
    r"|here(?:['’]s| is| are)\b[^.!?:\n]{0,60}?\b(?:why|explanation|reason(?:s|ing)?|version"
    r"|rewrite|rewritten|paraphrase[d]?|summary|sentence|text|passage)\b[^.!?:\n]{0,80}:(?!\S)"
    r"|(?:explanation|rewrite|rewritten (?:text|sentence)):)",
    re.IGNORECASE,
)
SIGN_OFF = re.compile(
    r"(?:(?<=[.!?”\"])\s|\n)(?:(?:I )?hope (?:this|that) (?:helps|clarifies|clears)"
    r"|(?:please |just )?let me know (?:if|whether)|feel free to (?:ask|reach out)"
    r"|would you like me to|is there anything else|if you have any (?:\w+ )?questions)"
    r"[^.!?\n]{0,120}[.!?]*[^\w]{0,5}\Z",
    re.IGNORECASE,
)


def prose(text: str, about: str = "", *, cut_short: bool = False) -> str:
    r"""One paragraph, without a chat's greeting and farewell, and without markup.

    `about` is the text that the model wrote about. What that holds is content, and so stays.

    >>> prose("Sure! Here's why:\n\n## Reasons\n- It is *soft*\n- 2 * 3 < 7\n\nHope this helps!")
    'Reasons: It is soft. 2 * 3 < 7.'
    """
    lines = [line for line in _lines(text, about, link=r"\1") if line.words.strip()]
    if cut_short and lines:  # a stop would pass half an item off as whole
        lines[-1] = lines[-1]._replace(kind="text")
    text = "\n".join(
        _as_sentence(line, follows=bool(after and after.kind == "item"))
        for line, after in zip_longest(lines, lines[1:])
    )
    for wrapping in (PREAMBLE, SIGN_OFF):
        while (found := wrapping.search(text)) and found[0].strip() not in about:
            text = text[: found.start()] + text[found.end() :]
    return " ".join(text.split())


def unmarked(text: str, about: str = "") -> str:
    r"""Without markup, but with all its words and lines.

    >>> unmarked("**Sodium**, since:\n* `a*b*c` is _small_")
    'Sodium, since:\n• a*b*c is small'
    """
    lines = _lines(text, about, link=r"\1 (\2)")
    return "\n".join(re.sub(r"[-*+]", "•", line.lead) + line.words for line in lines).strip()


def unmarked_so_far(text: str, about: str = "") -> str:
    """For a reply that is still arriving. It holds back what may turn out to be markup.

    >>> unmarked_so_far("It is **very** like **Sod")
    'It is very like'
    """
    done, _, last = text.rpartition("\n")
    last = HALF_A_MARK.sub("", last)
    closed = [
        span.span() for mark in (CODE, LINK, TAGGED, EMPHASIS) for span in mark.finditer(last)
    ]
    unclosed = (
        at.start()
        for at in OPENING.finditer(last)
        if not any(start <= at.start() < end for start, end in closed)
    )
    last = last[: next(unclosed, None)]
    return unmarked(done if LEAD.fullmatch(last) else f"{done}\n{last}", about)


def has_markup(text: str, about: str = "") -> bool:
    """Whether it has something like markup that the text it is about doesn't account for."""
    return any(found[0].strip() not in about for found in LIKE_MARKUP.finditer(text))


class _Line(NamedTuple):
    kind: Literal["text", "heading", "item", "code"]
    words: str
    lead: str = ""


def _lines(text: str, about: str, link: str) -> Iterator[_Line]:
    is_code = False
    for line in text.split("\n"):
        if FENCE.fullmatch(line):
            is_code = not is_code
        elif is_code:
            yield _Line("code", line)
        elif not RULE.fullmatch(line):
            lead = found[0] if (found := LEAD.match(line)) else ""
            words = _without_spans(line.removeprefix(lead), about, link)
            if "#" in lead or ">" in lead:
                yield _Line("heading" if "#" in lead else "text", words)
            else:
                yield _Line("item" if lead else "text", words, lead)


def _without_spans(line: str, about: str, link: str) -> str:
    # Code is set aside under characters that no cleaned text has, so that no mark is seen in it.
    code: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        code.append(found[0] if found[0] in about else found[2])
        return "\0"

    def inside(found: re.Match[str]) -> str:
        return found[0] if found[0] in about or f"<{found[1]}>" in about else found[2]

    line = LINK.sub(link, CODE.sub(set_aside, line.replace("\0", "")))
    for _ in range(MOST_NESTING):
        line = EMPHASIS.sub(inside, TAGGED.sub(inside, line))
    if "<br" not in about:
        line = BREAK.sub("\n", line)
    return re.sub("\0", lambda _: code.pop(0), line)


def _as_sentence(line: _Line, *, follows: bool) -> str:
    """Run together, headings and a list's items need the stops that their lines stood for."""
    words = line.words.strip()
    if line.kind == "code" or re.search(r"[.!?:;,…。\uff01\uff1f\uff1a][\"”’)]*\Z", words):
        return words
    if line.kind == "item":
        return f"{words}."
    return f"{words}:" if line.kind == "heading" or follows else words
