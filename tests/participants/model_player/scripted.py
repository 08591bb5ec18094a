"""A stand-in for a model. It reads nothing but its prompt."""

import re
from random import Random

from participants.model_player.pilots import play_study
from participants.model_player.setup import Setup
from stimuli.llm.asking import Asker
from stimuli.llm.chat import Reply


def asked(prompt):
    return prompt.rpartition("# To answer now\n\n")[2]


def on_screen(prompt):
    return prompt.partition("# The screen in front of you\n\n")[2].partition("\n\n# To answer")[0]


def sensible(prompt):
    """Any reply of the right form. It agrees to take part, and obeys attention checks."""
    question, rng = asked(prompt), Random(prompt)
    form = question.rpartition("\n")[2]
    lettered = dict(re.findall(r"^([A-Z])\. (.*)", question, re.MULTILINE))
    if "I agree" in lettered.values():
        return "A"
    if "exact words" in form:
        return rng.choice(re.findall(r"^- (.*)", question, re.MULTILINE))
    if "the letters of" in form:
        return ", ".join(rng.sample(list(lettered), 2))
    if "the letter of" in form:
        return rng.choice(list(lettered))
    if "letters in your order" in form:
        wanted = re.search(r"in this order:\n(.*)", on_screen(prompt))
        return wanted[1] if wanted else " ".join(rng.sample("ABCDEF", 6))
    if "number" in form:
        span = re.search(r"from (\S+) to ([\d.]+)(?:, in steps of ([\d.]+))?", form)
        least = re.search(r"at least ([\d.]+)", form)
        low, high, step = span.groups("1") if span else (least[1] if least else 20, 90, 1)
        low, high, step = float(low), float(high), float(step)
        return f"{low + step * rng.randint(0, int((high - low) / step)):g}"
    return "Ottawa"


class Scripted:
    """`respond` takes the last message, and gives a text or a whole `Reply`."""

    at_once, batch = 1, 4

    def __init__(self, respond=sensible, name="scripted"):
        self.respond, self.identity, self.heard = respond, {"model": name}, []

    def complete(self, prompts):
        self.heard += prompts
        replies = [self.respond(prompt.messages[-1].content) for prompt in prompts]
        return [
            each if isinstance(each, Reply) else Reply(outcome="answered", text=each, tokens=10)
            for each in replies
        ]

    @property
    def prompts(self):
        return [prompt.messages[-1].content for prompt in self.heard]


def saying(*replies):
    """These in turn. One too few fails the test."""
    left = list(replies)
    return Scripted(lambda prompt: left.pop(0))


def play(study, model, count=1, *, budget=None, **setup):
    asker = Asker(model, purpose="test", budget=budget)
    return play_study(study, Setup(count=count, **{"seed": 1} | setup), asker)


def rows(pilot):
    runs = [player.run for player in pilot.players.order_by("pk")]
    return [trial.data for run in runs for trial in run.trials.order_by("number")]


def answers(pilot):
    stored = pilot.players.get().run.answers.order_by("seq")
    return {name: value for each in stored for name, value in each.data.items()}
