"""Words and cells that the three kinds of input share."""

# Each measure's key in the JSON.
KEYS = {
    "person": "person_accuracy",
    "ai": "ai_accuracy",
    "person_auroc": "person_auroc",
    "ai_auroc": "ai_auroc",
    "covariance": "covariance",
    "predicted_independent": "predicted_independent",
    "predicted": "predicted",
    "predicted_optimal": "predicted_optimal",
    "either": "either",
    "ideal_published": "ideal_published",
    "ideal": "ideal",
    "team": "final_accuracy",
    "shortfall": "shortfall",
    "gain_over_person": "gain_over_person",
    "gain_over_ai": "gain_over_ai",
}
PREDICTIONS = {
    "predicted_independent": "independent",
    "predicted": "published",
    "predicted_optimal": "optimal",
    "either": "either right",
}
ABOUT_PREDICTIONS = (
    "The closed form's accuracy from taking the answer of whichever agent has the higher "
    "calibrated confidence: as if their errors were independent, and with their covariance "
    "(published). The optimal rule also allows for the covariance when it chooses. No choice "
    "between the two answers can beat “either right”."
)
MIRRORED = (
    "An AUROC below 0.5 counts as its mirror image above 0.5, as if that agent's confidence were "
    "read in reverse."
)
LONGEST_NAME = 20


def short(name: str) -> str:
    """A name that leaves room in a terminal. Its ends are kept, since names often differ there.

    >>> short("confidence shown/explanation hidden")
    'confidenc…ion hidden'
    """
    if len(name) <= LONGEST_NAME:
        return name
    return f"{name[: LONGEST_NAME // 2 - 1]}…{name[-LONGEST_NAME // 2 :]}"
