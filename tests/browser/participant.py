from contextlib import contextmanager
from urllib.parse import quote

from playwright.sync_api import expect


class Participant:
    """Someone at a browser, who uses the mouse unless a method says otherwise."""

    def __init__(self, page, site_url):
        self.page, self.site_url = page, site_url

    def enter(self, slug, name="someone"):
        self.page.goto(f"{self.site_url}/s/{slug}/?participant={quote(name)}")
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
        return self.page.get_by_role("button", name=label).first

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

    def finish(self):
        """Get to the end of a study that has no comprehension check, or has the preset's."""
        while not self.page.locator(".code").count():
            for group in self.page.locator(".options:has(input:enabled)").all():
                group.locator("input").nth(1).check()
            for track in self.page.locator(".track").all():
                track.click()
            self.press()
        return self.page.inner_text(".code")
