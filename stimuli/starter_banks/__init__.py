"""The banks that ship with the product, for the presets."""

from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from stimuli.models import STARTER_NAMES, Bank

FOLDER = Path(__file__).parent
STARTER_NAME = "starter"
INVENTED = (
    "The questions and the advice are model-written. The advice is invented, some of it wrong on "
    "purpose: it is not the measured output of any model."
)
ANSWER_KEY = "The advice is invented, and always right: it is not the output of any model."
SYNTHETIC = (
    "The cases and their outcomes are synthetic: a program invented them, and they describe "
    "nobody. The wording is model-written."
)
DESCRIPTIONS = {
    STARTER_NAME: f"Multiple-choice general-knowledge questions for trying relylab out. {INVENTED}",
    "starter-open": f"Short-answer general-knowledge questions for trying relylab out. {INVENTED}",
    "starter-estimates": (
        f"Heights, lengths and other numbers to estimate, for trying relylab out. {INVENTED}"
    ),
    "starter-loans": (
        f"Loan applicants, and whether each repaid. {SYNTHETIC} The advice, its confidence and its "
        "bars come from the logistic model that the outcomes were drawn from."
    ),
    "starter-marks": (
        f"Students, and an exam mark to forecast for each. {SYNTHETIC} The advice comes from the "
        "linear model that the marks were drawn around."
    ),
    "starter-reviews": (
        f"Short reviews of nothing real, with highlights for each verdict. {INVENTED}"
    ),
    "starter-facts": (
        f"Yes-or-no questions with an assistant's reasons, half of them false. {INVENTED} The "
        "sources are encyclopaedia articles on the topic, which were not opened or checked."
    ),
    "starter-kinds": (
        "Questions that nearly everyone can answer, and obscure ones, for studies of when to give "
        "advice. They are model-written, and their kinds are model-labelled and untested on "
        f"people. {ANSWER_KEY}"
    ),
    "starter-panel": (
        "Customers' remarks on nothing real, whose tone readers may differ on, for an expert "
        "panel. They are model-written, and have no right answers. The classifier's probabilities "
        "are invented too: they are not the measured output of any classifier."
    ),
    "starter-pairs": (
        "Sentences with invented findings, each with a rewrite. They are model-written and "
        "model-labelled: the labels say what each rewrite was meant to do, and are not the "
        "measured verdicts of any judge."
    ),
}


@dataclass(frozen=True)
class StarterBank:
    file: Path
    description: str


STARTER_BANKS = {
    name: StarterBank(FOLDER / f"{name}.csv", description)
    for name, description in DESCRIPTIONS.items()
}


def starter_names() -> dict[str, str]:
    """The name that each has on this site, or would get. A number sets it apart from a bank that
    someone had already given its name, which stays theirs."""
    alike = Bank.objects.filter(name__startswith=STARTER_NAME).values_list("name", "starter")
    installed_as = dict(alike)

    def name_of(starter: str) -> str:
        if starter in STARTER_NAMES:
            return starter
        installed = (name for name, source in installed_as.items() if source == starter)
        numbered = chain([starter], (f"{starter}-{number}" for number in count(2)))
        return next(chain(installed, (name for name in numbered if name not in installed_as)))

    return {starter: name_of(starter) for starter in STARTER_BANKS}


def is_as_shipped(name: str) -> bool:
    """An import under a starter bank's name replaces its description too."""
    return Bank.objects.filter(name=name, description__in=DESCRIPTIONS.values()).exists()
