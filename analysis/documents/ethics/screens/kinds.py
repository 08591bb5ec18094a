"""When two screens are of one kind, so that one picture can stand for both, and what to call it."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from analysis.documents.ethics.screens.live import WAITING_STAGES, round_label
from analysis.documents.ethics.screens.panel import desk_label
from experiments.engine import Scene
from experiments.paradigms.advice import AdviceTrials
from experiments.paradigms.advice.explaining import ExplanationSettings
from experiments.paradigms.advice.settings import AdviceSettings, DisplaySettings
from experiments.paradigms.advice.stages import Course
from experiments.paradigms.base import Json
from experiments.paradigms.certainty import CertaintyRatings
from experiments.paradigms.comprehension import Comprehension
from experiments.paradigms.expert_labels import ExpertLabels
from experiments.paradigms.games.paradigm import GameParadigm
from experiments.paradigms.puzzles import Puzzles
from experiments.paradigms.rest import Break
from experiments.paradigms.waiting_room import WaitingRoom
from experiments.studyfile.design import Condition

WHICH_ITEMS = {"bank", "items", "quotas", "where", "dots", "profile"}
HOW_ADVICE_LOOKS = {*DisplaySettings.model_fields, *ExplanationSettings.model_fields}
WHOSE_WORDS = {"columns", "own_wording"}
MOMENTS = {
    "start": "Questions before the answer",
    "after_first_answer": "Questions after the first answer",
    "after_advice": "Questions about the advice",
    "after_answer": "Questions after the answer",
    "after_feedback": "Questions after the feedback",
}
UNADVISED = {"silent": "with no advice offered", "dismissed": "after dismissing the advice"}
STAGES = {
    "stimulus": "The dots",
    "initial": "First answer",
    "wait": "Waiting for the advice",
    "choose": "Choosing an adviser",
    "judge": "Judging the advice",
    "watch": "Watching the adviser",
}


class Kind(NamedTuple):
    label: str
    """Empty for the only screen of a page."""
    form: str
    """Whatever else sets it apart, leaving out the item and the participant's own answers."""
    aside: bool = False
    """Whether it lies off the usual way through a trial."""
    of_block: bool = False
    """Whether it belongs to no trial, and so to no level of a `mix`."""
    explanations: tuple[str, ...] = ()
    """The names of those on it."""


def kind_of(condition: Condition, scene: Scene, screen: Json) -> Kind:
    paradigm = scene.paradigm
    if isinstance(paradigm, AdviceTrials):
        return _of_trial(condition, scene, screen)
    settings = paradigm.settings
    form = scene.step.variants[getattr(scene.turn.entry, "variant", None) or 0].settings
    if getattr(scene.turn.entry, "attention", False) is True and screen.get("stage") != "stopped":
        return Kind("Attention check", _key(_of_check(scene, form)), aside=True)
    if isinstance(paradigm, Puzzles):
        return _of_puzzle(screen, form)
    if isinstance(paradigm, Comprehension):
        if screen["attempt"] == 1:
            return Kind("", _key(form))
        is_last = screen["attempt"] == settings.attempts
        return Kind(f"After a wrong answer{', last try' * is_last}", _key(form))
    if isinstance(paradigm, Break):
        return Kind("" if screen["ready"] else "Before they may go on", _key(form))
    if isinstance(paradigm, WaitingRoom):
        return Kind(WAITING_STAGES[screen["stage"]], _key(form))
    if isinstance(paradigm, ExpertLabels):
        return Kind(
            desk_label(screen),
            _key(form),
            aside=screen["stage"] != "ready" and "item" not in screen,
        )
    if isinstance(paradigm, GameParadigm):
        return _of_round(screen, form)
    return _by_shape(screen, form)


def _of_check(scene: Scene, settings: Json) -> Any:
    if isinstance(scene.paradigm, Puzzles):
        return [settings[name] for name in ("practice", "minutes", "show_clock")]
    return [settings, scene.turn.entry.item if isinstance(scene.paradigm, CertaintyRatings) else ""]


