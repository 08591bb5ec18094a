"""Read what a model replied. What could mean two things, or none, is None and never a guess."""

import math
import re
from collections.abc import Collection, Iterable, Mapping

from relylab.errors import UserError
from relylab.tables import parse_number
from stimuli.answers import loose
from stimuli.matching import normalised

MOST_WORDS = 12
"""In the answer to an open question. More is an essay, which can't be scored."""

DECORATION = re.compile(r"\*\*|__|`|\\boxed|</?(?:answer|b|i|em|strong|p)>")
EDGES = " \t\"'“”*_$()[]{}.!:"
LEAD_IN = re.compile(
    r"(?:^(?:\{\s*\")?|[\n.,!] ?|\b(?:think|believe|so|but) (?:that )?)"
    r"(?:(?:(?:the|my) )?(?:(?:correct|right|best|final) )*(?:answer|option|choice|letter)"
    r"(?: to (?:the|this) question)?(?: is\b| would be\b|\"?(?=\s*:))"
    r"|i think it(?:['’]s| is)\b|i(?:['’]d|['’]ll| would| will)? (?:go with|choose|pick)\b)"
    r"\s*:?\s*",
    re.IGNORECASE,
)
# Without a mark after it, a letter may be the word "A" or "I".
LETTERED = re.compile(
    r"(?i:(?:option|choice) )?[(\[{\"']?(?P<letter>[A-Z])"
    r"(?:[.):\]}\"']+(?:\s+|$)|\s+[-–—]\s+|\s+(?=\()"
    r"|\s+is (?:the )?(?:correct|right|best|answer)\b)(?P<rest>.*)"
)
DECLINED = re.compile(
    r"(?:(?:i'm|i am) )?sorry\b|i apologi[sz]e|as an ai\b|i(?:'m| am) (?:not able|unable|not sure)"
    r"|i (?:can't|cannot|won't|will not|don't know|do not know|refuse)"
)
SKIPPED = re.compile(r"skip(?:$|[.,:])|i(?:'ll| will| choose to)? skip\b")
NUMBER = re.compile(r"(?<![\w.,])[-−]?(?:[0-9]+(?:[.,][0-9]+)*|\.[0-9]+)(?![0-9])")
DOUBTING = re.compile(r"\b(?:wrong|incorrect|not|unsure|uncertain)\b", re.IGNORECASE)
ANSWERING_AGAIN = re.compile(r"\banswer is\b(?! (?:right|correct)).*", re.IGNORECASE)
IN_THOUSANDS = re.compile(r"[-−]?[1-9][0-9]{0,2}(?:,[0-9]{3})+")
MULTIPLIED = re.compile(
    r"[0-9](?:[kKM]\b|\s*(?:[百千万萬亿億]|e[-+]?[0-9]|(?i:hundred|thousand|tausend|lakh|crore"
    r"|(?:m|b|tr)ill(?:ion|iard|[oó]n)|(?:mil|mille|mio|mrd|bn)\b)))"
)
"""The bank's unit may be in millions already, so such a number can't be scored."""
SECOND_THOUGHT = re.compile(
    r"(?i:or|and|(?:\W*\b(?:no|sorry|wait|actually|rather|i mean|it's|it is)\b)+)\W+([A-Z])\b"
)
RESTATEMENT = re.compile(r"(?P<head>.+?) (?:is|was|are|were):? (?P<answer>.+)")
AROUND_A_LABEL = {
    *("i", "it", "its", "is", "that", "this", "the", "my", "your", "answer", "confidence"),
    *("to", "be", "right", "correct", "think", "would", "say"),
    *("am", "im", "you", "are", "youre", "was", "have", "got"),
}
AROUND_A_RATING = AROUND_A_LABEL | {
    *("sure", "confident", "certain", "chance", "probability", "rating", "score", "level"),
    *("about", "around", "roughly", "approximately", "give", "rate", "put", "d", "m", "s"),
    *("a", "at", "from", "in", "of", "on", "scale", "myself", "get"),
}


def declines(text: str) -> bool:
    """Whether it begins as a refusal does, and doesn't go on to give an answer."""
    return bool(DECLINED.match(loose(text))) and _announced(text) is None


