"""How a trial went."""

from collections.abc import Iterator

from experiments.in_words import Gettext
from experiments.paradigms.base import Json
from participants.model_player.screens.advice_card import answer_text
from participants.model_player.screens.wording import figure


def feedback(screen: Json, _: Gettext) -> Iterator[str]:
    yield from _distances(screen, _) if "distance" in screen else _verdicts(screen, _)
    if "truth" in screen:
        yield _("The answer is {answer}.", answer=answer_text(screen["item"], screen["truth"]))
    if (points := round(screen["points"], 2)) > 0:
        yield _("Points earned: {points}.", points=figure(points))
    elif points < 0:
        yield _("Points lost: {points}.", points=figure(-points))
    if screen.get("cost"):
        yield _("The advice cost {cost}.", cost=figure(round(screen["cost"], 2)))


def _verdicts(screen: Json, _: Gettext) -> Iterator[str]:
    if "right" in screen and screen["item"]["answer_type"] == "number":
        yield _("Close enough.") if screen["right"] else _("Not close enough.")
    elif "right" in screen:
        yield _("Right.") if screen["right"] else _("Not right.")
    elif isinstance(judgement := screen.get("judgement"), bool):
        was_right = judgement == screen["advice_right"]
        yield _("You judged rightly.") if was_right else _("You judged wrongly.")
    if (advice_right := screen.get("advice_right")) is not None:
        yield _("The advice was right.") if advice_right else _("The advice was wrong.")


def _distances(screen: Json, _: Gettext) -> Iterator[str]:
    own, advisers = screen["distance"], screen.get("advice_distance")
    if screen.get("delegated"):
        own, advisers = screen.get("own_distance"), own
    if own is not None:
        yield f"{_('Your answer')}: {_('Off by')} {figure(own)}"
    if advisers is not None:
        yield f"{screen['adviser']['name']}: {_('Off by')} {figure(advisers)}"
