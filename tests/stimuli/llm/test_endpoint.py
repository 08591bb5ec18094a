import asyncio
import json
import math
import threading
import time
from email.utils import formatdate

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.fields import to_json
from relylab.errors import UserError
from stimuli.llm import endpoint, setbacks
from stimuli.llm.chat import Prompt, Reply
from stimuli.llm.cleaning import cleaned, cleaned_so_far
from stimuli.llm.completions import Complaint, Completion
from stimuli.llm.endpoint import Endpoint
from tests.mocks.chat import Said, running_chat

KEY = "sk-lab/0123456789abcdef"
QUESTION = Prompt.of("Which is it?", max_tokens=5)
SCORED = Prompt.of("Which is it?", max_tokens=1, scored=("A", "B"))
EVENTS = {"Content-Type": "text/event-stream"}


@pytest.fixture(scope="module")
def server():
    with running_chat() as server:
        yield server


@pytest.fixture
def says(server):
    """Gives a model whose server says these things in turn, and the last of them ever after."""

    def script(*things, **settings):
        server.heard.clear()
        server.respond = lambda asked: things[min(len(server.heard), len(things)) - 1]
        return Endpoint(server.url, "m", **{"key": KEY} | settings)

    return script


@pytest.fixture
def pauses(monkeypatch):
    made = []
    clock = type("Clock", (), {"sleep": made.append, "monotonic": time.monotonic})
    monkeypatch.setattr(endpoint, "time", clock)
    return made


@pytest.fixture
def held():
    event = threading.Event()
    yield event
    event.set()


def streamed(model, prompt=QUESTION):
    async def gather():
        return [update async for update in model.stream(prompt)]

    *texts, reply = asyncio.run(gather())
    return texts, reply


def whole(message, **choice):
    return Said(body={"choices": [{"message": message} | choice]})


def listing(*pairs):
    top = [{"token": token, "logprob": log} for token, log in pairs]
    return {"content": [{"token": "A", "logprob": -0.5, "top_logprobs": top}]}


def events(*deltas, end="data: [DONE]\n\n"):
    lines = [f"data: {json.dumps({'choices': [{'delta': delta}]})}\n\n" for delta in deltas]
    return Said(body=("".join(lines) + end).encode(), headers=EVENTS)


def test_sends_the_protocol_and_keeps_the_raw_reply(says, server):
    reply = says(Said("A", first_token={"A": 0.9, " B": 0.1})).ask(SCORED)
    assert server.heard == [
        {
            "model": "m",
            "messages": [{"role": "user", "content": "Which is it?"}],
            "max_tokens": 1,
            "temperature": 0,
            "seed": SCORED.seed,
            "logprobs": True,
            "top_logprobs": 20,
        }
    ]
    assert KEY in server.keys
    assert (reply.outcome, reply.text, reply.tokens, reply.model) == ("answered", "A", 4, "m")
    assert reply.first_token == pytest.approx({"A": math.log(0.9), " B": math.log(0.1)})
    assert json.loads(reply.raw)["object"] == "chat.completion"


def test_seeds_differ_between_samples_and_between_questions():
    prompts = [Prompt.of(text, max_tokens=1, sample=n) for text in "xyz" for n in range(10)]
    assert len({prompt.seed for prompt in prompts}) == 30


def test_one_connection_serves_many_prompts(says, server):
    server.connections.clear()
    says("A").complete([QUESTION] * 5)
    assert (len(server.heard), len(server.connections)) == (5, 1)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After": 7}, 7),
        ({"Retry-After": 7, "retry-after-ms": 1500}, 1.5),
        ({"Retry-After": formatdate(0, usegmt=True)}, 0),
    ],
)
def test_waits_as_long_as_it_is_told(says, pauses, headers, seconds):
    assert says(Said(status=429, headers=headers), "A").ask(QUESTION).text == "A"
    assert pauses == [seconds]


def test_reads_a_date_to_wait_for():
    headers = {"retry-after": formatdate(time.time() + 3600, usegmt=True)}
    assert setbacks.retry_after(headers) == pytest.approx(3600, abs=300)


