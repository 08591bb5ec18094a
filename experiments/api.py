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
from experiments.paradigms.effect import AskModel, Effect, Received, Result, World
from stimuli.items import Item
from stimuli.llm.chat import Message, Prompt

__all__ = [
    "Advice",
    "Adviser",
    "AskModel",
    "BadSetting",
    "Bot",
    "Client",
    "Column",
    "Draw",
    "Effect",
    "InvalidAction",
    "Item",
    "Json",
    "Labels",
    "Markdown",
    "Message",
    "Model",
    "Names",
    "Nothing",
    "Outcome",
    "Paradigm",
    "Probability",
    "Prompt",
    "Received",
    "Result",
    "Text",
    "Turn",
    "World",
    "check_paradigm",
    "parse_action",
    "to_html",
]
