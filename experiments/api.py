"""Everything that a lab's own paradigm or adviser needs. These names won't move."""

from experiments.advisers.base import Advice, Adviser
from experiments.conformance import check_paradigm
from experiments.declare import (
    BadSetting,
    Column,
    Labels,
    Markdown,
    Model,
    Names,
    Probability,
    Text,
)
from experiments.markup import to_html
from experiments.paradigms.base import (
    Client,
    InvalidAction,
    Json,
    Nothing,
    Outcome,
    Paradigm,
    Turn,
    parse_action,
)
from experiments.paradigms.bot import Bot
from experiments.paradigms.draw import Draw
from stimuli.items import Item

__all__ = [
    "Advice",
    "Adviser",
    "BadSetting",
    "Bot",
    "Client",
    "Column",
    "Draw",
    "InvalidAction",
    "Item",
    "Json",
    "Labels",
    "Markdown",
    "Model",
    "Names",
    "Nothing",
    "Outcome",
    "Paradigm",
    "Probability",
    "Text",
    "Turn",
    "check_paradigm",
    "parse_action",
    "to_html",
]
