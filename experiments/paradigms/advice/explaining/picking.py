"""Pick a trial's explanations as it is planned, and put each as the browser will draw it."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from experiments.advisers.base import Advice
from experiments.declare import Model
from experiments.paradigms.advice.explaining.marking import marked_question
from experiments.paradigms.advice.explaining.rules import ranked
from experiments.paradigms.advice.explaining.versions import Version, Versions
from experiments.paradigms.advice.profile import profile_labels
from experiments.paradigms.base import Json
from relylab.tables import plain_name
from stimuli.explanations import Bars, Examples, Kind, Overlay, Prose, Sources
from stimuli.explanations.charts import sides_of
from stimuli.items import Item

if TYPE_CHECKING:
    from experiments.paradigms.advice.settings import AdviceSettings


class Picked(Model):
    """An explanation that a rule chose for a trial. Options are keyed as they are shown."""

    name: str
    kind: Kind
    title: str | None
    button: bool
    answers: int
    parts: dict[str, list[Json]]
    """What is drawn, by the adviser's answer. One that reacts may yet give any of several."""

    @property
    def links(self) -> set[str]:
        parts = (part for parts in self.parts.values() for part in parts)
        return {source["url"] for part in parts for source in part.get("sources", [])} - {""}


def pick_explanations(
    settings: "AdviceSettings", item: Item, advice: Advice, shown_keys: Mapping[str, str]
) -> list[Picked]:
    """`item` is as the adviser has it. `shown_keys` gives each bank key as this trial shows it."""
    rule = next(settings.rules_for(item, advice), None)
    if rule is None or not settings.may_show_advice:
        return []
    rankings = [ranked(item, advice), *(ranked(item, advice.after(key)) for key in advice.replies)]
    picked = []
    for name in rule.names:
        versions = Versions(item, name)
        parts = {
            shown_keys.get(answers[0], answers[0]): _parts(
                settings, versions, answers[: rule.answers], shown_keys
            )
            for answers in rankings
        }
        picked.append(
            Picked(
                name=name,
                kind=versions.kind,
                title=settings.title_of(name),
                button=name in rule.offer,
                answers=rule.answers,
                parts=parts,
            )
        )
    return picked


def _parts(
    settings: "AdviceSettings",
    versions: Versions,
    answers: Sequence[str],
    shown_keys: Mapping[str, str],
) -> list[Json]:
    item, chosen = versions.item, versions.for_answers(answers)
    if versions.kind == "highlights":
        alts = dict.fromkeys(each.alt for each in chosen if each.option in (None, *answers))
        about = {"option": None, "alt": " ".join(filter(None, alts))}
        return [about | marked_question(item, chosen, answers, shown_keys)]

    # Side by side, two answers' bars are on one scale.
    bars = [bar for each in chosen if isinstance(each.content, Bars) for bar in each.content.bars]
    longest = max((abs(bar.value) for bar in bars), default=0) or 1
    parts = []
    for version in chosen:
        option = shown_keys.get(version.option or answers[0]) if len(chosen) > 1 else None
        part: Json = {"option": option, "alt": version.alt}
        match version.content:
            case Prose(text):
                part["text"] = text
            case Overlay(image):
                part["address"] = f"/media/{image}"
            case Examples(examples):
                part["examples"] = [each._asdict() for each in examples]
            case Sources(sources):
                part["sources"] = [each._asdict() for each in sources]
            case Bars():
                part["bars"] = _bars(settings, version.content, longest)
                part |= _sides(item, version, answers[0], shown_keys)
                if len(chosen) > 1:  # or the two options would swap sides between the charts
                    part["otherwise"] = None
        parts.append(part)
    return parts


def _bars(settings: "AdviceSettings", content: Bars, longest: float) -> list[Json]:
    labels = profile_labels(settings)
    return [
        {"label": labels.get(plain_name(label), label), "share": round(value / longest, 3)}
        | ({"value": float(f"{value:.6g}")} if settings.bar_numbers else {})
        for label, value in sorted(content.bars, key=lambda bar: -abs(bar.value))
    ][: settings.most_bars]


def _sides(item: Item, version: Version, answer: str, shown_keys: Mapping[str, str]) -> Json:
    """The option that positive bars speak for, and the one that negative bars do, if any."""
    assert isinstance(version.content, Bars)
    towards, otherwise = sides_of(item, version.content.towards or version.option)
    return {
        "towards": shown_keys.get(towards or answer),
        "otherwise": shown_keys[otherwise] if otherwise else None,
    }