@pytest.mark.parametrize("advice", [{}, *({"Retry-After": odd} for odd in ("soon", "nan", "-1"))])
def test_backs_off_and_gives_up(says, pauses, advice):
    reply = says(Said(status=503, hurried=False, headers=advice)).ask(QUESTION)
    assert (reply.outcome, reply.passing) == ("failed", True)
    assert "error 503" in reply.problem
    for pause, least in zip(pauses, [0.5, 1, 2, 4, 8], strict=True):
        assert least <= pause <= 1.25 * least


def test_outlasts_a_limit_per_minute(says, pauses):
    assert says(Said(status=429, hurried=False)).ask(QUESTION).outcome == "failed"
    assert sum(pauses) > 60


@pytest.mark.parametrize(
    "setback",
    [
        *(Said(status=status) for status in (408, 409, 500, 502)),
        Said("A long reply", cut=True),
        Said(body=b"<html>Wait</html>"),
        Said(body=b""),
        Said(body=b"[" * 100_000),
        Said(body={"choices": []}),
        Said(body={"error": {"message": "Upstream failed"}}),
    ],
)
def test_tries_again_after_what_may_pass(says, setback):
    assert says(setback, "A").ask(QUESTION).text == "A"
    assert says(setback).ask(QUESTION).outcome == "failed"


@pytest.mark.parametrize(
    ("said", "words"),
    [
        (Said(status=401), "refused the key"),
        (Said(status=403), "doesn't let this key use 'm'"),
        (Said(status=404), "has no model 'm'"),
        (Said(status=429, error={"type": "insufficient_quota"}), "no credit left"),
        (Said(status=429, headers={"Retry-After": 3600}), "pause of 60 minutes"),
        (Said(status=307, headers={"Location": "/v1/chat/completions"}), "redirects to /v1/chat"),
    ],
)
def test_stops_at_once_for_what_would_fail_every_prompt(says, server, said, words):
    with pytest.raises(UserError, match=words):
        says(said, "A").ask(QUESTION)
    assert len(server.heard) == 1


def test_says_that_a_server_is_not_running(pauses):
    with running_chat() as gone:
        model = Endpoint(gone.url, "m")
    with pytest.raises(UserError, match="can't be reached"):
        model.ask(QUESTION)
    assert "can't be reached" in streamed(model)[1].problem


def test_a_rejected_prompt_is_not_sent_again(says, server):
    error = {"message": "max_tokens is too large for the context", "param": "max_tokens"}
    reply = says(Said(status=400, error=error)).ask(QUESTION)
    assert (reply.outcome, reply.passing, len(server.heard)) == ("failed", False, 1)
    assert "too large for the context" in reply.problem


def test_times_out(says, pauses, held):
    model = says(Said("One two", held=held), seconds=0.05)
    assert "within 0.05 seconds" in model.ask(QUESTION).problem
    assert len(pauses) == 1
    assert "within 0.05 seconds" in streamed(model)[1].problem


def test_a_trickle_times_out_too():
    with pytest.raises(httpx.ReadTimeout):
        endpoint.Received(seconds=-1).add(b" ")


def test_limits_a_replys_size(says, monkeypatch):
    monkeypatch.setattr(endpoint, "MOST_BYTES", 1000)
    model = says("word " * 500)
    assert "larger than" in model.ask(QUESTION).problem
    assert "larger than" in streamed(model)[1].problem


@pytest.mark.parametrize(
    ("said", "outcome", "words"),
    [
        (Said(""), "empty", "was empty"),
        (Said(None), "empty", "was empty"),
        (Said("<think>Perhaps A", finish_reason="length"), "empty", "ran out of tokens"),
        (Said(None, refusal="I won't."), "refused", "I won't."),
        (Said("It is", finish_reason="content_filter"), "refused", "content filter"),
        (Said(status=400, error={"code": "content_filter"}), "refused", "content filter"),
    ],
)
def test_no_answer_is_recorded_as_such(says, server, said, outcome, words):
    for reply in (says(said).ask(QUESTION), streamed(says(said))[1]):
        assert (reply.outcome, reply.text, len(server.heard)) == (outcome, "", 1)
        assert words in reply.problem


