"""Sound studies to start from: every preset, and one that has a little of everything."""

from experiments import registry
from experiments.presets import FOLDER, preset_text
from tests.support.studies import CONSENT, advice, study_text

PRESETS = sorted(path.stem for path in FOLDER.glob("*.yaml"))
RATING = {"type": "likert", "name": "ease", "text": "?", "statements": ["A", "B"], "score": "mean"}
CHOICE = {"type": "self_or_ai", "name": "whose", "text": "Whose?"}
FLOWS = [
    {"flow": "with_question", "confidence": "ordinal", "feedback": True, "shuffle_options": True},
    {"flow": "on_request", "request_cost": 0.5, "request_budget": 1, "deadline_seconds": 20},
    {"flow": "after_wait", "wait_seconds": 5, "break_every": 1, "attention_checks": 1},
    {"flow": "choice", "adviser": ["ai", "other"], "confidence": "guess_to_certain"},
    {"flow": "delegation", "scoring": "quadratic", "mix": "shown", "trials": 2},
    {"judge": "probability", "final_answer": False, "scored": "judgement"},
    {"judge": "verdict", "bank": "starter-open", "confidence": "none"},
    {
        "bank": "starter-estimates",
        "estimates": True,
        "adviser": "guess",
        "show_confidence": "interval",
        "confidence": "none",
    },
    {"bank": None, "dots": {}, "adviser": "other"},
    {
        "bank": "starter-loans",
        "profile": ["income"],
        "explain": [{"offer": "bars"}],
        "payoffs": [{"right": False, "points": -1}],
        "ask": [{"at": "after_advice", "questions": [RATING]}],
        "ask_at_end": [RATING],
    },
    {"bank": "starter-facts", "show_confidence": "none", "explain": "sources", "flow": "watch"},
    {"bank": "starter-reviews", "explain": "highlights", "adviser": "echo"},
    {"timing": {"policy": "pomdp", "other_accuracy": 0.5}, "dismiss": True, "switch_off": True},
    {"timing": {"policy": "random", "share": 0}, "kind_column": "topic", "flow": "watch"},
    {"flow": "bound", "bound_by": "choice.whose", "feedback": True},
]


def everything(slug):
    examples = [{"type": name} | each.example for name, each in registry.paradigms().items()]
    small = {"puzzles": {"puzzles": 1}, "advice": {"trials": 1}, "consent": {"name": "again"}}
    examples = [step | small.get(step["type"], {}) for step in examples]
    return study_text(
        CONSENT,
        *sorted(examples, key=lambda step: (step["type"] != "consent", step["type"])),
        {"type": "survey", "name": "choice", "questions": [CHOICE]},
        *(advice(name=f"flow{n}", trials=1 + (n == 2)) | flow for n, flow in enumerate(FLOWS)),
        {
            "for_each": "shown",
            "steps": [{"type": "instructions", "name": "again2", "text": "Once *more*."}],
        },
        {
            "type": "debrief",
            "name": "adults",
            "text": "Bye",
            "when": {"survey.age": {"at_least": 18}},
        },
        slug=slug,
        within={"shown": ["yes", "no"]},
        advisers={
            "ai": {"kind": "recorded"},
            "other": {"kind": "simulated", "accuracy": 0.7},
            "guess": {"kind": "estimator", "error": 0.2},
            "echo": {"kind": "reacting", "agreement": 0.5},
        },
        bonus={"cents_per_point": 2, "cap_cents": 100},
        exclude={"speeding": True},
        strings={"Continue": "Onwards"},
    )


def sound_study(name, slug="fuzzed"):
    return everything(slug) if name == "everything" else preset_text(name, slug)


STUDIES = [*PRESETS, "everything"]
