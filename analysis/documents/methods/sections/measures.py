"""The definitions of the measures that the study's trials give."""

from collections.abc import Collection, Iterator

from analysis.documents.methods import works
from analysis.documents.methods.document import Cite, Italic, Sentence, spans
from analysis.documents.methods.words import listed
from relylab.metrics.games import LONGEST_WAIT

DEFINITIONS: dict[str, Sentence] = {
    "agreement": "Agreement was the share of trials with advice on which the final answer "
    "matched it.",
    "switch": "The switch rate was the share of initial disagreements with the advice that ended "
    "in its answer.",
    "over_reliance": "Over-reliance was the share of trials with wrong advice on which the final "
    "answer matched it, and under-reliance the share with right advice on which it did not.",
    "rair": (
        "Relative AI reliance (RAIR) was the share of right final answers when the initial answer "
        "was wrong and the advice right, and relative self-reliance (RSR) that share when the "
        "initial answer was right and the advice wrong ",
        Cite(works.APPROPRIATE_RELIANCE, before="cf."),
        ".",
    ),
    "weight_of_advice": (
        "The weight of advice was (final − initial) / (advice − initial) ",
        Cite(works.WEIGHT_OF_ADVICE, before="cf."),
        ". We clipped it to the range 0 to 1 on each trial, and left out trials on which the "
        "advice equalled the initial estimate.",
    ),
    "request_rate": "The request rate was the share of trials with the choice on which advice "
    "was asked for.",
    "delegation_rate": "The delegation rate was the share of trials with the choice that were "
    "handed to the adviser.",
    "offer_rate": "The offer rate was the share of trials on which the timing policy chose to "
    "offer advice. Unless it withheld advice always or at random, trials without advice were not "
    "used as an unaided baseline.",
    "needless_offer_rate": "Advice that was shown counted as needless if the initial answer had "
    "been right.",
    "dismissal_rate": "The dismissal rate was the share of the advice shown that was put away "
    "before the final answer.",
    "d_prime": (
        "Judgements of the advice were scored by their accuracy, by the rates of hits (right "
        "advice judged right) and false alarms (wrong advice judged right), and by ",
        Italic("d"),
        "′, for which we added 0.5 to each count and 1 to each total.",
    ),
    "calibration_gap": (
        "The calibration gap was the ECE of participants' ratings of the advice minus that of the "
        "adviser's own confidence, and the discrimination gap the adviser's AUROC minus theirs, "
        "all scored against the advice's correctness ",
        Cite(works.CALIBRATION_GAP, before="cf."),
        ".",
    ),
    "rater_tau": "Agreement between raters was Kendall's τ-b between a rater's ratings and the "
    "median of the other raters of the same pairs, averaged over raters. The bank's own ratings "
    "were scored likewise, in each rater's place.",
    "timeout_rate": "A trial that ran out of time had no final answer, so it was not counted as "
    "wrong, and such trials were reported as a rate of their own.",
}
OF_GAMES: dict[str, Sentence] = {
    "team_score": "In target interception, the team score was the sum of both players' points in "
    "a round. We also expressed it as a share of the value of all the round's targets, and as a "
    "gain over the score of an agent that played the same targets alone. Inequality was the "
    "absolute difference between the players' points, and the participant's share was their part "
    "of the team's. A steal was the agent's catch of the participant's marked target, and a path "
    "crossing was the onset of an overlap between the players.",
    "choice_share": "An agent's choice share was the proportion of its comparisons in which it "
    "was preferred.",
    "rescue_rate": "In the token game, the rescue rate was the proportion of rounds in which the "
    "participant freed their partner, among those in which the partner's trap had fired.",
    "observer_rescue_rate": "For each pair, we took the observer's rescue rate in the rounds after "
    "the robot had left, or in the same rounds where there had been no robot.",
    "rescue_latency": "Rescue latency was the mean time from the trap to the participant's rescue, "
    f"restricted to {LONGEST_WAIT} s and computed as the area under the Kaplan–Meier curve; a "
    "round that ended first, or in which another player came first, was censored at that time.",
    "team_tokens": "Tokens were counted per round, for each player and for the team.",
}
LAST = ("calibration_gap", "rater_tau", "timeout_rate")
ANSWERS = {"initial": "initial answers", "advice": "the advice", "final": "final answers"}
DEFINED = {
    *DEFINITIONS,
    *OF_GAMES,
    *("team_share", "gain_over_solo", "person_share", "inequality", "steals", "crossings"),
    *("under_reliance", "rsr", "judgement_accuracy", "hit_rate", "false_alarm_rate"),
    *("discrimination_gap", "judge_tau", "judge_advantage"),
    *(key for role in ANSWERS for key in (f"accuracy_{role}", f"{role}_mae", f"{role}_rmse")),
}
"""A hypothesis about any other measure brings that one's definition with it."""


