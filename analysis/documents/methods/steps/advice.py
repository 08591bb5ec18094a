"""A block of advice trials: its length, and the course of a trial."""

from collections.abc import Iterator

from analysis.documents.methods import works
from analysis.documents.methods.document import Cite
from analysis.documents.methods.facts import Fact
from analysis.documents.methods.steps import advice_display, advice_points, advice_timing
from analysis.documents.methods.steps.pages import opening
from analysis.documents.methods.steps.questions import questions_in_words
from analysis.documents.methods.timeline import Scene
from analysis.documents.methods.words import all_quoted, counted, listed, number, quoted
from experiments.advisers.logit_normal import LogitNormal
from experiments.paradigms.advice.asking import Ask
from experiments.paradigms.advice.screens import JUDGE_STEP
from experiments.paradigms.advice.settings import AdviceSettings

MOMENTS = {
    "start": "before answering",
    "after_first_answer": "after their first answer",
    "after_advice": "when advice appeared",
    "after_answer": "after their last response",
    "after_feedback": "at the very end",
}


def block(scene: Scene) -> Iterator[Fact]:
    settings: AdviceSettings = scene.settings
    kind = "practice trial" if settings.practice else "trial"
    yield opening(f"completed {counted(settings.trial_count, kind)}")
    if checks := settings.attention_checks:
        extra = counted(checks, "additional trial")
        what = "was an attention check" if checks == 1 else "were attention checks"
        yield Fact("checks", extra, f"{what} that named the option to choose")
    if settings.break_every and settings.break_every < settings.trial_count + checks:
        least = f" of at least {number(settings.break_seconds)} s" if settings.break_seconds else ""
        yield Fact("breaks", f"a break{least} came after every", _nth(settings.break_every))
    if settings.flow == "on_request" and settings.request_budget is not None:
        yield Fact("budget", "the block allowed", counted(settings.request_budget, "request"))


def trial(scene: Scene) -> Iterator[Fact]:
    """Whatever a block can lack has a fact for lacking it, so that blocks can be compared."""
    settings: AdviceSettings = scene.settings
    yield Fact("flow", "participants", _course(settings))
    yield from _credit(scene)
    yield from advice_timing.facts(scene)
    if settings.has_adviser:
        several = len({key for each in scene.design.conditions for key in each.advisers}) > 1
        keys = dict.fromkeys(settings.adviser)
        subject = "the advisers were" if len(keys) > 1 else "the adviser was"
        places = ", whose places on the screen rotated between participants" * (len(keys) > 1)
        yield Fact("adviser", subject, all_quoted(keys) + places, not several, True)
    if settings.may_show_advice and settings.has_adviser:
        yield from advice_display.facts(scene)
    yield from _stimulus(scene)
    yield from _responses(settings)
    yield _assistant(settings)
    if asks := [ask for ask in settings.ask if _is_reached(ask, settings)]:
        yield Fact("asked", "participants also answered", listed(map(_asked, asks)))
    else:
        yield Fact("asked", "participants", "answered no further questions", quiet=True)
    yield Fact("feedback", "trial-by-trial feedback", _feedback(settings))
    yield from advice_points.facts(scene)


def ending(scene: Scene) -> Iterator[Fact]:
    if questions := scene.settings.ask_at_end:
        yield Fact(
            "end", "after the last trial, participants answered", questions_in_words(questions)
        )


def _course(settings: AdviceSettings) -> str:
    first = settings.answers_first
    if settings.is_silent:
        return "answered each item on their own"
    match settings.flow:
        case "never":
            return f"answered each item {'twice ' * first}with no adviser"
        case "bound" if first:
            return (
                "answered each item themselves, and their earlier choice decided whether their "
                "own answers or the adviser's counted"
            )
        case "bound":
            return (
                "were bound by their earlier choice: those who had chosen themselves answered each "
                "item, and the others saw the adviser's answers, which counted as theirs"
            )
        case "watch" if not first:
            return "watched the adviser answer each item"

    it = "it" if first else "each item"
    final = "gave a final answer" if first else "gave their own answer"
    judged = {
        "probability": f"rated the probability that the advice was right (from chance to 100%, in "
        f"steps of {JUDGE_STEP})",
        "verdict": "judged whether the advice was right or wrong",
    }
    advice = "any advice" if settings.timing or settings.switch_off else "the advice"
    stages = {
        "watch": ["saw the adviser's answer"],
        "on_request": [f"could ask for advice on {it}"],
        "after_wait": [f"had to wait {number(settings.wait_seconds)} s for advice on {it}"],
        "choice": [f"chose an adviser for {it}", "saw that adviser's advice"],
        "delegation": [f"could either answer {it} or hand it to the adviser, sight unseen"],
    }.get(settings.flow, [f"saw {advice}" if first else f"saw each item together with {advice}"])
    if first and settings.flow == "delegation":
        stages = ["could either give a final answer or hand it to the adviser, sight unseen"]
    if settings.judge != "none":
        stages.append(judged[settings.judge])
    if settings.final_answer and settings.flow not in ("watch", "delegation"):
        stages.append(final)
    *earlier, last = [*["answered each item on their own"] * first, *stages]
    return f"{', '.join(earlier)}{',' * (len(earlier) > 1)} and then {last}" if earlier else last


