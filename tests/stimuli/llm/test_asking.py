import threading
from collections import Counter

import pytest

from core import child
from core.jobs import cancel, worker
from core.jobs.attempts import claim
from core.models import Job
from relylab.errors import UserError
from stimuli.llm import asking
from stimuli.llm.asking import Asker, BudgetSpent
from stimuli.llm.chat import Prompt, Reply
from stimuli.llm.endpoint import Endpoint
from stimuli.llm.models import Call, Inquiry, Provider
from tests.mocks.chat import Said, running_chat
from tests.support.jobs import let_leases_lapse, perform_all, question, share_database, until

pytestmark = pytest.mark.django_db


def words(asked):
    return asked["messages"][-1]["content"]


def numbered(count, **settings):
    return [Prompt.of(str(number), max_tokens=1, **settings) for number in range(count)]


@pytest.fixture
def chat():
    """It repeats what it is asked, which costs two tokens."""
    with running_chat(words) as chat:
        yield chat


@pytest.fixture
def held():
    event = threading.Event()
    yield event
    event.set()


def asker(chat, model="m", at_once=4, **settings):
    return Asker(Endpoint(chat.url, model, at_once=at_once), purpose="test", **settings)


def test_keeps_the_order_with_just_so_many_requests_at_once(chat):
    together, busy, seen = threading.Barrier(3), [], []

    def respond(asked):
        busy.append(asked)
        together.wait(60)
        seen.append(len(busy))
        together.wait(60)
        busy.remove(asked)
        return words(asked)

    chat.respond, shares = respond, []
    ask = asker(chat, at_once=3, on_progress=lambda share, doing: shares.append(share))
    assert [reply.text for reply in ask(numbered(9), "Asking")] == list("012345678")
    assert set(seen) == {3}
    assert (shares[0], shares[-1], sorted(shares)) == (0, 1, shares)


def test_nothing_is_asked_twice_but_other_samples_settings_and_models_are(chat, monkeypatch):
    monkeypatch.setattr(asking, "LOOKED_UP_AT_ONCE", 2)
    first = asker(chat)(numbered(3) * 2, "")
    again = asker(chat)
    assert again(numbered(3), "") == first[:3] == first[3:]
    assert (len(chat.heard), again.inquiry.tokens, again.inquiry.calls.count()) == (3, 0, 3)

    again([*numbered(1, sample=1), *numbered(1, temperature=1), *numbered(1, scored=["A"])], "")
    asker(chat, "other")(numbered(1), "")
    assert len(chat.heard) == 7


def test_asking_afresh_leaves_earlier_results_their_replies(chat):
    old = asker(chat)
    old(numbered(1), "")
    chat.respond = lambda asked: "new"
    fresh = asker(chat, afresh=True)
    assert [ask(numbered(1), "")[0].text for ask in (fresh, fresh, asker(chat))] == ["new"] * 3
    assert len(chat.heard) == 2
    assert old.inquiry.calls.get().reply["text"] == "0"


def test_a_failure_is_recorded_and_asked_again_and_a_refusal_is_not(chat):
    chat.respond = lambda asked: Said(status=500) if words(asked) == "0" else Said(refusal="No")
    assert [reply.outcome for reply in asker(chat)(numbered(2), "")] == ["failed", "refused"]
    chat.respond = words
    assert [reply.outcome for reply in asker(chat)(numbered(2), "")] == ["answered", "refused"]
    assert Call.objects.count() == 3


def test_the_budget_holds_however_many_go_at_once_and_the_work_can_go_on(chat):
    ask = asker(chat, at_once=16, budget=20)
    with pytest.raises(BudgetSpent, match=r"20 tokens is spent, with 20 of .* Start it again"):
        ask(numbered(30), "")
    assert (len(chat.heard), Inquiry.objects.get().tokens) == (10, 20)
    assert len(asker(chat, budget=40)(numbered(30), "")) == len(chat.heard) == 30


@pytest.mark.parametrize("said", [Said(status=503), Said(status=400), Said(status=401)])
def test_a_provider_that_fails_every_prompt_stops_the_work_early(chat, said):
    chat.respond = lambda asked: said
    with pytest.raises(UserError, match=r"in a row|needs a key"):
        asker(chat)(numbered(1000), "")
    assert len(set(map(words, chat.heard))) < 10


