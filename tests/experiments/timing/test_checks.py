"""Timing settings that are refused, or get a note."""

import pytest

from experiments.studyfile.check import find_cautions
from experiments.studyfile.reader import read_study
from relylab.errors import UserError
from tests.experiments.timing.support import CHAT, HARD_ONLY, timed
from tests.support import sitting
from tests.support.sitting import checked


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"flow": "never"}, "`flow: never` gives no advice, so it takes no `timing`"),
        ({"flow": "bound", "bound_by": "a.b"}, "has settled whose answers count"),
        ({"judge": "verdict", "final_answer": False}, "asks nothing but a judgement"),
        ({"judge": "verdict", "scored": "judgement"}, "pays nothing for a trial without advice"),
        ({"flow": "watch", "switch_off": True}, "so it takes no `switch_off`"),
        ({"flow": "watch", "timing": "pomdp"}, "learns from final answers"),
        ({"flow": "delegation", "dismiss": True}, "shows no advice, so it takes no `dismiss`"),
        ({"timing": {"share": 1}}, "needs a `policy`, one of: always, by_kind"),
        ({"timing": "by_kind"}, "`kinds` is missing"),
        ({"timing": HARD_ONLY | {"kinds": "unfamilar"}}, "Did you mean 'unfamiliar'"),
        ({"timing": HARD_ONLY, "bank": "starter"}, "the items have none. Set `kind_column`"),
        ({"timing": "pomdp", "bank": "starter"}, "the items have no kind"),
        (
            {"timing": {"policy": "pomdp", "unaided_accuracy": {"familiar": 1}}},
            "doesn't know how well people do on items of the kind 'unfamiliar'",
        ),
        ({"timing": {"policy": "pomdp", "next_kind": {"familiar": {"odd": 1}}}}, "kind 'odd'"),
        ({"timing": {"policy": "pomdp", "next_kind": {"a": {"a": 0.5}}}}, "add up to 0.5"),
        ({"timing": {"policy": "pomdp", "lowest_engagement": 1}}, "Swap them"),
        ({"timing": "pomdp", "flow": "never", "adviser": [], "assistant": CHAT}, "no adviser"),
        ({"timing": "confidence", "bank": "unsure", "show_confidence": "none"}, "none for item"),
        ({"kind_column": "knd"}, "no column 'knd' to give an item's kind. Did you mean 'kind'"),
        ({"kind_column": "answer"}, "no column 'answer'"),
        ({"kind_column": "topic"}, "both would be exported as item_kind"),
        ({"kind_column": "topic", "bank": "many"}, "51 kinds of item, and the limit is 50"),
        ({"kind_column": "topic", "bank": None, "dots": {}}, "no `kind_column`"),
    ],
)
def test_what_has_no_meaning_is_refused(settings, message):
    with pytest.raises(UserError, match=message):
        checked(timed("always") | settings)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["share: 1", "policy: randum"], "there is no policy 'randum'. Did you mean 'random'"),
        (["policy: random", "shar: 1"], "`random` has no setting `shar`. Did you mean 'share'"),
        (["policy: confidence", "threshold: 80"], "should be a share of 1, such as 0.8"),
    ],
)
def test_a_fault_in_a_policy_names_its_line(lines, message):
    text = "format: 1\nslug: s\ntitle: T\nparticipants: 1\ntimeline:\n"
    text += "- type: advice\n  bank: b\n  trials: 1\n  adviser: ai\n  timing:\n"
    with pytest.raises(UserError, match=f"line 12: .*{message}"):
        read_study(text + "".join(f"    {line}\n" for line in lines), "study.yaml")


def test_a_model_that_does_not_fit_the_bank_gets_notes():
    accuracies = {"familiar": 0.9, "unfamiliar": 0.3, "odd": 0.5}
    timing = {"policy": "pomdp", "advice_accuracy": 0.6, "unaided_accuracy": accuracies}
    notes = " ".join(find_cautions(checked(timed(timing)), sitting.BANKS))
    assert "`advice_accuracy` is 0.6, but the adviser is right on about 100%" in notes
    assert "no item is of the kind 'odd'" in notes


@pytest.mark.parametrize(
    ("listed", "is_noted"),
    [({}, True), ({"unaided_accuracy": {}}, False), ({"unaided_accuracy": {"familiar": 1}}, False)],
)
def test_an_other_accuracy_that_applies_to_no_item_gets_a_note(listed, is_noted):
    values = {"plan": {"policy": "pomdp", "other_accuracy": 0.8} | listed, "all": "always"}
    study = checked(timed({"by": "arm", "values": values}), factors={"arm": list(values)})
    assert ("applies to no item" in " ".join(find_cautions(study, sitting.BANKS))) == is_noted
