"""Meta-d′ and the M-ratio, where answers are choices between two alternatives."""

from collections.abc import Iterator

from relylab.fits.meta_d import exhibits
from relylab.fits.meta_d.observers import Observers, observe
from relylab.fits.meta_d.ratings import Unsuitable, ratings_of
from relylab.report.exhibit import Exhibit, Missing
from relylab.report.findings import Findings

FEWEST_TRIALS_EACH = 100


def parts(findings: Findings) -> Iterator[Exhibit | Missing]:
    kinds = [kind for kind in exhibits.ANSWERS if findings.has("truth", kind, f"{kind}_rank")]
    fits: dict[str, list[Observers]] = {}
    refused: dict[str, list[str]] = {}
    for kind in kinds:
        try:
            fits[kind] = _observe(findings, kind)
        except Unsuitable as error:
            refused.setdefault(error.reason, []).append(kind)

    if fits:
        own = {kind: found for kind, found in fits.items() if found[0].people is not None}
        yield exhibits.pooled(fits, cautions=list(_about_pooling(fits)))
        if own:
            yield exhibits.by_participant(own)
    for reason, some in refused.items():
        whose = " and ".join("the AI's" if kind == "advice" else kind for kind in some)
        yield Missing("Meta-d′" if some == kinds else f"Meta-d′ of {whose} answers", reason)


def _observe(findings: Findings, kind: str) -> list[Observers]:
    ratings = ratings_of(findings.trials, findings.scores, kind)
    split = len(findings.groups) > 1
    trials = ratings.trials.groupby(["participant", *["group"] * split], observed=True).size()
    # The AI is one observer, whomever it advises.
    each = kind != "advice" and trials.median() >= FEWEST_TRIALS_EACH
    return list(observe(ratings, has_people=findings.has_people, split=split, each=each))


def _about_pooling(fits: exhibits.Fits) -> Iterator[str]:
    people = [found[0] for kind, found in fits.items() if kind != "advice"]
    if any(each.participants > 1 and each.people is None for each in people):
        yield (
            f"Most participants have under {FEWEST_TRIALS_EACH} trials in a condition, too few "
            "for fits of their own, so only pooled values are shown. Pooling mixes people's ways "
            "of using the scale, which can lower the M-ratio."
        )
