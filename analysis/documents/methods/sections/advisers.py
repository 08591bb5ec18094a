"""Each adviser as it was set and as participants met it, and any chat assistant."""

from collections.abc import Iterator

from analysis.documents.methods.document import Blank, Sentence
from analysis.documents.methods.facts import Fact, Place, aloud, tell
from analysis.documents.methods.record import Record
from analysis.documents.methods.sections import encountered
from analysis.documents.methods.sections.adviser_kinds import facts_of
from analysis.documents.methods.steps.kinds import SHIPPED
from analysis.documents.methods.timeline import Scene, scenes_of
from analysis.documents.methods.words import counted, listed, number, percent, quoted
from experiments.advisers.base import Adviser
from experiments.paradigms.advice import AdviceTrials


def paragraphs(record: Record) -> Iterator[list[Sentence]]:
    design, scenes = record.design, scenes_of(record.stops, AdviceTrials)
    keys = dict.fromkeys(key for condition in design.conditions for key in condition.advisers)
    # A lab's own paradigm may consult any adviser.
    shipped_only = all(type(stop.first.paradigm) in SHIPPED for stop in record.stops)
    for key in keys:
        using = [s for s in scenes if key in s.settings.adviser and s.settings.has_adviser]
        subject = f"the adviser {quoted(key)}" if len(keys) > 1 else "the adviser"
        facts = {}
        for condition in design.conditions:
            own = [scene for scene in using if scene.condition is condition]
            if key in condition.advisers and (own or not shipped_only):
                adviser = condition.advisers[key].adviser
                kind = condition.advisers[key].kind
                facts[Place(condition.name)] = [
                    _introduced(subject, adviser),
                    *facts_of(adviser, kind, own, record),
                ]
        if facts:
            yield [*aloud(tell(facts, design)), *encountered.sentences(record, key)]
    yield list(_assistants(record))


def _introduced(subject: str, adviser: Adviser) -> Fact:
    stated = adviser.stated_accuracy
    told = "" if stated is None else f" with a stated accuracy of {percent(stated)}"
    return Fact("name", f"{subject} was presented as", quoted(adviser.name) + told)


def _assistants(record: Record) -> Iterator[Sentence]:
    told: dict[tuple[Sentence, ...], list[str]] = {}
    for stop in record.stops:
        if type(stop.first.paradigm) is AdviceTrials:
            own = aloud(stop.told(lambda scene: _assistant(record, scene)))
            told.setdefault(tuple(own), []).append(stop.name)
    told.pop((), None)
    for sentences, names in told.items():
        yield f"A chat assistant was offered in {listed(map(quoted, names))}."
        yield from sentences


def _assistant(record: Record, scene: Scene) -> Iterator[Fact]:
    if not (assistant := scene.settings.assistant):
        return
    chats = record.sample.chats.get(assistant.provider) if record.sample else None
    model: Sentence = (Blank(f"the model and version behind {quoted(assistant.provider)}"),)
    if chats:
        model = f"the language model {listed(chats.models, 'or')}"
    temperature = f"temperature {number(assistant.temperature)}"
    if chats and chats.ignored_temperature:
        temperature += " (which the provider did not always accept)"
    known = ["the item"] * assistant.knows_question
    known += ["any advice that the participant had seen"] * assistant.knows_advice
    prompt = assistant.system_prompt.strip()
    said = {
        "it was": model,
        "replies were requested at": f"{temperature}, with at most "
        f"{counted(assistant.longest_reply, 'token')} each",
        "the model was given": f"{listed(known)}, but never the right answer"
        if known
        else "neither the item nor the right answer",
        "its system prompt was": quoted(prompt) if prompt else "empty",
    }
    for subject, predicate in said.items():
        yield Fact(subject, subject, predicate, moot_elsewhere=True)
