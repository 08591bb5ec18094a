"""Simulated participants for a design."""

from random import Random

from experiments import registry
from experiments.paradigms.base import Json
from experiments.paradigms.bot import Bot
from experiments.paradigms.draw import Banks
from experiments.studyfile.design import Design
from relylab.models.judge import Judge

USUAL_SECONDS = 5


class Population:
    """Bots that vary around one judge."""

    def __init__(self, design: Design, banks: Banks, judge: Judge) -> None:
        self.judge = judge
        # By condition, since a comprehension question's right answer can differ between them.
        self.facts = {
            condition.name: dict(
                fact
                for step in condition.steps
                for paradigm in step.paradigms
                for fact in paradigm.facts(banks)
            )
            for condition in design.conditions
        }

    def member(self, condition: str, seed: str) -> Bot:
        rng = Random(f"{seed}:bot")
        return Bot(self.judge.someone_similar(rng), rng, self.facts[condition])


def respond(bot: Bot, screen: Json) -> tuple[Json | None, Json]:
    """A bot's action on any screen, or None to wait, and what its browser would have measured."""
    bot.seconds = USUAL_SECONDS * bot.rng.lognormvariate(0, 0.5)
    action = registry.paradigms()[screen["type"]].bot(screen, bot)
    return action, {"rt_ms": round(bot.seconds * 1000)}
