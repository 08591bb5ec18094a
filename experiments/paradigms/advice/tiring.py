"""How a simulated participant who tires of advice heeds it, dismisses it and uses the switch."""

from collections.abc import Hashable

from experiments.paradigms.advice.knowledge import cue
from experiments.paradigms.base import Json
from experiments.paradigms.bot import Bot

ATTENTION, SWITCHED = "advice.attention", "advice.switched"


def is_wearing(screen: Json, bot: Bot) -> bool:
    """Whether engagement settles this answer. Nobody tires of advice that they asked for."""
    is_unasked = screen["stage"] == "final" and screen.get("flow") != "on_request"
    return bool(bot.listener) and is_unasked and "advice" in screen


def turn_away(screen: Json, bot: Bot) -> Json | None:
    if not (bot.listener and (offering := screen.get("offering"))):
        return None
    if offering.get("may_switch") and (flipped := _flip(screen, bot)):
        return flipped
    if offering["may_dismiss"] and is_wearing(screen, bot) and _reaction(screen, bot) == "dismiss":
        return {"dismiss": True}
    return None


def heeds(screen: Json, bot: Bot, *, right_alone: bool, advice_right: bool) -> bool:
    """Whether it takes the advice on screen, which then moves its engagement."""
    assert bot.listener
    if attends := _reaction(screen, bot) == "attend":
        facts = {"right_alone": right_alone, "advice_right": advice_right}
        bot.listener = bot.listener.after_attending(**facts)
    del bot.memory[ATTENTION]
    return attends


def _reaction(screen: Json, bot: Bot) -> str:
    """Drawn once in a trial, however often its screen is shown."""
    assert bot.listener
    trial, reaction = bot.memory.get(ATTENTION, (None, ""))
    if trial != _trial(screen):
        if bot.listener.attends(bot.rng):
            reaction = "attend"
        else:
            reaction = "dismiss" if bot.rng.random() < bot.listener.dismissing else "ignore"
        bot.memory[ATTENTION] = _trial(screen), reaction
    return str(reaction)


def _flip(screen: Json, bot: Bot) -> Json | None:
    """It thinks of switching on again once in a trial, and not in the one where it switched off."""
    assert bot.listener
    is_off = screen["offering"]["ai_off"]
    if not is_off and bot.listener.level:
        return None
    is_new, bot.memory[SWITCHED] = bot.memory.get(SWITCHED) != _trial(screen), _trial(screen)
    if not is_off:
        return {"ai": "off"}
    if is_new and bot.rng.random() < bot.listener.returning:
        bot.listener = bot.listener.returned()
        return {"ai": "on"}
    return None


def _trial(screen: Json) -> Hashable:
    return screen["number"], cue(screen["item"])