def _credit(scene: Scene) -> Iterator[Fact]:
    """Only for what the settings really have, whichever preset they began as."""
    settings: AdviceSettings = scene.settings
    if settings.flow not in ("after_answer", "with_question") or settings.is_silent:
        return
    two_stage = settings.answers_first and settings.final_answer
    work = None
    if dots := settings.dots:
        drawn = type(scene.draw.adviser(settings.adviser[0])) is LogitNormal
        if drawn and settings.show_confidence != "none" and settings.feedback:
            if dots.extra and two_stage:
                work = works.SENSITIVITY
            elif not (dots.extra or settings.answers_first) and settings.judge == "verdict":
                work = works.RECALIBRATION
    elif settings.judge == "probability" and settings.show_confidence == "none":
        in_words = settings.show_explanation or settings.wording != "none"
        work = works.CALIBRATION_GAP if in_words and not settings.answers_first else None
    if work:
        yield Fact("credit", "this task was adapted from", (Cite(work, in_brackets=False),))
    elif two_stage:
        procedure = ("a two-stage judge–adviser procedure ", Cite(works.JUDGE_ADVISER))
        yield Fact("credit", "this was", procedure)


def _stimulus(scene: Scene) -> Iterator[Fact]:
    settings: AdviceSettings = scene.settings
    items = settings.candidates(scene.draw) if settings.bank else []
    if settings.profile:
        labels = all_quoted(line.shown_label for line in settings.profile)
        yield Fact("profile", "each item came with", f"a table that gave {labels}")
    else:
        yield Fact("profile", "each item came with", "no table of facts", quiet=True)
    if settings.dots or any(item.options for item in items):
        order = "shuffled on each trial" if settings.shuffle_options else "in a fixed order"
        yield Fact("options", "the options were", order, not settings.shuffle_options, True)
    if clips := [item.clip for item in items if item.clip]:
        most = settings.most_plays
        terms = [f"could be played {f'at most {_times(most)}' if most else 'any number of times'}"]
        terms += ["had to be played to the end before a response"] * settings.play_to_end
        if settings.offer_transcript and any(clip.transcript for clip in clips):
            terms.append("could be read as transcripts where the bank had them")
        yield Fact("clips", "recordings", listed(terms), moot_elsewhere=True)


def _responses(settings: AdviceSettings) -> Iterator[Fact]:
    if settings.answers_first or (settings.final_answer and settings.flow != "watch"):
        step = settings.confidence_step
        slider = "on a slider" + (f" in steps of {step} percentage points" if step > 1 else "")
        labels = settings.confidence_labels
        how = {
            "probability": f"as the probability that it was right, {slider}",
            "guess_to_certain": f"from a guess to certainty, {slider}",
            "class_probability": "as the probability of the option "
            f"{quoted(settings.confidence_class)}, {slider}",
            "ordinal": f"on {counted(len(labels), 'labelled point')} ({all_quoted(labels)})",
        }.get(settings.confidence)
        rated = f"rated their confidence in each answer {how}" if how else None
        unrated = "did not rate their confidence in their answers"
        yield Fact("confidence", "participants", rated or unrated, not rated, True)
    if seconds := settings.deadline_seconds:
        limit = f"had to be given within {number(seconds)} s, or the trial ended"
        yield Fact("deadline", "each response to an item", limit)
    else:
        yield Fact("deadline", "responses", "had no time limit")


def _assistant(settings: AdviceSettings) -> Fact:
    if not (assistant := settings.assistant):
        return Fact("assistant", "participants", "had no chat assistant", quiet=True)
    messages = counted(assistant.messages, "message")
    return Fact(
        "assistant",
        "before their last response on a trial, participants",
        f"could send up to {messages} to the chat assistant {quoted(assistant.name)}",
    )


def _is_reached(ask: Ask, settings: AdviceSettings) -> bool:
    lacking = {
        "after_first_answer": not settings.answers_first or settings.flow == "bound",
        "after_advice": not (settings.may_show_advice and settings.has_adviser),
    }
    return ask.every <= settings.trial_count and not lacking.get(ask.at)


def _asked(ask: Ask) -> str:
    trials = "on each trial" if ask.every == 1 else f"once every {_nth(ask.every)}"
    return f"{questions_in_words(ask.questions)} {trials}, {MOMENTS[ask.at]}"


def _feedback(settings: AdviceSettings) -> str:
    if not settings.feedback:
        return "was not given"
    answers = settings.final_answer or settings.flow == "watch"
    what = "the right answer" if answers else "whether the advice had been right"
    return f"showed {what}"


def _nth(count: int) -> str:
    return "trial" if count == 1 else counted(count, "trial")


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count) or counted(count, "time")