@pytest.mark.parametrize(
    ("logprobs", "expected"),
    [
        (None, None),
        ({"content": None}, None),
        (listing(), None),
        (listing(("A", -0.5)), None),
        (listing(("A", 0)), {"A": 0}),
        (listing(("A", -0.5), ("B", -9999.0), ("C", None), ("D", math.nan)), {"A": -0.5}),
        (listing(("A", math.log(0.5)), ("A", math.log(0.25))), {"A": math.log(0.75)}),
    ],
)
def test_log_probabilities_are_never_made_up(says, logprobs, expected):
    reply = says(whole({"content": "A"}, logprobs=logprobs)).ask(SCORED)
    assert reply.text == "A"
    assert reply.first_token == (expected and pytest.approx(expected))


@pytest.mark.parametrize(
    "message",
    [
        {"content": "A", "reasoning": "B, no"},
        {"content": "A", "reasoning_content": "B, no"},
        {"content": "<think>B, no</think> A"},
        {"content": "B, no</think> A"},
    ],
)
def test_reasoning_is_kept_but_is_not_the_answer(says, message):
    reply = says(whole(message, logprobs=listing(("B", -0.1), ("A", -3)))).ask(SCORED)
    assert (reply.text, reply.first_token) == ("A", None)
    assert "B, no" in reply.raw


def test_guesses_tokens_that_nobody_counted(says):
    reply = says(whole({"content": [{"type": "text", "text": "word " * 80}]})).ask(QUESTION)
    assert 80 <= reply.tokens <= 120


def test_learns_what_a_provider_refuses(says, server):
    def strict(asked):
        if "logprobs" in asked:
            return Said(status=403, error={"message": "You are not allowed to request logprobs"})
        for name in ("max_tokens", "temperature", "stream_options"):
            if name in asked:
                return Said(status=400, error={"code": "unsupported_parameter", "param": name})
        return "A"

    model = says()
    server.respond = strict
    reply = model.ask(SCORED)
    assert (reply.text, reply.adjusted) == ("A", ("temperature", "logprobs"))
    server.heard.clear()
    assert model.ask(QUESTION).adjusted == ("temperature",)
    assert [asked["max_completion_tokens"] for asked in server.heard] == [5]
    assert streamed(Endpoint(server.url, "m"))[1].text == "A"


def test_settles_for_fewer_alternatives(says, server):
    too_many = Said(status=400, error={"message": "top_logprobs must be at most 5"})
    reply = says(too_many, Said("A", first_token={"A": 0.5, "B": 0.5})).ask(SCORED)
    assert [asked["top_logprobs"] for asked in server.heard] == [20, 5]
    assert (set(reply.first_token), reply.adjusted) == ({"A", "B"}, ())


def test_learns_nothing_from_a_prompt_that_fails_anyway(says, server):
    model = says(Said(status=400, error={"message": "Too long: {logprobs: true}"}))
    assert model.ask(SCORED).outcome == "failed"
    server.respond = lambda asked: Said("A", first_token={"A": 0.5, "B": 0.5})
    assert model.ask(SCORED).first_token


def test_never_asks_without_a_cap(says, server):
    neither = Said(status=400, error={"message": "Unknown: max_tokens, max_completion_tokens"})
    assert says(neither, cap_field="max_completion_tokens").ask(QUESTION).outcome == "failed"
    assert "max_completion_tokens" in server.heard[0]
    assert all("max_tokens" in asked for asked in server.heard[1:])


@pytest.mark.parametrize("status", [200, 400, 401, 403, 404, 500])
def test_a_key_that_comes_back_is_masked(says, status):
    escaped = KEY.replace("/", "\\/")
    body = f'{{"error": {{"message": "Bad: {KEY} and {escaped}"}}}}'.encode()
    model = says(Said(status=status, body=body))
    try:
        told = repr(model.ask(QUESTION))
    except UserError as error:
        told = str(error)
    assert "0123456789" not in told + repr(streamed(model)) + repr(model) + str(model.identity)


