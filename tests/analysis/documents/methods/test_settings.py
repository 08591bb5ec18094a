"""Every shipped setting either shows in the Method, or is known not to."""

from contextlib import suppress
from copy import deepcopy
from decimal import Decimal
from itertools import combinations
from typing import Literal, get_args, get_origin

import pytest
from pydantic import BaseModel, ValidationError

from analysis.documents.methods.record import Record
from analysis.documents.methods.sections import design, materials, procedure
from experiments import registry
from experiments.declare import BadSetting
from experiments.paradigms.advice.offering.settings import POLICIES
from experiments.paradigms.interception.settings import Coaching, Statements, Wording
from experiments.studyfile.design import AdviserSpec, Condition, Design, Step, Variant
from experiments.timing_policies.base import TimingPolicy
from tests.analysis.documents.methods.support import ITEMS
from tests.support.policies import saved_policy

GAME_WORDS = {"statements": Statements, "wording": Wording, "coaching": Coaching}


def dotted(model):
    return ["", *(f".{name}" for name in model.model_fields)]


# What a paper leaves to its shared materials: wording, layout, and the plumbing of a page.
UNREPORTED = {
    "advice": {
        *("text", "attention_question", "explanation_titles", "bound_by"),
        *("dots.question", "profile.unit", "profile.help", "ask.text"),
        *("assistant.greeting", "assistant.longest_message", "assistant.seconds"),
    },
    "break": {"text", "title"},
    "certainty": {f"attention_checks.{name}" for name in ("repeated", "doubtful", "certain")},
    "comprehension": {
        *("text", "title"),
        *(f"questions.{name}" for name in ("text", "options", "answer", "hint")),
    },
    "consent": {"text", "title"},
    "debrief": {"text"},
    "expert_labels": {"text"},
    "handover": {"text", "title", "code", "back_by", "send_condition"},
    "instructions": {"text"},
    "interception": {
        *("bots.colour", "practice_bot", "practice_bot.name", "practice_bot.colour"),
        *(f"{part}{name}" for part, model in GAME_WORDS.items() for name in dotted(model)),
    },
    "puzzles": set(),
    "screening": {
        *("text", "title", "questions.name", "questions.required", "questions.shuffle"),
        *("questions.keep_last", "questions.min", "questions.max", "questions.whole"),
        "questions.outcome",
    },
    "survey": {
        *("text", "title", "questions.step", "questions.lines", "questions.max_length"),
        *("questions.whole", "questions.outcome"),
    },
    "waiting_room": {"text", "title"},
    "token_game": {
        *("text", "announcement", "success_message", "partner_names"),
        *(f"coach_{name}" for name in ("move", "enter", "collect", "leave", "again")),
        *("coach_restore", "coach_done"),
    },
    "estimator": {"decimals"},
}
# These hold a survey's questions or a rule, whose own settings are tried once, elsewhere.
TRIED_ELSEWHERE = {"ask.questions", "ask_at_end", "where", "quotas.where", "explain.where"}
TRIED_ELSEWHERE.add("loaded_policy")  # a file that is loaded whole