def definitions(keys: Collection[str]) -> Iterator[Sentence]:
    if scored := [name for role, name in ANSWERS.items() if f"accuracy_{role}" in keys]:
        yield f"We computed the accuracy of {listed(scored)} as the proportion correct."
    if scored := [name for role, name in ANSWERS.items() if f"{role}_mae" in keys]:
        yield f"We computed the mean absolute and root mean squared error of {listed(scored)}."
    if any(key.startswith("bound_") for key in keys):
        yield (
            "The binding choice counted once for each participant, and on the trials that it "
            "governed we scored the participant's answers, the adviser's, and those that counted."
        )
    yield from (said for key, said in DEFINITIONS.items() if key in keys and key not in LAST)
    is_assigned = any(key.endswith("_as_assigned") for key in keys)
    if is_assigned and ("offer_rate" in keys or "ai_off_rate" in keys):
        yield (
            "Reliance was also computed as assigned, over all trials on which advice could have "
            "come, whether or not it did."
        )
    elif is_assigned:
        yield (
            "Where participants could choose not to see the advice, reliance was also computed as "
            "assigned, over all trials on which it was on offer."
        )
    yield from _confidence(keys)
    yield from _puzzles(keys)
    yield from _games(keys)
    yield from (DEFINITIONS[key] for key in LAST if key in keys)


def _confidence(keys: Collection[str]) -> Iterator[Sentence]:
    if any(key.endswith("_ece") for key in keys):
        yield (
            "The calibration of stated probabilities was measured by the expected calibration "
            "error (ECE), over ten equal bins weighted by count, and by the Brier score ",
            Cite(works.BRIER),
            ".",
        )
    if any(key.endswith("_auroc") for key in keys):
        yield (
            "The sensitivity of confidence was the area under the ROC curve (AUROC): the "
            "probability that a right answer had higher confidence than a wrong one, with ties "
            "counting a half."
        )


def _games(keys: Collection[str]) -> Iterator[Sentence]:
    if said := [words for key, words in OF_GAMES.items() if key in keys]:
        yield from said
        yield (
            "We left out rounds that were interrupted, that a player had left, or in which a "
            "simulated player had stood in for one who left."
        )


def _puzzles(keys: Collection[str]) -> Iterator[Sentence]:
    if not any(key.startswith("reward_rate") for key in keys):
        return
    helped = any(key.startswith("requests_per_participant") for key in keys)
    solo = (
        ". Solo share was the proportion of a puzzle's time that passed before a request for help"
    )
    yield spans(
        "On the puzzles, accuracy was the number of objects in the right position, and the reward "
        f"rate was mean accuracy divided by mean time in minutes{solo * helped} ",
        Cite(works.PUZZLES),
        ".",
    )
    first = ", ended solo time at the first request," * helped
    yield (
        f"We scored each puzzle's final attempt{first} and computed each measure per participant "
        "and phase before averaging over participants."
    )
