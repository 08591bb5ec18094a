"""An expert's screens, which no model is ever told, as the packet names and words them."""

from collections.abc import Iterator

from experiments.in_words import Gettext
from experiments.paradigms.base import Json
from participants.model_player.screens.wording import plain

STAGES = {
    "ready": "Before the first item",
    "item": "An item",
    "waiting": "With nothing to label",
    "done": "When their part is done",
}


def desk_label(screen: Json) -> str:
    if screen.get("failed"):
        return "When the next item is delayed"
    has_image = "item" in screen and screen["item"]["image"]
    return "An item with an image" if has_image else STAGES[screen["stage"]]


def desk_in_words(screen: Json, _: Gettext) -> Iterator[str]:
    """As experiments/paradigms/expert_labels/paradigm.js has them."""
    if screen["stage"] == "ready":
        yield _("Ready to label?")
        yield plain(screen["html"])
        yield _("Each label is saved as you give it.")
        yield _("You can stop at any time, and come back by the same link.")
    elif item := screen.get("item"):
        yield _("Item {number}", number=screen["labelled"] + screen["passed"] + 1)
        if item["image"]:
            yield f"[Picture: {item['image_alt'] or 'not described'}]"
        yield item["question"]
        options = [option["text"] for option in item["options"]]
        options += [_("I can't judge this one")] * screen["may_pass"]
        yield f"{screen['asked'] or _('Which label fits best?')}\n[{' | '.join(options)}]"
    elif screen["stage"] == "waiting":
        yield _("Your next item is delayed" if screen["failed"] else "Nothing to label right now")
        yield _("This page looks for more by itself.")
        yield _("You may close it, and come back later by the same link.")
    else:
        yield _("Your part is done")
        yield _("No more labels are needed from you. Thank you.")
