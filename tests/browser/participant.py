from contextlib import contextmanager
from urllib.parse import quote

from playwright.sync_api import expect

# Describing every node that passes, and sending it all to Python, takes longer than the checks.
AUDIT = """async () => {
  const rules = { "target-size": { enabled: true } };
  const { violations, passes } = await axe.run({ rules, resultTypes: ["violations"] });
  const described = violations.map((each) => [each.id, each.nodes[0].html]);
  return { violations: described, passes: passes.length };
}"""


class Participant:
    """Someone at a browser, who uses the mouse unless a method says otherwise."""

    def __init__(self, page, site_url):
        self.page, self.site_url = page, site_url

    def enter(self, slug, name="someone"):
        return self.enter_by(f"/s/{slug}/?participant={quote(name)}")

    def enter_by(self, path):
        self.page.goto(self.site_url + path)
        self.page.get_by_role("button").click()
        return self.ready()

    def ready(self):
        self.page.wait_for_selector("main[aria-busy=false]")
        return self

    def reload(self):
        self.page.reload()
        return self.ready()

    @property
    def seq(self):
        return int(self.page.get_attribute("main", "data-seq"))

    @property
    def heading(self):
        return self.page.inner_text("h1")

    @property
    def text(self):
        return self.page.inner_text("main")

    @contextmanager
    def advancing(self):
        seq = self.seq
        yield
        self.page.wait_for_selector(f"main[data-seq='{seq + 1}'][aria-busy=false]")

    def press(self, label=None):
        with self.advancing():
            self.button(label).click()

    def button(self, label=None):
        buttons = self.page.get_by_role("button", name=label)
        if label is None:  # one that expands something, such as a profile's help, leads nowhere
            buttons = buttons.and_(self.page.locator(":not([aria-expanded])"))
        return buttons.first

    def choose(self, key):
        """Fill in a trial, with the slider in the middle."""
        self.page.check(f"input[value='{key}']")
        for track in self.page.locator(".track").all():
            track.click()

    def answer(self, key):
        self.choose(key)
        self.press()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def sees(self, text):
        expect(self.page.locator("body")).to_contain_text(text)

    def audit(self, axe_source):
        """Accessible, and no wider than the window."""
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(axe_source)
        found = self.page.evaluate(AUDIT)
        assert found["violations"] == []
        assert found["passes"]
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    def finish(self, right_answers=(), on_screen=lambda: None):
        """Get to the end, choosing any of `right_answers` on offer, or else the second option."""
        page = self.page
        while True:
            page.wait_for_selector("main[aria-busy=false] :is(button, h1 + .lead):visible")
            on_screen()
            if page.locator(".code").count():
                return page.inner_text(".code")
            seq = self.seq
            self.respond(right_answers)
            page.wait_for_selector(f"main:not([data-seq='{seq}'])")

    def respond(self, right_answers):
        page = self.page
        for group in page.locator(".options:has(input:enabled)").all():
            texts = group.locator(".text").all_text_contents()
            place = next((texts.index(text) for text in right_answers if text in texts), 1)
            group.locator("input").nth(place).check()
        for track in page.locator(".track").all():
            track.click()
        for box in page.locator("input[type=text]").all():
            box.fill("42")
        self.button().click()