@pytest.mark.parametrize(
    "url",
    [
        "",
        KEY,
        "localhost:1/v1",
        "ftp://x",
        "http://",
        "http://a b",
        "http://a..b",
        "http://x:99999",
    ],
)
def test_refuses_what_is_no_address(url):
    with pytest.raises(UserError, match="must be an address, such as"):
        Endpoint(url, "m")


@pytest.mark.parametrize(
    ("url", "key"),
    [("http://me:secret@x/v1", ""), ("http://x/v1?key=secret", ""), ("http://x", "secret\né")],
)
def test_refuses_a_misplaced_key_without_repeating_it(url, key):
    with pytest.raises(UserError) as refusal:
        Endpoint(url, "m", key)
    assert "secret" not in str(refusal.value)


def test_streams_words_as_they_come(says, held):
    async def read():
        updates = says(Said("One two three", held=held)).stream(QUESTION)
        first = await anext(updates)
        held.set()
        return first, [update async for update in updates][-1]

    first, reply = asyncio.run(read())
    assert (first, reply.text, reply.tokens) == ("One", "One two three", 6)


@pytest.mark.parametrize(
    ("said", "words"),
    [
        (Said("One two three four", cut=True), "broke off"),
        (Said("One two", error={"message": "Out of memory"}), "Out of memory"),
        (events({"content": "One two"}, end="data: {oops\n\n"), "not a chat completion"),
    ],
)
def test_a_stream_that_breaks_is_no_answer(says, said, words):
    _, reply = streamed(says(said))
    assert (reply.outcome, reply.text, reply.raw) == ("failed", "", "One two")
    assert words in reply.problem


def test_a_stream_keeps_odd_characters_whole(says):
    halves = events({"content": "\ud83d"}, {"content": "\ude00"}, end="").body
    last = '{"choices": [{"delta": {"content": "\u2028é"}, "finish_reason": "stop"}]}'
    said = Said(body=halves + f"data:{last}\r\n\r\n".encode(), headers=EVENTS)
    assert streamed(says(said))[1].text == "😀\u2028é"


def test_a_server_that_cannot_stream_still_answers(says):
    assert streamed(says(whole({"content": "A"})))[1].text == "A"


def test_a_stream_can_be_left_midway(says, held):
    async def leave():
        updates = says(Said("One two", held=held)).stream(QUESTION)
        await anext(updates)
        waiting = asyncio.ensure_future(anext(updates))
        await asyncio.sleep(0)
        waiting.cancel()
        await asyncio.wait([waiting])
        return waiting.cancelled()

    assert asyncio.run(leave())


def test_certificates_load_off_the_event_loop(says, monkeypatch):
    threads, load = [], endpoint._certificates
    monkeypatch.setattr(
        endpoint, "_certificates", lambda: threads.append(threading.current_thread()) or load()
    )
    streamed(says("A"))
    assert threads
    assert threading.current_thread() not in threads


def test_no_part_of_a_trace_shows_while_it_arrives():
    text = "<think>secret</think>It is 1 < 2.<|im_end|>"
    assert all("It is 1 < 2.".startswith(cleaned_so_far(text[:end])) for end in range(len(text)))


@given(st.lists(st.sampled_from(["<think>", "</think>", "<|a|>", "<|", "|>", "a", "\0", " "])))
def test_cleaned_text_is_clean(parts):
    text = cleaned("".join(parts))
    assert not [mark for mark in ("<think>", "</think>", "<|a|>", "\0") if mark in text]


ANYTHING = st.recursive(
    st.none() | st.floats() | st.integers() | st.sampled_from(["A", "\ud800", "\0", ""]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("text"), inner),
    max_leaves=3,
)


@given(ANYTHING, ANYTHING, ANYTHING, ANYTHING)
def test_whatever_comes_can_be_stored(content, refusal, log, other):
    choice = {"message": {"content": content, "refusal": refusal}, "finish_reason": other}
    choice["logprobs"] = listing((content, log), ("B", -1))
    completion = Completion(SCORED)
    completion.add(other)
    completion.add({"choices": [choice], "usage": {"total_tokens": log}, "model": other})
    reply = completion.reply(str(Complaint.of(json.dumps({"error": other}))))
    assert Reply.model_validate_json(to_json(reply.model_dump()).encode()) == reply
    assert reply.tokens > 0
