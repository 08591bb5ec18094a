"""Three experts, each in a browser of their own, and one of them leaves."""

import json
from datetime import timedelta

from PIL import Image

from experiments.presets import preset_text
from tests.browser.participant import Participant
from tests.conftest import ROOT

ITEMS, WARM_UP = 6, 2
PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True}
ON_A_SCREEN = {
    *("type", "stage", "html", "may_pass", "labelled", "passed"),
    *("asked", "chosen", "item", "failed", "look_in_ms"),
}


class Expert(Participant):
    """They give every item the same label, and keep all that the server tells their browser."""

    def __init__(self, context, name, link, key):
        super().__init__(context.new_page(), "")
        self.name, self.key, self.unread, self.heard = name, key, [], []
        self.page.on("requestfinished", lambda request: self.unread.append(request))
        self.page.goto(link)
        self.button("Start").click()
        self.ready().press("agree")
        self.press()
        self.press("Start")

    def move(self):
        """Label the item on screen, or look for one. False once their part is done."""
        self.page.wait_for_selector(
            "main[aria-busy=false] :is(input:enabled, :text('Look now'), :text('part is done'))"
        )
        while self.unread:
            if (request := self.unread.pop()).url.endswith(("/act", "/state")):
                self.heard.append(request.response().text())
        if self.page.locator("input:enabled").count():
            self.label()
        elif "part is done" in self.text:
            return False
        else:  # the page may look by itself at any moment, and the button then goes
            self.page.get_by_role("button", name="Look now").evaluate_all("b => b[0]?.click()")
            self.page.wait_for_timeout(300)
        return True

    def label(self):
        assert "Press a number" not in self.text
        self.page.tap(f"input[value='{self.key}']")
        self.press("Save")


class Typist(Expert):
    def label(self):
        """A number only chooses, so a slip can be put right before Enter."""
        assert "Press a number" in self.text
        for number, key in [("0", "pass"), ("2", "B"), ("9", "B"), ("1", "A")]:
            self.keys(number)
            assert self.page.input_value("input:checked") == key
        with self.advancing():
            self.keys("Enter")


def let_an_hour_pass_for(slug, name):
    from django.db.models import F

    from participants.models import Run

    theirs = Run.objects.filter(study__slug=slug, recruiter_id=name)
    theirs.update(last_seen_at=F("last_seen_at") - timedelta(hours=1))


def shortened_panel(site, slug="short-panel"):
    bank, study = site.folder / f"{slug}.csv", site.folder / f"{slug}.yaml"
    lines = (ROOT / "stimuli/starter_banks/starter-panel.csv").read_text().splitlines()
    bank.write_text(
        "\n".join([f"{lines[0]},image", *(f"{row},a.png" for row in lines[1:][:ITEMS])])
    )
    Image.new("RGB", (60, 40)).save(site.folder / "a.png")
    site.cli("bank", "import", bank, "--name", slug)
    text = preset_text("expert-panel", slug).replace("bank: starter-panel", f"bank: {slug}")
    study.write_text(text.replace("warm_up: 20", f"warm_up: {WARM_UP}"))
    site.cli("study", "load", study)
    site.cli("study", "open", slug)
    return slug


def test_three_experts_finish_a_panel_though_one_leaves(site, new_context):
    slug = shortened_panel(site)
    links = [line.split("\t") for line in site.cli("panel", "links", slug).splitlines()]
    desktop = new_context()
    desktop.route("**/media/*", lambda route: route.fulfill(status=502))
    kinds = [(Typist, desktop, "A"), *((Expert, new_context(**PHONE), key) for key in "AC")]
    *staying, leaver = experts = [
        kind(context, name, site.url + link[link.index("/s/") :], key)
        for (name, link), (kind, context, key) in zip(links, kinds, strict=True)
    ]
    experts[0].sees("picture would not load")
    desktop.unroute("**/media/*")
    experts[0].button("Try again").click()
    for expert in experts * WARM_UP:
        expert.move()
    leaver.page.wait_for_selector("input:enabled, :text('Look now')")
    site.cli("panel", "links", slug, "--replace", leaver.name)
    leaver.keys("3", "Enter")  # or, with nothing to label, the page looks by itself
    leaver.sees("This link no longer works")
    leaver.page.close()
    site.call(let_an_hour_pass_for, slug, leaver.name)

    working = staying
    while working:
        working = [expert for expert in working if expert.move()]
    for expert in staying:
        expert.button().click()  # which looks for an item once more, and then goes on by itself
        expert.sees("no judgment of your work")
        assert expert.finish()

    rows = site.rows(slug, "consensus")
    assert len(rows) == ITEMS
    assert {row["state"] for row in rows} <= {"decided", "settled"}
    assert [row["labels"] for row in rows[:WARM_UP]] == ["3"] * WARM_UP
    typed = {row["label"] for row in site.rows(slug) if row["expert"] == experts[0].name}
    assert typed == {"Positive"}
    assert len(site.rows(slug)) <= 3 * WARM_UP + 2 * (ITEMS - WARM_UP) < 3 * ITEMS
    for expert in experts:
        screens = [json.loads(text)["screen"] for text in expert.heard]
        own = [screen for screen in screens if screen["type"] == "expert_labels"]
        assert {name for screen in own for name in screen} <= ON_A_SCREEN
        assert {screen.get("chosen") for screen in own} == {None, expert.key}
        shown = {name for screen in own for name in screen.get("item", ())}
        assert shown == {"question", "image", "image_alt", "options"}
        assert "reader_" not in "".join(expert.heard)
