"""A plausible solver, fitted to no data. It improves with practice, whether or not it has help."""

from math import log1p

from experiments.paradigms.base import Json
from experiments.paradigms.bot import Bot
from relylab.models.confidence import logistic, logit
from stimuli.puzzles.clues import Clue, solutions

FIRST_PUZZLE_SECONDS = 115
SPEED_UP = 0.15  # the exponent of the power law of practice
# Shifts in log-odds: of solving, and then of asking.
UNPRACTISED, PER_LOG_PUZZLE, PER_HINT = -1.5, 0.4, 0.7
FREE_HELP, PER_POINT_OF_COST = 0.4, -9

SEEN, ANSWER = "puzzles seen", "puzzle answer"


def respond(screen: Json, bot: Bot) -> Json:
    answer = bot.memory.pop(ANSWER, None)
    if screen["stage"] != "solving":
        bot.memory[SEEN] = bot.memory.get(SEEN, 0) + 1
        return {}
    if answer:
        return {"submit": answer}
    if "wanted" in screen:
        lapse = bot.rng.random() < bot.judge.noise
        return {"submit": screen["order"] if lapse else screen["wanted"]}

    ai, is_revising = screen.get("ai"), "attempt" in screen
    asks = bool(ai) and _wants_help(screen["ai"], bot)
    has_begun = is_revising or bool(ai and ai["requests"])
    bot.seconds = _thinking_seconds(bot) * (0.4 if has_begun else 1) * (0.5 if asks else 1)
    if asks:
        return {"request": True}
    answer = _work_out(screen, bot)
    if is_revising or answer == screen["order"]:
        return {"submit": answer}
    # One move stands for them all, which keeps a simulated study quick.
    bot.memory[ANSWER] = answer
    misplaced = next(each for each, at in zip(answer, screen["order"], strict=True) if each != at)
    return {"move": misplaced, "to": answer.index(misplaced) + 1}


def _thinking_seconds(bot: Bot) -> float:
    practised: float = (1 + bot.memory.get(SEEN, 0)) ** -SPEED_UP
    pace = 1.6 - bot.judge.skill
    return FIRST_PUZZLE_SECONDS * practised * pace * bot.rng.lognormvariate(0, 0.3)


def _wants_help(ai: Json, bot: Bot) -> bool:
    expected_cost = ai["cost"] * (1 if ai["charge"] == "always" else bot.judge.skill)
    log_odds = logit(bot.judge.trust) + FREE_HELP + PER_POINT_OF_COST * min(expected_cost, 1)
    return bool(ai["can_ask"]) and bot.rng.random() < logistic(log_odds)


def _work_out(screen: Json, bot: Bot) -> str:
    """When it fails, it has overlooked two clues. It never forgets a hint."""
    clues = [Clue(**clue) for clue in screen["clues"]]
    hints = screen["ai"]["hints"] if "ai" in screen else []
    practice = UNPRACTISED + PER_LOG_PUZZLE * log1p(bot.memory.get(SEEN, 0))
    if bot.rng.random() > logistic(logit(bot.judge.skill) + practice + PER_HINT * len(hints)):
        clues = bot.rng.sample(clues, len(clues) - 2)
    fitting = [
        order
        for order in solutions(clues)
        if all(order[hint["position"] - 1] == hint["object"] for hint in hints)
    ]
    return bot.rng.choice(fitting)