WORDED = [
    item.model_copy(update={"extra": item.extra | {"explanation_sure_short": "Surely so."}})
    for item in ITEMS
]
EXPERT = {"expert_ai_answer": "B", "expert_ai_confidence": "0.5"}
BANKS = {
    "starter": [item.model_copy(update={"extra": item.extra | EXPERT}) for item in WORDED],
    "starterx": ITEMS[:5],
}
LEVEL = {"level": {"at_most": 3}}
TEXT = {"type": "text", "name": "why", "text": "Why?"}
ADVICE = {"bank": "starter", "trials": 4, "adviser": "ai"}
SELECTIONS = [
    {"where": LEVEL, "spread": ["level", "topic"], "bins": {"level": [2]}},
    {"trials": None, "quotas": [{"trials": 2, "where": LEVEL}, {"trials": 1}]},
    {"trials": None, "items": ["q1", "q2"]},
]
OPTIONS = {"name": "pick", "text": "Which?", "options": ["A", "B", "C", "D"], "shuffle": True}
STATEMENTS = {"a": {"text": "Good", "subscale": "x"}, "b": {"text": "Bad", "reverse": True}}
KINDS = sorted({item.column("level") for item in ITEMS})[:2]
TIMINGS = [
    {"policy": "random"},
    {"policy": "confidence"},
    {"policy": "by_kind", "kinds": KINDS},
    {"policy": "pomdp", "unaided_accuracy": {KINDS[0]: 0.9}, "other_accuracy": 0.5}
    | {"advice_accuracy": 0.8, "lowest_engagement": 0.9, "highest_engagement": 1}
    | {"next_kind": {KINDS[0]: {KINDS[0]: 1}}, "dismissal_rate": 0.4},
]
STARTS = {
    "advice": [
        ADVICE
        | {"show_explanation": True, "wording": "matched", "break_every": 2, "most_plays": 2}
        | {"pace": {"advice": 1, "confidence": 3, "response": 5}, "deadline_seconds": 9}
        | {"profile": ["level"], "assistant": {"provider": "lab"}, "ask_at_end": [TEXT]}
        | {
            "ask": [{"questions": [TEXT, TEXT | {"name": "how"}]}],
            "judge": "probability",
            "bound_by": "a.b",
        },
        ADVICE | {"flow": "on_request", "request_budget": 2, "show_confidence": "verbal"},
        ADVICE | {"flow": "after_wait", "confidence": "ordinal", "first_answer": True},
        ADVICE | {"flow": "choice", "adviser": ["ai", "b", "c"], "attention_checks": 1},
        ADVICE | {"confidence": "class_probability", "confidence_class": "A", "bound_by": "a.b"},
        ADVICE | {"estimates": True, "bands": {1: 2, 3: 1}},
        ADVICE | {"estimates": True, "payoffs": [{"truth": "A", "answer": "B", "points": 2}]},
        ADVICE
        | {"most_bars": 3, "explain": [{"show": "bars", "offer": "sources", "where": LEVEL}]},
        {"trials": 4, "adviser": "ai", "dots": {}},
        *(ADVICE | {"timing": each, "kind_column": "level"} for each in TIMINGS),
        *(ADVICE | each for each in SELECTIONS),
    ],
    "certainty": [
        {"bank": "starter", "trials": 4} | each
        for each in [
            *SELECTIONS,
            {"attention_checks": {"repeated": "a", "doubtful": "b", "certain": "c"}},
        ]
    ],
    "interception": [{"points": 1}],
    "token_game": [
        {"traps": "HRR", "person_rounds": [2, 3], "partner_names": ["A", "B"], "break_seconds": 5}
        | {"recordings": "starter"},
        {"traps": "HHH"},
        {"traps": "HHH", "people": 2, "layout": "eight_rooms", "robot_joins": True}
        | {"robot_rounds": 1, "robot_step_ms": 500},
        {"practice": True, "traps": "H"},
        {"traps": "RHR", "policy": "solved", "loaded_policy": saved_policy().model_dump()},
    ],
    "puzzles": [
        {"phase": "after", "minutes": 8, "min_puzzles": 4, "hard_stop_minutes": 20, "ai": True}
        | {"request_cost": 1, "request_limit": 2, "attention_check_after": 1}
    ],
    "survey": [
        {"questions": [question, TEXT]}
        for question in [
            {"type": "single"} | OPTIONS,
            {"type": "self_or_ai", "name": "whose", "text": "Whose?"},
            {"type": "likert", "name": "trust", "text": "?", "statements": STATEMENTS}
            | {"score": "mean", "required": False, "source": "Ours"},
            {"type": "slider", "name": "how", "text": "How?"},
            {"type": "number", "name": "age", "text": "Age?", "min": 1, "max": 99},
        ]
    ],
    "screening": [
        {
            "questions": [
                {"type": "number", "name": "age", "text": "Age?", "min": 1, "max": 99}
                | {"accept": {"at_least": 18, "at_most": 60}},
                {"type": "single", "accept": {"one_of": ["A", "B"], "none_of": ["C"]}}
                | OPTIONS
                | {"options": {"A": "Yes", "B": "Maybe", "C": "No", "D": "Never"}},
            ]
        }
    ],
    "comprehension": [
        {"questions": 2 * [{"text": "?", "options": ["a", "b", "c"], "answer": "a"}], "title": "T"}
    ],
    "handover": [{"address": "https://survey.example", "code": "MAPLE-4821", "title": "T"}],
    **{kind: [{"text": "Hi", "title": "T"}] for kind in ("consent", "instructions", "debrief")},
    "break": [{"text": "Hi", "title": "T"}],
    "expert_labels": [{"bank": "starter", "experts": ["a", "b", "c"], "question": "Which?"}],
    "waiting_room": [{"text": "Hi", "title": "T"}],
    "recorded": [{"columns": "expert", "stated_accuracy": 0.5}, {}],
    "estimator": [{"error": 0.2, "bias": 0.1, "decimals": 1, "stated_accuracy": 0.5}],
    "reacting": [{"agreement": 0.5, "agreement_if_wrong": 0.2, "stated_accuracy": 0.5}],
    "logit_normal": [
        {"accuracy": 0.6, "mean_wrong": 0, "mean_right": 1, "stated_accuracy": 0.5} | each
        for each in ({}, {"wrong_items": ["q1", "q2"]})
    ],
    "simulated": [
        {"accuracy": 0.6, "auroc": 0.8, "stated_accuracy": 0.5} | each
        for each in [
            {"calibration": "shifted"},
            {"calibration": "sharpened", "wrong_items": ["q1", "q2"]},
        ]
    ],
}
MODELS = {name: kind.Settings for name, kind in registry.paradigms().items()} | registry.advisers()
SHIPPED = [name for name, model in MODELS.items() if model.__module__.startswith("experiments.")]


