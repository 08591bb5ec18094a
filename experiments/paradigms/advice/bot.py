"""How a simulated participant plays a trial."""

from collections import Counter
from dataclasses import replace

from experiments.paradigms.advice.bot_seconds import sit_through, take_time
from experiments.paradigms.advice.clips import play_if_needed
from experiments.paradigms.advice.incentives import is_within
from experiments.paradigms.advice.knowledge import Known, cue
from experiments.paradigms.advice.scales import Scale
from experiments.paradigms.advice.tiring import heeds, is_wearing, turn_away
from experiments.paradigms.base import Json
from experiments.paradigms.bot import Bot
from experiments.paradigms.survey.bot import answer_all
from relylab.models.confidence import logit
from relylab.models.judge import Opinion

WRONG_GUESSES = ["no idea", "a guess", "something else"]
WORDING_MEANS = {"not_sure": 0.45, "somewhat_sure": 0.65, "sure": 0.85}
OPENS, FOLLOWS = 0.5, 0.2  # the chance for each explanation behind a button, and for each link
WRITES = 0.5  # the chance of one more message to a live assistant
MESSAGES = ["Which answer would you give?", "Why?", "How sure are you?"]


def respond(screen: Json, bot: Bot) -> Json | None:
    if playing := play_if_needed(screen):
        bot.seconds = playing.get("at", 0)
        return playing
    take_time(screen, bot)
    action = _act(screen, bot)
    bot.seconds += sit_through(screen, bot)
    return action


def _act(screen: Json, bot: Bot) -> Json | None:
    stage = screen["stage"]
    if stage == "wait" or (stage == "break" and not screen["ready"]):
        return None
    if stage == "stimulus":
        bot.memory["advice.colour"] = _commonest(screen["dots"], bot)
    if stage == "feedback":
        _keep_count(screen, bot)
        _learn(screen, bot)
    if not bot.speeder and (aside := _aside(screen, bot)):
        return aside
    if stage in ("break", "stimulus", "watch", "feedback", "timed_out"):
        return {}
    if stage == "questions":
        return answer_all(screen["questions"], bot, screen.get("asking"))
    if stage == "choose":
        weights = [(each["stated_accuracy"] or 0.5) ** 4 for each in screen["advisers"]]
        return {"adviser": bot.rng.choices(range(len(weights)), weights)[0]}
    if bot.speeder:
        return _anything(screen, bot)
    if screen["item"]["answer_type"] == "number":
        return _estimate(screen, bot)
    return _label(screen, bot)


def _commonest(dots: Json, bot: Bot) -> str:
    counts = dots.get("counts") or Counter(place for _, _, place in dots["squares"])
    most = max(counts.values())
    tied = [colour for place, colour in enumerate(dots["colours"]) if counts[place] == most]
    return str(bot.rng.choice(tied) if len(tied) > 1 else tied[0])


def _aside(screen: Json, bot: Bot) -> Json | None:
    """What it does on a screen before it responds."""
    if declined := turn_away(screen, bot):
        return declined
    if screen["stage"] in ("judge", "final", "watch") and (look := _look_closer(screen, bot)):
        return look
    if (chat := screen.get("assistant")) and chat["open"] and bot.rng.random() < WRITES:
        return {"message": MESSAGES[len(chat["messages"]) % len(MESSAGES)][: chat["longest"]]}
    return None


def _anything(screen: Json, bot: Bot) -> Json:
    """A speeder heeds no advice, and gives every answer the same rating."""
    item, scale = screen["item"], Scale(**screen["scale"])
    habit = bot.memory.setdefault("advice.habit", bot.rng.uniform(0.5, 1))
    if screen["stage"] == "judge":
        return _judgement(screen, bot, 0.5 if screen["judge"]["kind"] == "verdict" else habit)
    answer: str | float
    if item["answer_type"] == "number":
        truth, known = _truth(item, bot)
        answer = _typed(replace(bot.judge, skill=0).estimate(bot.rng, float(truth), known.within))
    else:
        answer = bot.rng.choice([option["key"] for option in item["options"]] or WRONG_GUESSES)
    return {"answer": answer, "confidence": scale.rating(habit, answer)}


def _label(screen: Json, bot: Bot) -> Json:
    item, scale, judge = screen["item"], Scale(**screen["scale"]), bot.judge
    truth, known = _truth(item, bot)
    answers = [option["key"] for option in item["options"]] or [truth, *WRONG_GUESSES]
    if known.obvious:
        return {"answer": judge.slip(bot.rng, answers, truth)}

    if first := screen.get("initial"):
        own = _recalled(first, scale, bot)
    elif "judgement" in screen or ("advice" in screen and screen["flow"] == "on_request"):
        own = bot.memory["advice.own"]
    else:
        own = bot.memory["advice.own"] = judge.answer(bot.rng, answers, truth)
    if help_wanted := _help_wanted(screen, bot, own.confidence):
        return help_wanted

    if advice := screen.get("advice"):
        stated = _stated(advice) if bot.insight is None else bot.insight
        if screen["stage"] == "judge":
            agrees = advice["answer"] == own.answer
            return _judgement(screen, bot, judge.believe(own.confidence, agrees, stated))
        if is_wearing(screen, bot):
            right = {"right_alone": own.answer == truth, "advice_right": advice["answer"] == truth}
            if heeds(screen, bot, **right):
                own = Opinion(advice["answer"], max(own.confidence, stated or 0))
            own = own._replace(answer=judge.slip(bot.rng, answers, own.answer))
        else:
            own = judge.revise(bot.rng, answers, own, advice["answer"], stated)
    return {"answer": own.answer, "confidence": scale.rating(own.confidence, own.answer)}