def test_a_few_prompts_that_all_fail_are_an_error_too(chat):
    chat.respond = lambda asked: Said(status=503)
    with pytest.raises(UserError, match=r"replied to nothing.*error 503"):
        asker(chat)(numbered(2), "")


def test_so_is_a_provider_that_goes_down_halfway(chat):
    chat.respond = lambda asked: "A" if int(words(asked)) < 3 else Said(status=503)
    with pytest.raises(UserError, match="error 503"):
        asker(chat, at_once=1)(numbered(1000), "")
    assert Counter(Call.objects.values_list("failed", flat=True)) == {False: 3, True: 5}


def test_prompts_that_always_break_the_provider_never_block_later_work(chat):
    chat.respond = lambda asked: Said(status=500) if int(words(asked)) % 2 else "A"
    for _ in range(2):
        replies = asker(chat, at_once=1)(numbered(10), "")
        assert [reply.outcome for reply in replies] == ["answered", "failed"] * 5


def test_prompts_that_are_too_long_stop_nothing(chat):
    chat.respond = lambda asked: "A" if words(asked) == "0" else Said(status=400)
    for _ in range(2):
        assert len(asker(chat, at_once=1)(numbered(10), "")) == 10


def test_replies_under_way_are_kept_when_the_credit_runs_out(chat, held):
    chat.respond = lambda asked: Said(status=402) if words(asked) == "0" else Said("A", held=held)
    turns = []

    def release_once_it_has_failed(share, doing):
        turns.append(share)
        if len(turns) > 1 and len(chat.heard) == 4:
            held.set()

    with pytest.raises(UserError, match="no credit"):
        asker(chat, on_progress=release_once_it_has_failed)(numbered(4), "")
    assert Call.objects.count() == 3


def test_a_model_that_takes_batches_gets_prompts_of_like_length():
    class Batching:
        identity, at_once, batch, given = {"model": "m"}, 1, 2, []

        def complete(self, prompts):
            self.given.append(texts := [prompt.messages[0].content for prompt in prompts])
            return [Reply(outcome="answered", text=text) for text in texts]

    texts = ["a" * 50, "b", "c" * 50, "d"]
    replies = Asker(Batching(), purpose="test")([Prompt.of(t, max_tokens=1) for t in texts], "")
    assert [reply.text for reply in replies] == texts
    assert Batching.given == [["b", "d"], ["a" * 50, "c" * 50]]


def test_cancelling_does_not_wait_for_the_provider(chat, held):
    Provider.objects.create(name="lab", endpoint=chat.url, model="m")
    chat.respond = lambda asked: Said("A", held=held)
    job, attempt = question.enqueue(count=100), claim()
    report = attempt.progress
    attempt.progress = lambda *state: (chat.heard and cancel(job), report(*state))
    attempt.perform()
    assert (Job.objects.get().status, Call.objects.count()) == ("cancelled", 0)
    assert len(chat.heard) <= 4


@pytest.mark.django_db(transaction=True)
def test_a_job_killed_halfway_goes_on_with_its_replies_and_its_budget(chat, held, monkeypatch):
    share_database(monkeypatch, "tests.stimuli.llm.settings")
    Provider.objects.create(name="lab", endpoint=chat.url, model="m", most_tokens=30)
    chat.respond = lambda asked: Said(words(asked), held=held if int(words(asked)) >= 10 else None)
    job = question.enqueue(count=20)
    with child.start(worker._perform, job.pk, claim().number) as doomed:
        try:
            until(lambda: Call.objects.count() == 10 or doomed.poll() is not None)
        finally:
            doomed.kill()
    assert (Job.objects.get().status, Inquiry.objects.get().tokens) == ("running", 20)

    held.set()
    let_leases_lapse()
    perform_all()
    assert "budget of 30 tokens is spent, with 5 of" in Job.objects.get().error

    job = question.enqueue(count=20)
    perform_all()
    job.refresh_from_db()
    assert job.result == {"replies": [str(number) for number in range(20)]}
    times_asked = Counter(map(words, chat.heard))
    assert [times_asked[str(number)] for number in range(10)] == [1] * 10