def method(kind, settings):
    advisers = {key: AdviserSpec(kind="recorded", settings={}) for key in ("ai", "b", "c")}
    steps = [(kind, settings)]
    if kind in registry.advisers():
        advisers["ai"] = AdviserSpec(kind=kind, settings=settings)
        told = {"show_explanation": kind == "recorded", "wording": "sure"}
        steps = [("advice", ADVICE | told)]
    elif kind == "puzzles":
        steps.insert(0, (kind, settings | {"phase": "before"}))
    elif settings.get("dots") is not None:
        advisers["ai"] = AdviserSpec(kind="simulated", settings={"accuracy": 0.5})
    condition = Condition(
        name="all",
        advisers=advisers,
        steps=[
            Step(type=name, name=f"s{place}", variants=[Variant(settings=own)])
            for place, (name, own) in enumerate(steps)
        ],
    )
    study = {"format": 1, "slug": "s", "title": "T", "participants": 1}
    record = Record(
        Design(**study, bonus={"cents_per_point": 1}, conditions=[condition]), BANKS, ""
    )
    return [block for part in (design, materials, procedure) for block in part.blocks(record)]


def settings_in(model, path=()):
    """Each setting's place, value and field, with those of the groups inside it."""
    for name, field in type(model).model_fields.items():
        value, here = getattr(model, name), (*path, name)
        if name != "type":
            yield here, value, field
        inner = {0: value} if isinstance(value, BaseModel) else value
        inner = dict(enumerate(inner)) if isinstance(inner, list) else inner
        for key, each in inner.items() if isinstance(inner, dict) else ():
            if isinstance(each, BaseModel) and named(here) not in TRIED_ELSEWHERE:
                yield from settings_in(each, here if each is value else (*here, (key,)))


def named(path):
    return ".".join(part for part in path if isinstance(part, str))


def in_full(value):
    """As a dump, but with the settings that one leaves out while they are unset."""
    if isinstance(value, BaseModel):
        named = {"policy": POLICIES.name_of(value)} if isinstance(value, TimingPolicy) else {}
        return named | {name: in_full(getattr(value, name)) for name in type(value).model_fields}
    if isinstance(value, dict):
        return {key: in_full(each) for key, each in value.items()}
    return list(map(in_full, value)) if isinstance(value, list) else value


def choices(annotation):
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for part in get_args(annotation) for choice in choices(part)]


def others(value, field):
    if isinstance(value, bool) or field.annotation == bool | None:
        return [not value]
    if isinstance(value, int | float | Decimal):
        return [value + 1, value * 9 / 10]
    if isinstance(value, str):
        return [f"{value}x", None, *[value[::-1]] * value.isupper()]  # such as the traps HHRRR
    if isinstance(value, list):
        return [in_full(value[:-1]), in_full(value[1:] + value[-1:])]
    if isinstance(value, dict):
        return [dict(list(in_full(value).items())[1:]), dict.fromkeys(value, "Other")]
    narrower = [in_full(value) | {"at_most": 0.5}] if isinstance(value, BaseModel) else []
    return [None, "x", *narrower]


def changed(settings, path, value):
    inner = settings = deepcopy(settings)
    *above, last = (part if isinstance(part, str) else part[0] for part in path)
    for key in above:
        inner = inner[key]
    inner[last] = value
    return settings


def declared(model, path=()):
    """The names of all settings, whether or not a starting point reaches them."""

    def models_in(annotation):
        if isinstance(annotation, type) and issubclass(annotation, BaseModel):
            return [annotation]
        return [each for part in get_args(annotation) for each in models_in(part)]

    for name, field in model.model_fields.items():
        if name != "type":
            yield (here := named((*path, name)))
            for inner in models_in(field.annotation) if here not in TRIED_ELSEWHERE else ():
                yield from declared(inner, (*path, name))


def methods_with(kind, settings, path, values):
    """For those of the values that are allowed there."""
    for value in values:
        with suppress(ValidationError, BadSetting):
            MODELS[kind].model_validate(altered := changed(settings, path, value))
            yield value, method(kind, altered)


@pytest.mark.parametrize("kind", SHIPPED)
def test_changing_a_setting_changes_the_text_unless_a_paper_would_not_report_it(kind):
    told, confused = set(), {}
    for start in STARTS[kind]:
        settings = in_full(read := MODELS[kind].model_validate(start))
        before = method(kind, settings)
        for path, value, field in settings_in(read):
            name = named(path)
            if name in told and not confused.get(name):
                continue
            listed = choices(field.annotation) if isinstance(value, str) else []
            found = list(methods_with(kind, settings, path, listed or others(value, field)))
            told |= {name for _, after in found if after != before}
            if listed:  # each choice must be told from each other, and not just from one
                alike = {(a, b) for (a, one), (b, other) in combinations(found, 2) if one == other}
                confused[name] = confused.get(name, alike) & alike

    # A group of settings shows if any of its own does.
    silent = set(declared(MODELS[kind])) - told - {name.rpartition(".")[0] for name in told}
    if kind == "advice":  # policies are found by entry point, so no annotation lists their settings
        policies = [registry.timing_policies()[each["policy"]] for each in TIMINGS]
        silent |= {name for each in policies for name in declared(each, ("timing",))} - told
    assert silent == UNREPORTED.get(kind, set())
    assert {name: pairs for name, pairs in confused.items() if pairs and name in told} == {}
