"""Each step in order, with what differs by condition."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from analysis.documents.methods.document import Blank, Block, Paragraph, Sentence, spans
from analysis.documents.methods.facts import Fact, Place, Told, aloud, tell
from analysis.documents.methods.record import Record
from analysis.documents.methods.sections.panel import changed_rules
from analysis.documents.methods.steps.kinds import kind_of
from analysis.documents.methods.steps.pages import OPENING, scores_shown
from analysis.documents.methods.steps.token_game import WHO
from analysis.documents.methods.timeline import Scene, Stop
from analysis.documents.methods.words import all_quoted, listed, number, quoted
from experiments.money import major, money
from experiments.paradigms.games.paradigm import GameParadigm
from experiments.studyfile.panels import role_in
from experiments.studyfile.spec import Bonus, Rate

Topics = dict[str, Told]
EVERYONE = re.compile("(Participants|All participants|Experts|All experts) (?!who)")
SCOPE = re.compile(r"In the “[^.]{1,200}?” conditions?, ")


def blocks(record: Record) -> Iterator[Block]:
    """A block of trials gets a paragraph, which takes in a lone page before it."""
    stops, pages = record.stops, list[Sentence]()
    trials = _of_trials(stops)
    for place, stop in enumerate(stops):
        if place in trials and len(pages) > 1:
            yield _paragraph(pages)
            pages = []
        pages += [*_about_loop(stops, place), *_opening(stops, place), *_details(stop)]
        if place in trials:
            ending = stop.told(lambda scene: kind_of(scene).ending(scene))
            yield _paragraph([*pages, *trials[place], *aloud(ending)])
            pages = []
    yield _paragraph(pages)
    yield Paragraph.of(changed_rules(record))
    yield Paragraph.of([*_bonus(record.design.bonus), *_deceptions(record)])


def _paragraph(sentences: Iterable[Sentence]) -> Paragraph:
    """Straight after a sentence about all the participants, they are "they", and straight after
    one about a condition, that is "there"."""
    smooth, were_named, last_scope = [], False, ""
    for first, *rest in map(spans, sentences):
        subject = EVERYONE.match(first) if isinstance(first, str) else None
        if subject and were_named:
            first = f"They {subject.string[subject.end() :]}"
        if last_scope and isinstance(first, str) and first.startswith(last_scope):
            first = f"There, {first.removeprefix(last_scope)}"
        scope = SCOPE.match(first) if isinstance(first, str) else None
        last_scope = scope[0] if scope else ""
        smooth.append((first, *rest))
        were_named = bool(subject)
    return Paragraph.of(smooth)


def _opening(stops: Sequence[Stop], place: int) -> list[Sentence]:
    """It also says who had the step, so it is told among all who might have."""
    stop, design = stops[place], stops[place].first.design
    among = _everywhere(stops, stop)
    before = stops[place - 1] if place else None
    follows_some = before is not None and (
        len(_blocks_of(before)) < len(_everywhere(stops, before)) or before.first.step.when
    )
    is_for_all = len(_blocks_of(stop)) == len(among)
    time = " first" if not place else " finally" if stop is stops[-1] else " then" * (place % 2)

    def opening(scene: Scene) -> Iterator[Fact]:
        fact = next(iter(kind_of(scene).whole(scene)))
        people = f"{role_in(design)}s"
        who = f"all {people}" if follows_some and is_for_all else people
        if scene.step.when:
            who = f"{people} {listed(_those_who_pass(scene))}"
        predicate = fact.predicate
        if kind_of(scene).trial and isinstance(predicate, str) and not _says(predicate, stop.name):
            predicate += f" (the {quoted(stop.name)} block)"
        yield fact._replace(subject=who + time, predicate=predicate)

    facts: dict[Place, list[Fact]] = {each: [] for each in among}
    facts |= {where._replace(trial=()): list(opening(s)) for where, s in stop.scenes.items()}
    return aloud(tell(facts, design))


def _those_who_pass(scene: Scene) -> Iterator[str]:
    games = {
        step.name
        for step in scene.condition.steps
        if step.type == "token_game" and not step.paradigms[0].settings.practice
    }
    for name, rule in scene.step.when.items():
        step, _, answer = name.partition(".")
        if games == {step} and rule.in_words() == "true" and answer in WHO:
            yield WHO[answer]
        else:
            yield f"whose {quoted(name)} was {rule.in_words()}"


def _says(predicate: str, name: str) -> bool:
    return name == "practice" and name in predicate


def _blocks_of(stop: Stop) -> set[Place]:
    return {place._replace(trial=()) for place in stop.scenes}


def _everywhere(stops: Sequence[Stop], stop: Stop) -> list[Place]:
    """Every condition, in every pass of the stop's loop."""
    passes = (place.block for each in stops if each.loop == stop.loop for place in each.scenes)
    names = (condition.name for condition in stop.first.design.conditions)
    return [Place(name, block) for name, block in product(names, dict.fromkeys(passes))]