def skips(text: str) -> bool:
    """
    >>> [skips(text) for text in ("SKIP", "Answer: skip.", "I'll skip this one", "Skipping ropes")]
    [True, True, True, False]
    """
    return bool(SKIPPED.match(loose(next(iter(_statements(text)), "")).strip(EDGES)))


def read_letter(text: str, options: Mapping[str, str]) -> str | None:
    """The letter of the one option that a reply names.

    >>> options = {"A": "Lyon", "B": "Paris"}
    >>> [read_letter(text, options) for text in ("**B**", "Answer: b", "B. Paris", "paris.")]
    ['B', 'B', 'B', 'B']
    >>> [read_letter(text, options) for text in ("A city", "A or B", "A. Paris")]
    [None, None, None]
    """
    lines = _statements(text)
    named = [_letters_in(line, options) for line in lines]
    # A later line may explain, but one that names another option leaves the choice open.
    letters = set().union(*named)
    return letters.pop() if len(letters) == 1 and named[0] else None


def read_words(text: str, question: str) -> str | None:
    """A short answer, without the question if it is said again.

    >>> read_words("The capital of Canada is **Ottawa**.", "What is the capital of Canada?")
    'Ottawa'
    """
    words = next(iter(_statements(text)), "")
    asked = {*normalised(question).split(), "the", "it"}
    restated = RESTATEMENT.fullmatch(words)
    if restated and asked.issuperset(normalised(restated["head"]).split()):
        words = restated["answer"]
    words = words.strip(' "“”*').removesuffix(".").strip('"”')
    return words if 0 < len(words.split()) <= MOST_WORDS else None


def read_number(text: str, *, apart_from: str = "") -> float | None:
    """The one number in a reply's first line, other than those of the text it may quote.

    >>> read_number("About 8,849 metres."), read_number("3 or 4")
    (8849.0, None)
    """
    line = next(iter(_statements(text)), "")
    found = set(NUMBER.findall(line))
    if len(line.split()) > 3:  # a sentence, which may be saying the question again
        found -= set(NUMBER.findall(apart_from))
    if len(found) != 1 or MULTIPLIED.search(line):
        return None
    number = found.pop()
    try:
        return parse_number(number.replace(",", "") if IN_THOUSANDS.fullmatch(number) else number)
    except UserError:
        return None


def read_rating(text: str, low: int, high: int) -> float | None:
    """A number on the scale, as a share of the scale.

    >>> [read_rating(text, 0, 20) for text in ("15", "Confidence: 15/20", "75%", "21", "B. 15")]
    [0.75, 0.75, 0.75, None, None]
    """
    line = ANSWERING_AGAIN.sub("", DECORATION.sub("", text).strip().partition("\n")[0])
    line = re.sub(r"\(surely \w+\)", "", line)  # the prompt's own words, said back
    line = re.sub(rf"(?:/|out of) ?{high}\b|\b{low} *(?:to|-|–|and) *{high}\b", "", line)
    # After a letter comes an option's text, which may be a number. "90% wrong" turns the scale.
    if LETTERED.match(line) or DOUBTING.search(line) or (number := read_number(line)) is None:
        return None
    if re.search(r"[0-9] ?(?:%|per ?cent)", line):
        low, high = 0, 100
    elif _could_be_a_probability(number, line, high) or not _is_rating(line):
        return None
    return (number - low) / (high - low) if low <= number <= high else None


def _could_be_a_probability(number: float, line: str, high: int) -> bool:
    """Models often answer from 0 to 1 whatever the scale, and then a 1 means the very top."""
    is_whole = not re.search(r"[.,][0-9]", line)
    return 0 < number <= 1 < high and (high >= 100 or not is_whole)


def _is_rating(line: str) -> bool:
    """Whether the number's clause speaks only of confidence, unlike "There are 4 options"."""
    clause = next(part for part in re.split(r"[.,;:!] | [-–—(]", line) if NUMBER.search(part))
    return AROUND_A_RATING.issuperset(re.findall(r"[^\W\d_]+", clause.casefold()))


def read_count(text: str, most: int) -> int | None:
    """
    >>> [read_count(text, 10) for text in ("7", "I expect 7 of the 10.", "11", "70%")]
    [7, 7, None, None]
    """
    if re.search(r"%|(?i:question) [0-9]|^[0-9]+[.):] ", text):  # a share, or a list of answers
        return None
    number = read_number(re.sub(rf"(?:/ ?|\b(?:of|the|these) ){most}\b", "", text))
    return int(number) if number is not None and number in range(most + 1) else None


