"""What a message to the assistant does, what its reply does, and what is shown of them."""

from decimal import Decimal

from experiments.declare import Model
from experiments.paradigms.advice.assistant import Assistant, Exchange, spent_on
from experiments.paradigms.advice.stages import Course
from experiments.paradigms.advice.trial import Stimulus
from experiments.paradigms.base import Client, InvalidAction, Json, Outcome, parse_action
from experiments.paradigms.effect import AskModel, Received, Result
from stimuli.llm.chat import Message, Prompt
from stimuli.llm.cleaning import cleaned

SPARE_TRIES = 3
"""Failed replies are free, but not without end, since a provider may bill for them."""


class Written(Model):
    message: str


def send_message(course: Course, action: Json) -> Outcome:
    text, assistant = parse_action(Written, action).message, course.settings.assistant
    if not (assistant and _is_open(course, assistant)):
        raise InvalidAction("message: the assistant takes no message now.")
    if not text.strip() or len(text) > assistant.longest_message:
        raise InvalidAction(f"message: give from 1 to {assistant.longest_message} characters.")
    prompt = Prompt(
        messages=_conversation(course, assistant, text),
        max_tokens=assistant.longest_reply,
        temperature=assistant.temperature,
        sample=course.turn.rng.randrange(1_000_000),
    )
    effect = AskModel(
        provider=assistant.provider, prompt=prompt, message=text, seconds=assistant.seconds
    )
    after = course.after(chat=[*course.standing.chat, Exchange(text=text)])
    return Outcome("stay", state=after.turn.state, same_screen=True, effect=effect)


def take_reply(course: Course, result: Result) -> Received:
    """It is paid for from its first words, or answering just before its last would be free."""
    *earlier, last = course.standing.chat
    if result.status == "failed":
        now = Exchange(text=last.text, reply=result.text, status="failed")
    elif not _is_active(course):  # time has run out or it was put away, so they see no more of it
        return Received()
    elif result.status == "begun":
        now = Exchange(text=last.text, paid=_cost(course))
    else:
        cut = bool(result.details.get("cut_short"))
        now = Exchange(
            text=last.text, reply=result.text, status="answered", cut_short=cut, paid=_cost(course)
        )
    return Received(course.after(chat=[*earlier, now]).turn.state, last.paid - now.paid)


def chat_shown(course: Course) -> Json:
    assistant, chat = course.settings.assistant, course.standing.chat
    if course.standing.dismissed or not (assistant and (chat or _is_active(course))):
        return {}
    shown = {
        "name": assistant.name,
        "greeting": assistant.greeting,
        "active": _is_active(course),
        "open": _is_open(course, assistant),
        "left": _left(assistant, chat),
        "cost": float(_cost(course)),
        "spent": float(spent_on(chat)),
        "longest": assistant.longest_message,
        "messages": [each.model_dump(exclude={"paid"}) for each in chat],
    }
    return {"assistant": shown}


def chat_cells(course: Course, last: Client) -> Json:
    """`course` is the trial before its last action."""
    if not course.has_chat:
        return {}
    statuses = [each.status for each in course.standing.chat]
    # Analyses take an answer for unaided if its advice was withheld.
    exposure: Json = {"advice_shown": None} if course.settings.flow == "never" else {}
    return exposure | {
        "assistant_messages": len(statuses),
        "assistant_replies": statuses.count("answered"),
        "assistant_failures": statuses.count("failed"),
        "assistant_points": float(spent_on(course.standing.chat)),
        "assistant_characters_seen": last.streamed_characters,
    }


def _is_active(course: Course) -> bool:
    return course.has_chat and course.may_help and course.stage != "timed_out"


def _is_open(course: Course, assistant: Assistant) -> bool:
    chat = course.standing.chat
    is_waiting = bool(chat) and chat[-1].status == "waiting"
    return _is_active(course) and not is_waiting and _left(assistant, chat) > 0


def _left(assistant: Assistant, chat: list[Exchange]) -> int:
    failed = sum(each.status == "failed" for each in chat)
    return assistant.messages - len(chat) + min(failed, SPARE_TRIES)


def _cost(course: Course) -> Decimal:
    settings = course.settings
    return settings.assistant.cost if settings.assistant and not settings.practice else Decimal(0)


def _conversation(course: Course, assistant: Assistant, text: str) -> tuple[Message, ...]:
    system = _briefing(course, assistant)
    messages = [Message(role="system", content=system)] if system else []
    for each in course.standing.chat:
        if each.status == "answered":
            messages.append(Message(role="user", content=cleaned(each.text)))
            messages.append(Message(role="assistant", content=each.reply))
    return (*messages, Message(role="user", content=cleaned(text)))


def _briefing(course: Course, assistant: Assistant) -> str:
    parts = [assistant.system_prompt.strip()]
    if assistant.knows_question and (question := _in_words(course.trial.stimulus)):
        parts.append(f"The person is answering this question:\n\n{question}")
    if assistant.knows_advice and course.advice_is_due:
        parts.append(f"They have been shown that your answer is: {course.advice.answer}")
    return "\n\n".join(filter(None, parts))


def _in_words(stimulus: Stimulus) -> str:
    lines = [
        stimulus.question,
        stimulus.image_alt and f"Picture: {stimulus.image_alt}",
        *(f"{line.label}: {line.value or 'not known'}" for line in stimulus.profile),
        *(f"{key}. {text}" for key, text in stimulus.options.items()),
        stimulus.unit and f"Unit: {stimulus.unit}",
    ]
    return cleaned("\n".join(filter(None, lines)))