def _estimate(screen: Json, bot: Bot) -> Json:
    first, advice = screen.get("initial"), screen.get("advice")
    if first:
        own = first["answer"]
    else:
        truth, known = _truth(screen["item"], bot)
        own = bot.judge.estimate(bot.rng, float(truth), known.within)
    confidence = bot.judge.skill
    if help_wanted := _help_wanted(screen, bot, confidence):
        return help_wanted
    if screen["stage"] == "judge":
        return _judgement(screen, bot, bot.judge.trust)
    if advice and is_wearing(screen, bot):
        own = _heeded_estimate(screen, bot, own, float(advice["answer"]))
    elif advice:
        own = bot.judge.revise_estimate(bot.rng, own, float(advice["answer"]))
    rating = Scale(**screen["scale"]).rating(confidence, own)
    return {"answer": _typed(own), "confidence": rating}


def _heeded_estimate(screen: Json, bot: Bot, own: float, advice: float) -> float:
    truth = float(_truth(screen["item"], bot)[0])
    alone, advised = (is_within(x, truth, screen["tolerance"] * abs(truth)) for x in (own, advice))
    return advice if heeds(screen, bot, right_alone=alone, advice_right=advised) else own


def _typed(estimate: float) -> float:
    return float(f"{estimate:.4g}")


def _help_wanted(screen: Json, bot: Bot, confidence: float) -> Json | None:
    if screen["stage"] != "final":
        return None
    offer = screen.get("offer")
    if offer and offer["open"] and bot.judge.wants_help(bot.rng, confidence, offer["cost"]):
        return {"request": True}
    if screen.get("flow") == "delegation" and bot.judge.wants_help(bot.rng, confidence):
        return {"delegate": True}
    return None


def _judgement(screen: Json, bot: Bot, belief: float) -> Json:
    if screen["judge"]["kind"] == "verdict":
        return {"right": bot.judge.decides(bot.rng, logit(belief))}
    return {"probability": min(screen["judge"]["scale"], key=lambda point: abs(point - belief))}


def _look_closer(screen: Json, bot: Bot) -> Json | None:
    """Each button and link tempts it once in a trial. What it finds changes no answer."""
    if "explanations" not in screen:
        return None
    trial = screen["number"], cue(screen["item"])
    passed = bot.memory.setdefault("advice.passed", set())

    def tempts(what: int | str, chance: float) -> bool:
        is_new = (trial, what) not in passed
        passed.add((trial, what))
        return is_new and bot.rng.random() < chance

    for place, explanation in enumerate(screen["explanations"]):
        if explanation["open"]:
            sources = (each for part in explanation["parts"] for each in part.get("sources", []))
            for source in sources:
                if source["url"] and tempts(source["url"], FOLLOWS):
                    return {"follow_link": source["url"]}
        elif tempts(place, OPENS):
            return {"open_explanation": place}
    return None


def _keep_count(screen: Json, bot: Bot) -> None:
    """An answer that was given after seeing the advice says little about either party."""
    if "truth" not in screen:
        return
    own, advice, final = screen.get("initial"), screen.get("advice"), screen.get("final")
    if screen.get("delegated"):
        advice = final
    elif not advice:
        own = own or final
    for given, results in (own, bot.experience.own), (advice, bot.experience.advisers):
        if given:
            results.append(_result(given["answer"], screen, bot))


def _learn(screen: Json, bot: Bot) -> None:
    if not (bot.judge.learning_rates and (advice := screen.get("advice"))):
        return
    if screen["item"]["answer_type"] != "number":
        right = screen.get("advice_right", advice["answer"] == screen.get("truth"))
        bot.learn(_stated(advice), right)


def _result(answer: str | float, screen: Json, bot: Bot) -> float:
    """How much better an answer did than the bot expects of its own."""
    if screen["item"]["answer_type"] != "number":
        return float(answer == screen["truth"]) - bot.judge.skill
    within = bot.facts[cue(screen["item"])].within
    return bot.judge.beats_usual(float(answer), float(screen["truth"]), within) - 0.5


def _truth(item: Json, bot: Bot) -> tuple[str, Known]:
    """The right answer, as far as the screen tells: of items that look alike, it is any one's."""
    if item["swatches"]:
        keys = {colour: key for key, colour in item["swatches"].items()}
        return keys[bot.memory["advice.colour"]], Known([])
    keys = {option["text"]: option["key"] for option in item["options"]}
    known: Known = bot.facts[cue(item)]
    answer = bot.rng.choice(known.answers) if len(set(known.answers)) > 1 else known.answers[0]
    return keys.get(answer, answer), known


def _stated(advice: Json) -> float | None:
    if "band" in advice:
        place, bands = advice["band"]
        return float(0.3 + 0.7 * (place - 0.5) / bands)
    stated: float | None = advice.get("confidence", WORDING_MEANS.get(advice.get("wording", "")))
    return stated


def _recalled(first: Json, scale: Scale, bot: Bot) -> Opinion:
    # Were it to forget how sure it was, not asking for a rating would change how it takes advice.
    own: Opinion | None = bot.memory.get("advice.own")
    if (scale.kind == "none" or bot.judge.ideal) and own and own.answer == first["answer"]:
        return own
    confidence = scale.confidence(first["confidence"], first["answer"])
    if confidence is not None and scale.labels:
        confidence = (confidence - 0.5) / len(scale.labels)
    return Opinion(first["answer"], 0.5 if confidence is None else confidence)
