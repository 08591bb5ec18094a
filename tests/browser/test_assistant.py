import threading

import pytest
from playwright.sync_api import expect

from tests.browser.participant import Participant
from tests.mocks.chat import Said, running_chat
from tests.support.chats import add_provider, chat_block, eventually

MARKUP = "<img src=x onerror=alert(1)> **B**"
SHOWN = "Perhaps <img src=x onerror=alert(1)> B"
PHONE = {"width": 360, "height": 740}


@pytest.fixture
def held():
    yield (event := threading.Event())
    event.set()


@pytest.fixture
def model(held):
    with running_chat(lambda asked: Said(f"Perhaps {MARKUP}", held=held)) as model:
        yield model


def write(person, text):
    person.page.get_by_label("Your message").fill(text)
    person.keys("Enter")


def options_top(person):
    return person.page.evaluate(
        "document.querySelector('.options').getBoundingClientRect().top + scrollY"
    )


def test_a_chat_survives_a_reload_and_holds_nobody_up(site, new_context, model, held, axe_source):
    provider = site.call(add_provider, model.url, "in-a-browser")
    slug = site.open_study(chat_block(provider, {"feedback": True, "show_total": True}))
    person = Participant(new_context(viewport=PHONE).new_page(), site.url).enter(slug)
    page, top = person.page, options_top(person)
    reply, box = page.locator(".theirs .words").last, page.get_by_label("Your message")
    announced = page.locator(".chat [role=status]")

    write(person, "Which is it?")
    expect(reply).to_have_text("Perhaps")
    expect(announced).to_have_text("Waiting for the reply.")
    write(person, "A second thought")  # it has to wait, and stays in the box
    page.route("**/stream", lambda route: route.abort(), times=1)  # and the line drops, too
    person.reload()
    expect(reply).to_have_text("Perhaps")
    expect(box).to_have_value("A second thought")
    person.audit(axe_source)

    other = Participant(new_context().new_page(), site.url).enter(slug, "other")
    other.page.check("input[value=A]")
    other.press("Submit")

    page.check("input[value=B]")
    held.set()
    expect(announced).to_have_text(SHOWN)
    assert page.locator(".chat img").count() == 0
    person.sees("Points: -2")
    assert page.is_checked("input[value=B]")
    assert (options_top(person), len(model.heard)) == (top, 1)

    model.respond = lambda asked: Said(status=503)
    person.button("Send").click()
    person.sees("No reply came. It cost you nothing.")
    expect(box).to_have_value("A second thought")

    held.clear()
    model.respond = lambda asked: Said("Still thinking", held=held)
    box.press("Enter")
    expect(reply).to_have_text("Still")
    person.button("Submit").click()
    person.sees("You answered before the reply was complete.")
    person.sees("Points spent: 4")
    person.audit(axe_source)
    held.set()

    eventually(lambda: site.rows(slug, "messages")[-1]["outcome"] == "answered")
    names = ("reply", "characters_seen", "points_spent")
    assert [tuple(map(row.get, names)) for row in site.rows(slug, "messages")] == [
        (SHOWN, "", "2.0"),
        ("", "", "0.0"),
        ("Still thinking", "5", "2.0"),
    ]