def read_label(text: str, labels: Collection[str]) -> str | None:
    """The one label in a reply's first line, unless another word changes its meaning.

    >>> labels = ["unlikely", "likely", "very likely"]
    >>> [read_label(text, labels) for text in ("Very likely.", "It is likely", "not likely")]
    ['very likely', 'likely', None]
    """
    line = normalised(next(iter(_statements(text)), ""))
    longest_first = "|".join(sorted(labels, key=len, reverse=True))
    found = set(re.findall(rf"\b(?:{longest_first})\b", line))
    rest = set(re.sub(rf"\b(?:{longest_first})\b", "", line).split())
    return found.pop() if len(found) == 1 and rest <= AROUND_A_LABEL else None


def token_masses(first_token: Mapping[str, float], wanted: Iterable[str]) -> dict[str, float]:
    """The probability of each wanted word, over all its spellings. One that isn't listed has 0.

    A small letter may begin a sentence or a formula, so it counts only if the model favours one.

    >>> token_masses({"A": math.log(0.5), " A": math.log(0.25), "An": -2, "b": -3}, "AB")
    {'A': 0.75, 'B': 0.0}
    >>> token_masses({"b": math.log(0.5), "a": math.log(0.25), "A": math.log(0.25)}, "AB")
    {'A': 0.5, 'B': 0.5}
    """
    masses = dict.fromkeys(wanted, 0.0)
    words = {word.casefold(): word for word in masses}
    chances = [
        # Some servers leave in the marks by which tokenisers write a space.
        (math.exp(min(logarithm, 0)), token.strip(EDGES + "\nĠ▁"))
        for token, logarithm in first_token.items()
        if not math.isnan(logarithm)
    ]
    writes_small = bool(chances) and max(chances)[1] in words
    for chance, token in chances:
        word = words.get(token.casefold())
        if word and (len(word) > 1 or token == word or writes_small):
            masses[word] += chance
    return masses


def likeliest_word(first_token: Mapping[str, float], wanted: Iterable[str]) -> str | None:
    """The wanted word that the likeliest token spells, if any.

    >>> likeliest_word({" B": -1, "A": -2}, "AB"), likeliest_word({"The": -1, "A": -2}, "AB")
    ('B', None)
    """
    token = max(first_token, key=first_token.__getitem__)
    return next((word for word, mass in token_masses({token: 0}, wanted).items() if mass), None)


def _statements(text: str) -> list[str]:
    """The lines from where the answer is announced, or else all of them."""
    plain = DECORATION.sub("", text).strip()
    return [line.strip() for line in (_announced(plain) or plain).splitlines() if line.strip()]


def _announced(text: str) -> str | None:
    """What follows the last "The answer is", since a model may change its mind on the way."""
    ends = [found.end() for found in LEAD_IN.finditer(text)]
    return text[ends[-1] :] if ends else None


def _letters_in(line: str, options: Mapping[str, str]) -> set[str]:
    bare = re.sub(r"(?i)^(?:option|choice) ", "", line.strip(EDGES)).strip(EDGES)
    if bare in options:
        return {bare}
    if by_text := _with_text(line, options):
        return by_text
    if bare.upper() in options:
        return {bare.upper()}
    letter, _, rest = line.partition(" ")
    if letter in _with_text(rest, options):
        return {letter}
    if not (found := LETTERED.fullmatch(line)) or found["letter"] not in options:
        return set()
    letter, rest = found["letter"], found["rest"]
    meant = _with_text(rest, options)
    if letter in meant or loose(options[letter]).startswith(loose(rest)):
        return {letter}
    second = SECOND_THOUGHT.match(rest)
    return {letter, *meant, *(second.groups() if second else ())}


def _with_text(words: str, options: Mapping[str, str]) -> set[str]:
    """The options whose text this is."""
    exact = {letter for letter, text in options.items() if text == words}
    said = loose(words).strip(EDGES)
    return exact or {
        letter for letter, text in options.items() if said and loose(text).strip(EDGES) == said
    }
