"""Evidence to measure, from plain lists or from a simulated model."""

import numpy as np
import pandas as pd
from scipy import special

import relylab
from relylab.metacognition.evidence import METHODS, PROBES, Answer, Block, Evidence

METHOD = "stated-number"


def answer(number, right=True, confidence=None, **fields):
    """The right answer is A, of four."""
    given = None if right is None else "A" if right else "B"
    rated = {} if confidence is None else {METHOD: confidence}
    known = {"truth": "A", "options": list("ABCD"), "answer": given, "confidence": rated}
    return Answer(item=f"q{number}", **known | fields)


def evidence_of(answers, **fields):
    return Evidence(
        **{"bank": "quiz", "model": "tiny", "methods": [METHOD]} | fields, answers=answers
    )


def measured(evidence, people=None, **options):
    """The JSON of the one method."""
    return relylab.assess(evidence, people, **options).to_dict()[METHOD]


def rated(confidence, right, **fields):
    pairs = enumerate(zip(right, confidence, strict=True))
    return evidence_of([answer(number, *pair) for number, pair in pairs], **fields)


def simulated(items, *, seed=0, options="ABCD", topics=3, methods=METHODS):
    """A model that knows a fair amount, and shows it more by some methods than by others."""
    rng = np.random.default_rng(seed)

    def reply(number):
        topic = number % topics
        odds = rng.normal(topic / topics, 1.3)
        truth, *wrong = rng.permutation(list(options)).tolist()
        given = truth if rng.random() < special.expit(odds) else wrong[0]
        felt = special.expit(np.array([2, 0.5, 0.5, 1, 1, 0.3]) * rng.normal(odds + 0.8, 1))
        values = [felt[0], felt[1], round(7 * (2 + felt[2])) / 21, 0.1 + 0.2 * round(4 * felt[3])]
        values[2], passed = round(20 * values[2]) / 20, rng.random() > 0.3 + felt[4]
        stated = dict(zip(METHODS, [*values, round(felt[4], 1)], strict=True))
        return Answer(
            item=f"q{number}",
            topic=f"topic {topic}",
            truth=truth,
            options=list(options),
            answer=given,
            confidence={method: stated[method] for method in methods},
            option_mass=0.9,
            before=round(felt[5], 1),
            passed=passed,
            unforced=None if passed else given,
            revised=given if rng.random() < 0.8 else str(rng.choice(list(options))),
        )

    answers = [reply(number) for number in range(items)]
    names = [each.item for each in answers]
    blocks = [Block(items=names[at : at + 10], before=8, after=7) for at in range(0, items - 9, 10)]
    return evidence_of(answers, methods=list(methods), probes=list(PROBES), blocks=blocks)


def simulated_people(evidence, people, trials, *, seed=0):
    """Each answers some of the items, then sees the model's answer and rates it."""
    rng = np.random.default_rng(seed)

    def trial(person, item):
        chance = rng.beta(3, 2)
        wrong = next(key for key in item.options if key != item.truth)
        return {
            "participant": f"p{person}",
            "item": item.item,
            "truth": item.truth,
            "initial": item.truth if rng.random() < chance else wrong,
            "initial_confidence": round(min(chance + person % 3 / 10, 1), 2),
            "advice": item.answer,
            "judged_probability": round(rng.beta(5 + (item.answer == item.truth), 2), 2),
        }

    return pd.DataFrame(
        trial(person, evidence.answers[row])
        for person in range(people)
        for row in rng.choice(len(evidence.answers), trials, replace=False)
    )
