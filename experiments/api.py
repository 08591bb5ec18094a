"""Everything that a lab's own paradigm, adviser, policy, agent or game needs. The names stay."""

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
from experiments.paradigms.games.match import Match
from experiments.paradigms.games.paradigm import GameParadigm, RoundRow, RoundState
from experiments.paradigms.games.rounds import RoundResult
from experiments.paradigms.games.rules import Agent, Game, Input
from experiments.paradigms.interception.agents import Interceptor, Omit
from experiments.paradigms.interception.world import Arena, Target
from experiments.paradigms.token_game.robots import Robot as TokenRobot
from experiments.timing_policies.base import (
    BlockOutline,
    Decision,
    PastTrial,
    Situation,
    TimingPolicy,
)
from stimuli.items import Item
from stimuli.llm.chat import Message, Prompt

__all__ = [
    "Advice",
    "Adviser",
    "Agent",
    "Arena",
    "AskModel",
    "BadSetting",
    "BlockOutline",
    "Bot",
    "Client",
    "Column",
    "Decision",
    "Draw",
    "Effect",
    "Game",
    "GameParadigm",
    "Input",
    "Interceptor",
    "InvalidAction",
    "Item",
    "Json",
    "Labels",
    "Markdown",
    "Match",
    "Message",
    "Model",
    "Names",
    "Nothing",
    "Omit",
    "Outcome",
    "Paradigm",
    "PastTrial",
    "Probability",
    "Prompt",
    "Received",
    "Result",
    "RoundResult",
    "RoundRow",
    "RoundState",
    "Situation",
    "Target",
    "Text",
    "TimingPolicy",
    "TokenRobot",
    "Turn",
    "World",
    "check_paradigm",
    "parse_action",
    "to_html",
]