def _about_loop(stops: Sequence[Stop], place: int) -> Iterator[str]:
    stop = stops[place]
    before = stops[place - 1].loop if place else None
    if before is not None and before != stop.loop:
        yield "That ended the repeated part."
    if stop.loop is not None and stop.loop != before:
        factors = [factor for factor, _ in next(iter(stop.scenes)).block]
        each = "level" if len(factors) == 1 else "combination"
        yield f"The next part was repeated for each {each} of {listed(factors)}."


def _details(stop: Stop) -> Iterator[Sentence]:
    whole = stop.told(lambda scene: kind_of(scene).whole(scene))
    yield from aloud({topic: told for topic, told in whole.items() if topic != OPENING})
    worded = {"text", "questions"} if stop.type == "comprehension" else {"text"}
    if scores := aloud(stop.told(scores_shown)):
        yield from scores
    if len({each.settings.model_dump_json(include=worded) for each in stop.scenes.values()}) > 1:
        shown = "text shown with each item" if kind_of(stop.first).trial else "page's wording"
        if isinstance(stop.first.paradigm, GameParadigm):
            shown = "text before the first round"
        yield f"The {shown} differed between conditions."


def _of_trials(stops: Sequence[Stop]) -> dict[int, list[Sentence]]:
    """The first real block of a kind is told in full, and those like it by how they differ."""
    told = {
        place: stop.told(trial)
        for place, stop in enumerate(stops)
        if (trial := kind_of(stop.first).trial)
    }
    models: dict[str, int] = {}
    for place in sorted(told, key=lambda place: stops[place].is_practice):
        models.setdefault(stops[place].type, place)

    names, sentences = [stop.name for stop in stops], {}
    for place, own in told.items():
        model = models[stops[place].type]
        differences = _differences(own, told[model])
        is_unlike = len(told[model].keys() & differences) > len(told[model]) / 2
        if place == model or is_unlike or names.count(names[model]) > 1:
            sentences[place] = aloud(own)
            continue
        block = f"the {quoted(names[model])} block{' (see below)' * (model > place)}"
        sentences[place] = [
            *(sentence for topic in differences for sentence in own[topic].sentences),
            f"Each trial {'otherwise ' * bool(differences)}ran as in {block}.",
        ]
    return sentences


def _differences(own: Topics, model: Topics) -> list[str]:
    return [
        topic
        for topic, told in own.items()
        if topic != "credit" and told != model.get(topic)
        if not told.quiet or (topic in model and not model[topic].quiet)
    ]


def _bonus(bonus: Bonus | None) -> Iterator[str]:
    if not bonus:
        return
    rates = [
        f"{_rate(part, bonus)} in {all_quoted(part.steps)}{_cap(part, bonus, ' (at most {})')}"
        for part in bonus.parts
    ]
    if bonus.cents_per_point or not rates:
        rates.append(_rate(bonus, bonus) + " elsewhere" * bool(rates))
    start = money(bonus.start_cents, bonus.currency)
    yield (
        f"Points were converted into a bonus at {listed(rates)}"
        + (f", added to an initial {start}" if bonus.start_cents else "")
        + _cap(bonus, bonus, ", up to a total of {}")
        + ". The bonus could not fall below zero."
    )


def _rate(rate: Rate, bonus: Bonus) -> str:
    cents = rate.cents_per_point
    if cents == int(cents):
        return f"{money(int(cents), bonus.currency)} per point"
    return f"{number(cents * major(1, bonus.currency))} {bonus.currency} per point"


def _cap(rate: Rate, bonus: Bonus, words: str) -> str:
    return "" if rate.cap_cents is None else words.format(money(rate.cap_cents, bonus.currency))


def _deceptions(record: Record) -> Iterator[Sentence]:
    """Only a reader of the instructions and the debrief can tell what participants were told."""
    scenes = [scene for stop in record.stops for scene in stop.scenes.values()]
    found = [each for scene in scenes for each in scene.paradigm.deceptions()]
    for condition in record.design.conditions:
        found += [
            each for spec in condition.advisers.values() for each in spec.adviser.deceptions()
        ]
    if found:
        yield spans(Blank("whether and when participants were told what was simulated"), ".")
