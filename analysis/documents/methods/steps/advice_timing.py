"""When a block's advice was offered, and how participants could turn it away."""

from collections.abc import Iterator

from analysis.documents.methods import works
from analysis.documents.methods.document import Blank, Cite, Sentence
from analysis.documents.methods.facts import Fact
from analysis.documents.methods.timeline import Scene
from analysis.documents.methods.words import decimal, listed, percent, quoted
from experiments.paradigms.advice.offering.planning import outline
from experiments.paradigms.advice.settings import AdviceSettings
from experiments.timing_policies.base import spelled
from experiments.timing_policies.pomdp import Pomdp

MODEL = (
    "treated engagement, the probability of attending to advice, as hidden. In its model, attended "
    "advice was adopted, and engagement then rose by .1 if that corrected an error and otherwise "
    "fell by .1. It updated a belief about engagement by Bayes' rule after each trial, and planned "
    "to the end of the block by the QMDP approximation to a partially observable Markov decision "
    "process. The idea follows "
)
OURS = "; the equations are relylab's own, and have not been validated on people"


def facts(scene: Scene) -> Iterator[Fact]:
    settings: AdviceSettings = scene.settings
    if policy := settings.timing:
        when: Sentence = policy.described() or (Blank("when the timing policy offers advice"),)
        yield Fact("timing", "advice was offered", when)
    elif settings.flow != "never":
        yield Fact("timing", "advice was offered", "on every trial", True, True)
    if column := settings.kind_column:
        yield Fact("kinds", "an item's kind was", f"its {quoted(column)} in the bank", False, True)
    if isinstance(policy, Pomdp):
        credit = MODEL, Cite(works.ADVICE_TIMING, in_brackets=False), OURS
        yield Fact("planner", "the adaptive policy", credit, moot_elsewhere=True)
        assumed = _assumptions(policy, scene)
        yield Fact("assumptions", "the adaptive policy assumed", assumed, moot_elsewhere=True)
    if (policy or settings.switch_off) and settings.answers_first and settings.flow != "watch":
        yield Fact(
            "silence", "on a trial with no advice,", "the first answer stood", moot_elsewhere=True
        )
    yield _declining(settings)


def _declining(settings: AdviceSettings) -> Fact:
    ways = ["dismiss any advice before their final answer"] * settings.dismiss
    ways += ["switch the AI off and on again"] * settings.switch_off
    if not ways:
        return Fact("declining", "participants", "could not turn advice away", True, True)
    return Fact("declining", "participants", f"could {', and could '.join(ways)}")


def _assumptions(policy: Pomdp, scene: Scene) -> str:
    settings: AdviceSettings = scene.settings
    block = outline([settings], settings.trial_count, scene.draw)
    unaided = [
        f"{percent(accuracy)} on {quoted(kind)} items"
        for kind, accuracy in policy.unaided_accuracy.items()
        if spelled(kind, block.kinds) in block.kinds
    ]
    if (other := policy.other_accuracy) is not None:
        unaided.append(f"{percent(other)} on {'any other' if unaided else 'every'} item")
    lowest, highest = (decimal(x, 1) for x in (policy.lowest_engagement, policy.highest_engagement))
    start = lowest if lowest == highest else f"anywhere from {lowest} to {highest}"
    assumed = [
        f"an unaided accuracy of {listed(unaided)}",
        f"advice that was right {percent(policy.begin(block).advice_accuracy)} of the time",
        f"a starting engagement of {start}",
    ]
    if policy.dismissal_rate:
        assumed.append(f"that {percent(policy.dismissal_rate)} of unattended advice was dismissed")
    for earlier, chances in policy.next_kind.items():
        after = listed(f"{quoted(kind)} ({percent(chance)})" for kind, chance in chances.items())
        assumed.append(f"that {quoted(earlier)} items were followed by {after}")
    return listed(assumed)
