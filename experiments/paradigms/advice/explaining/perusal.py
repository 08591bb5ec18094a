"""What a participant sees of a trial's explanations, what they do with them, and its record."""

from collections.abc import Iterator, Sequence

from experiments.advisers.base import Advice
from experiments.declare import Column, Model
from experiments.paradigms.advice.explaining.picking import Picked
from experiments.paradigms.advice.explaining.rules import ExplanationSettings
from experiments.paradigms.base import Client, InvalidAction, Json
from stimuli.explanations import kind_of


class Perusal(Model):
    """What has been done with this trial's explanations."""

    opened: list[str] = []
    opened_ms: float | None = None
    followed: list[str] = []
    followed_ms: float | None = None
    overlay_missing: bool = False

    def has_open(self, picked: Picked) -> bool:
        return not picked.button or picked.name in self.opened


def explanations_shown(picked: Sequence[Picked], advice: Advice, perusal: Perusal) -> list[Json]:
    """`advice` has the keys as shown, and any reaction to the first answer.

    A name such as `misleading` could give the answer away, so the browser knows each by its place.
    """
    return [
        {
            "kind": each.kind,
            "title": each.title,
            "button": each.button,
            "open": perusal.has_open(each),
            "parts": each.parts[advice.answer],
        }
        for each in picked
    ]


def note_use(
    picked: Sequence[Picked], perusal: Perusal, action: Json, client: Client
) -> Perusal | None:
    """None if the action isn't about an explanation."""
    changes: Json
    match list(action.items()):
        case [("open_explanation", place)]:
            if not ((one := _at(picked, place)) and one.button):
                raise InvalidAction("open_explanation: give the place of one behind a button.")
            changes = {"opened": list(dict.fromkeys([*perusal.opened, one.name]))}
            changes |= {} if perusal.opened else {"opened_ms": client.rt_ms}
        case [("follow_link", url)]:
            if url not in [link for one in picked if perusal.has_open(one) for link in one.links]:
                raise InvalidAction("follow_link: give the address of a source that is shown.")
            changes = {"followed": list(dict.fromkeys([*perusal.followed, url]))}
            changes |= {} if perusal.followed else {"followed_ms": client.rt_ms}
        case [("overlay_missing", place)]:
            if not ((one := _at(picked, place)) and one.kind == "overlay"):
                raise InvalidAction("overlay_missing: give the place of an overlay.")
            changes = {"overlay_missing": True}
        case _:
            return None
    return perusal.model_copy(update=changes)


def _at(picked: Sequence[Picked], place: object) -> Picked | None:
    return picked[place] if type(place) is int and 0 <= place < len(picked) else None


def explanation_cells(
    settings: ExplanationSettings, picked: Sequence[Picked], perusal: Perusal, *, seen: bool
) -> Json:
    """`seen` is whether the advice was. What wasn't on offer stays empty, and so counts nowhere."""
    if not (seen and picked):
        return {}
    cells: Json = {
        "explanations_offered": " ".join(each.name for each in picked),
        "answers_explained": picked[0].answers,
        "explanation_shown": any(map(perusal.has_open, picked)),
    }
    if any(each.button for each in picked):
        cells["explanation_opened"] = bool(perusal.opened)
        cells["explanations_opened"] = " ".join(perusal.opened) or None
        cells["explanation_opened_ms"] = perusal.opened_ms
    if any(each.links for each in picked):
        cells["links_followed"] = len(perusal.followed)
        cells["links_followed_to"] = " ".join(perusal.followed) or None
        cells["link_followed_ms"] = perusal.followed_ms
    if any(each.kind == "overlay" for each in picked):
        cells["overlay_missing"] = perusal.overlay_missing
    return cells


def explanation_columns(settings: ExplanationSettings) -> Iterator[Column]:
    kinds = set(map(kind_of, settings.explanation_names))
    if kinds:
        yield Column("explanations_offered", str, "The named ones, open or behind a button.")
        yield Column("answers_explained", int, "Of how many of its answers, likeliest first.")
    if any(rule.offer for rule in settings.explain):
        yield Column(
            "explanation_opened",
            bool,
            "Whether the person opened an explanation. Empty if none was behind a button.",
            outcome=True,
        )
        yield Column("explanations_opened", str, "The names of those that they opened, in order.")
        yield Column(
            "explanation_opened_ms", float, "Milliseconds from its screen to the first opening."
        )
    if "sources" in kinds:
        yield Column(
            "links_followed",
            int,
            "How many different sources' links the person followed. Empty if there were none.",
            outcome=True,
        )
        yield Column("links_followed_to", str, "Their addresses, in order.")
        yield Column("link_followed_ms", float, "Milliseconds from its screen to the first click.")
    if "overlay" in kinds:
        yield Column("overlay_missing", bool, "An overlay would not load, so its text was shown.")