def _by_shape(screen: Json, form: Json) -> Kind:
    """For any paradigm: by the `stage`, the fields that are filled, and each yes or no."""
    stage = screen.get("stage")
    flags = [f"{name}: {'yes' if v else 'no'}" for name, v in screen.items() if isinstance(v, bool)]
    label = ", ".join([stage, *flags] if isinstance(stage, str) else flags).replace("_", " ")
    return Kind(label[:1].upper() + label[1:], _key(form, _shape(screen)))


def _shape(part: Json) -> Json:
    filled = {name: value for name, value in part.items() if value not in (None, "", [], {})}
    return {
        name: _shape(value) if isinstance(value, dict) else value is True
        for name, value in filled.items()
    }


def _of_round(screen: Json, settings: Json) -> Kind:
    """Each partner is introduced in a way of its own."""
    if screen.get("fault"):
        return Kind(round_label(screen), "", aside=True)
    told = [screen.get(name) for name in ("html", "text", "bot", "looks")]
    compared = [each["name"] for each in screen.get("played", [])]
    form = settings if screen["stage"] == "playing" else _shape(screen)
    return Kind(round_label(screen), _key(form, told, compared))


def _of_puzzle(screen: Json, settings: Json) -> Kind:
    if screen["stage"] == "stopped":
        return Kind("Time is up", "", aside=True)
    ai = screen.get("ai", {})
    if screen["stage"] == "result":
        solved = screen["attempt"]["right"] == len(screen["order"])
        label = "Solved" if solved else "Not solved"
        label += ", after asking the AI" if ai.get("requests") else ""
    elif "attempt" in screen:
        label = "After a first attempt"
    elif ai.get("requests"):
        label = "After asking the AI" if ai["can_ask"] else "With no request left"
    else:
        label = "A new puzzle"
    return Kind(label, _key(settings))


def _of_trial(condition: Condition, scene: Scene, screen: Json) -> Kind:
    settings: AdviceSettings = scene.paradigm.settings
    stage = screen["stage"]
    heading = {"practice": screen["practice"], "total": "total_points" in screen}
    if stage == "timed_out":
        return Kind("Time ran out", _key(heading, "points" in screen), aside=True)
    if stage == "break":
        label = "A break" if screen["ready"] else "A break, before they may go on"
        return Kind(label, _key(heading, settings.break_seconds), aside=True, of_block=True)
    if stage == "questions" and "item" not in screen:
        asked = [each.model_dump() for each in settings.ask_at_end]
        return Kind("Questions at the end of the block", _key(asked), aside=True, of_block=True)
    if scene.turn.entry.attention:
        wording = _key(heading, settings.attention_question, "deadline" in screen)
        return Kind("Attention check", wording, aside=True, of_block=True)
    label = ", ".join([_stage_in_words(screen), *_particulars(screen)])
    form = _trial_form(settings, screen)
    if "advice" in screen:  # a bank may hold several advisers' words
        advisers = (condition.advisers[key].adviser for key in settings.adviser)
        form["words"] = [
            each.model_dump(include=WHOSE_WORDS, exclude_defaults=True) for each in advisers
        ]
    names = tuple(each.name for each in Course(settings, scene.turn).explanations)
    return Kind(label, _key(heading, form), explanations=names)


def _stage_in_words(screen: Json) -> str:
    stage = screen["stage"]
    if stage == "questions":
        return MOMENTS[screen["moment"]]
    if stage == "feedback":
        return f"Feedback on {_outcome(screen)}"
    if stage != "final":
        return STAGES[stage]
    if "advice" in screen:
        return "Answering with the advice"
    if offer := screen.get("offer"):
        return "Advice on offer" if offer["open"] else "With no request left"
    return "Answering or delegating" if screen.get("flow") == "delegation" else "Answering"


def _outcome(screen: Json) -> str:
    if "distance" in screen:
        return "how far off it was"
    parts = []
    if "right" in screen:
        parts.append("a right answer" if screen["right"] else "a wrong answer")
    elif isinstance(verdict := screen.get("judgement"), bool):
        parts.append("a right verdict" if verdict == screen["advice_right"] else "a wrong verdict")
    if "advice_right" in screen:
        parts.append("right advice" if screen["advice_right"] else "wrong advice")
    return " and ".join(parts) or "the trial"


