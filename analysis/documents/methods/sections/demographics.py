"""Age and gender, where a question plainly asked participants for their own."""

import re
from collections.abc import Iterator

import pandas as pd

from analysis.documents.methods.document import Blank, Italic, Sentence
from analysis.documents.methods.record import Record
from analysis.documents.methods.steps.questions import asked_once
from analysis.documents.methods.words import listed, number, quoted
from experiments.paradigms.survey.questions import Number, Single

ASKS = {
    "age": r"^age( \(?in years\)?)?\W*$|how old are you\b|\byour (current )?age\b(?! (when|at)\b)",
    "gender": r"^gender\W*$|\byour gender\b|\bgender do you (most )?identify|\bgender are you\b",
    "sex": r"^sex\W*$|\byour sex\b",
}


def demographics(record: Record) -> Iterator[Sentence]:
    if not record.is_live:  # a bot's age is noise
        return
    asked = dict(_recognised(record))
    sample = record.sample
    analysed = sample.people[sample.people["analysed"]] if sample else pd.DataFrame()
    told = set()
    for trait, (column, question) in asked.items():
        if column in analysed and len(answers := analysed[column].dropna()):
            told.add("gender" if trait == "sex" else trait)
            missing = len(analysed) - len(answers)
            rest = f"; {missing:,} gave no answer." if missing else "."
            yield from _summary(trait, question, answers, rest)
    if lacking := [trait for trait in ("age", "gender") if trait not in told]:
        yield Blank(f"{record.role}s' {listed(lacking)}"), "."


def _recognised(record: Record) -> Iterator[tuple[str, tuple[str, Number | Single]]]:
    """The question's name must say so, and in English its words too."""
    is_english = record.design.language.lower().partition("-")[0] == "en"
    for step in record.design.steps:
        for question in asked_once(step.paradigm.settings):
            if not isinstance(question, Number | Single):
                continue
            for trait, words in ASKS.items():
                named = question.name.lower() == trait
                worded = not is_english or re.search(words, question.text, re.IGNORECASE)
                if named and worded and (trait == "age" or isinstance(question, Single)):
                    yield trait, (f"{step.name}.{question.name}", question)


def _summary(
    trait: str, question: Number | Single, answers: pd.Series, rest: str
) -> Iterator[Sentence]:
    if isinstance(question, Single):
        counts = answers.value_counts()
        keys = dict.fromkeys([*(key for key in question.options if key in counts), *counts.index])
        given = (f"{counts[key]:,} {quoted(question.options.get(key, key))}" for key in keys)
        yield f"Asked for their {trait}, {listed(given).replace(' “', ' answered “', 1)}{rest}"
        return
    ages = pd.to_numeric(answers, errors="coerce").dropna()
    if len(ages) > 1:
        spread = f" = {ages.std():.1f}, range {number(ages.min())} to {number(ages.max())})"
        yield f"Their mean age was {ages.mean():.1f} years (", Italic("SD"), spread, rest
    elif len(ages):
        yield f"The one age given was {number(ages.iloc[0])} years."
