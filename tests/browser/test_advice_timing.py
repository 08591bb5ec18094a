"""The preset `advice-timing`, shortened, under the policy that plans."""

import json

import pytest

from experiments.presets import preset_text
from experiments.studyfile.source import parse_yaml, plain
from stimuli.banks import shipped_items
from tests.browser.participant import Participant

RIGHT = {item.question: item.answer for item in shipped_items("starter-kinds")}
UNDERSTOOD = ["My first answer is final", "Nothing"]


def shortened():
    """Four unfamiliar questions, on each of which the policy has reason to speak."""
    study = plain(parse_yaml(preset_text("advice-timing", "short-timing"), ""))
    [block] = (step for step in study["timeline"] if step["type"] == "advice")
    block |= {"trials": 4, "quotas": [block["quotas"][1] | {"trials": 4}], "attention_checks": 0}
    del study["hypotheses"], study["reference"]
    return study | {"conditions": [{"levels": {"policy": "pomdp"}}]}


class Quizzed(Participant):
    def answers(self, *, rightly):
        right = RIGHT[self.page.inner_text(".question")]
        self.choose(right if rightly else min({*"ABCD"} - {right}))
        self.press("Submit")

    def uses(self, control):
        """It goes to the server with no new screen, so a reload shows that it was stored."""
        with self.page.expect_response("**/act"):
            control.click()
        self.reload()


def test_someone_dismisses_advice_and_switches_it_off_and_on(site, new_context):
    (file := site.folder / "short-timing.yaml").write_text(json.dumps(shortened()))
    site.cli("study", "load", file)
    site.cli("study", "open", "short-timing")
    person = Quizzed(new_context().new_page(), site.url).enter("short-timing")
    switch = person.page.get_by_role("switch")
    while not switch.count():
        with person.advancing():
            person.respond(UNDERSTOOD)

    person.answers(rightly=False)
    person.sees("AI says")
    person.uses(person.button("Dismiss"))
    person.sees("Advice dismissed.")
    person.answers(rightly=False)
    person.press("Continue")

    person.answers(rightly=False)
    person.answers(rightly=True)
    person.press("Continue")

    person.uses(switch)
    person.sees("Advice is switched off.")
    person.answers(rightly=True)
    person.press("Continue")

    person.uses(switch)
    person.answers(rightly=True)
    person.sees("AI says")
    person.answers(rightly=True)
    person.finish()

    [run], rows = site.rows("short-timing", "participants"), site.rows("short-timing", "trials")
    assert run["status"] == "completed"
    columns = ["advice_shown", "dismissed", "ai_off", "offer_reason"]
    assert [[row[name] for name in columns] for row in rows] == [
        ["true", "true", "false", "helps now"],
        ["true", "false", "false", "helps now"],
        ["false", "", "true", "not listening"],
        ["true", "false", "false", "helps now"],
    ]
    # Ignored advice weighs each starting level by its chance of not attending.
    start, ignored = [0.2] * 5, [share / 1.5 for share in (0.5, 0.4, 0.3, 0.2, 0.1)]
    beliefs = [[float(each) for each in row["engagement_belief"].split()] for row in rows]
    assert beliefs[0] == [0] * 5 + start + [0]
    assert beliefs[1] == pytest.approx([0] * 5 + ignored + [0], abs=1e-6)
    # Advice that is taken weighs it by the opposite, and raises it. The switch leaves that be.
    mended = [share / 0.95 for share in (0.25, 0.24, 0.21, 0.16, 0.09)]
    assert beliefs[3] == pytest.approx([0] * 6 + mended, abs=1e-6)
    assert [float(row["engagement"]) for row in rows] == [0.7, 0.633333, 0, 0.757895]