def _particulars(screen: Json) -> Iterator[str]:
    offering = screen.get("offering", {})
    if offering.get("ai_off"):
        yield "with the AI switched off"
    elif how := UNADVISED.get(offering.get("status", "")):
        yield how
    if screen.get("delegated"):
        yield "left to the adviser"
    elif screen.get("flow") == "bound":
        yield "their own answers counting"
    if screen["stage"] in ("feedback", "questions") and screen.get("flow") == "on_request":
        yield "after asking for advice" if "advice" in screen else "without asking for advice"
    if screen.get("flow") == "choice" and "advice" in screen:
        yield f"from {screen['adviser']['name']}"
    if "advice" in screen and "final" not in screen and screen["stage"] != "feedback":
        yield from _of_advice(screen)
    if "playback" in screen and _awaits_clip(screen):
        yield "before the recording has been played"
    if (chat := screen.get("assistant")) and chat["active"] and chat["messages"]:
        if chat["messages"][-1]["status"] == "failed":
            yield "when the assistant fails"
        else:
            yield "after a message to the assistant" if chat["left"] else "with no message left"


def _of_advice(screen: Json) -> Iterator[str]:
    advice = screen["advice"]
    if wording := advice.get("wording"):
        yield f"worded as {wording.replace('_', ' ')}"
    if "words" in advice:
        yield f"with confidence “{advice['words']}”"
    if (count := max(map(_answers_explained, screen.get("explanations", [])), default=0)) > 1:
        yield f"explaining {count} answers"
    if opened := [each["open"] for each in screen.get("explanations", []) if each["button"]]:
        yield "explanation opened" if all(opened) else "explanation closed"


def _answers_explained(explanation: Json) -> int:
    parts = explanation["parts"]
    named = [*parts, *(each for part in parts for each in part.get("classes", []))]
    return len({each["option"] for each in named} - {None})


def _awaits_clip(screen: Json) -> bool:
    return bool(screen["item"]["clip"]["play_to_end"] and not screen["playback"]["finished"])


def _trial_form(settings: AdviceSettings, screen: Json) -> Json:
    """Only what shows at this stage, so that conditions share the screens that they can."""
    stage, shown = screen["stage"], {*WHICH_ITEMS}
    form: Json = {"fields": sorted(screen.keys() - {"pace", "judgement", "assistant", "cost"})}
    if item := screen.get("item"):
        clip = item.get("clip", {})
        form["item"] = [item["answer_type"], bool(item["image"]), clip.get("kind")]
        shown |= {"text", "deadline_seconds", *(["most_plays", "offer_transcript"] if clip else [])}
    if stage in ("initial", "final"):
        shown |= {"confidence", "confidence_labels", "confidence_class", "tolerance"}
    if stage != "initial" or screen.get("flow") == "bound":
        advisers = screen.get("advisers") or [screen.get("adviser")]
        form["advisers"] = sorted(map(_key, advisers))
    if "advice" in screen:
        shown |= HOW_ADVICE_LOOKS
    elif "flow" in screen:
        shown |= {"flow", *(["request_cost", "request_budget"] if "offer" in screen else [])}
    if "offering" in screen:
        form["offering"] = [screen["offering"].get(name) for name in ("may_dismiss", "may_switch")]
    if stage == "questions":
        shown.add("ask")
        form["questions"] = [each["name"] for each in screen["questions"]]
    if chat := screen.get("assistant"):
        form["assistant"] = [chat[name] for name in ("name", "greeting", "cost")]
    shown |= {
        "wait": {"wait_seconds"},
        "judge": {"judge"},
        "feedback": {"points", "payoffs", "bands", "request_cost"},
    }.get(stage, set())
    return form | settings.model_dump(mode="json", include=shown)


def _key(*parts: Any) -> str:
    return json.dumps(parts, sort_keys=True, default=str)
