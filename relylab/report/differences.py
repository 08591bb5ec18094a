"""The summary's sentences on what differed: effects, contrasts and moderation."""

from collections.abc import Iterator

import pandas as pd

from relylab.analysis.display import decimals
from relylab.analysis.results import Results
from relylab.metrics import METRICS
from relylab.report.chapters import contrasts
from relylab.report.exhibit import stated_p, with_interval
from relylab.report.findings import Findings

MOST_DIFFERENCES = 5
MOST_INTERACTIONS = 2
MOST_SLOPES = 2
NEED_A_BASELINE = ("agreement", "over_reliance", "under_reliance")


def of_factors(results: Results) -> Iterator[str]:
    """A crossed design's main effects, then its interactions."""
    tests = _named_effects(results.effects)
    if tests.empty:
        return
    main, confounded = _clear_headlines(results, tests)
    if main.empty and not confounded:
        yield (
            "No main effect or interaction on the main measures has p < .05 after adjustment. "
            "That doesn't show that there is none: see the intervals under Contrasts."
        )
    yield from confounded
    # Side outcomes come last, and every factor gets a sentence before any gets a second.
    ranked = main.drop_duplicates(["metric", "factor"])
    ranked = ranked.assign(aside=~ranked["metric"].isin(_central(results)))
    ranked = ranked.assign(turn=ranked.groupby(["aside", "factor"]).cumcount())
    ranked = ranked.sort_values(["aside", "turn", "p"])
    yield from _stated(results, ranked[ranked["order"] == 1].head(MOST_DIFFERENCES))
    yield from _stated(results, ranked[ranked["order"] > 1].head(MOST_INTERACTIONS))


def of_conditions(findings: Findings) -> Iterator[str]:
    results = findings.results
    tests = _named_pairs(results.contrasts, findings.against)
    if tests.empty:
        return
    if not (clear := int((tests["p_adjusted"] < 0.05).sum())):
        yield (
            f"No difference between conditions has p < .05 after adjustment ({len(tests):,} "
            "tested). That doesn't show them to be equal: see the intervals under Contrasts."
        )
        return
    yield (
        f"After adjustment, p is under .05 for {clear:,} of the {len(tests):,} differences "
        "between conditions, which are all under Contrasts."
    )
    if _named_effects(results.effects).empty:  # or else two cells may differ in several factors
        main, confounded = _clear_headlines(results, tests)
        yield from confounded
        yield from _stated(results, main.drop_duplicates("metric").head(MOST_DIFFERENCES))


def of_moderators(findings: Findings) -> Iterator[str]:
    """Ratings and other side outcomes are left to the chapter: among so many, some are chance."""
    results = findings.results
    central = _central(results)
    for each in results.moderators.values():
        overall = each.slopes[each.slopes["condition"].isna()].assign(what="")
        tests = _named_effects(each.effects)
        if tests.empty:
            tests = _named_pairs(each.contrasts, findings.against)
        overall, tests = (rows[rows["metric"].isin(central)] for rows in (overall, tests))
        for rows in (overall, tests):
            strongest = _clear(rows).drop_duplicates("metric").head(MOST_SLOPES)
            yield from _stated(results, strongest, f", change {each.unit}")
        if len(tests) and _clear(tests).empty:
            yield (
                f"No main measure's slope on {each.name} differs between conditions with p < .05 "
                f"after adjustment ({len(tests):,} tested). Such tests need many participants."
            )


def estimate_text(
    results: Results, key: str, value: float, low: float, high: float, sign: str = ""
) -> str:
    places = decimals(results.measures[key], results.overall.metrics[key].value)
    return with_interval(value, low, high, f"{sign}z.{places}f").replace("\n", " ")


def _central(results: Results) -> list[str]:
    """The metrics, and a choice of self or AI."""
    return [key for key in results.measures if key in METRICS or key.endswith("=ai")]


def _named_effects(effects: pd.DataFrame) -> pd.DataFrame:
    tests = effects.dropna(subset="p")
    return tests.assign(
        what=[
            f", {'main effect' if order == 1 else 'interaction'} of {factor}, {comparison}"
            for order, factor, comparison in tests[["order", "factor", "comparison"]].to_numpy()
        ]
    )


def _named_pairs(pairs: pd.DataFrame, against: str | None) -> pd.DataFrame:
    tests = contrasts.from_reference(pairs, against).dropna(subset="p")
    names = tests[["condition", "against"]].to_numpy()
    return tests.assign(what=[f", “{first}” minus “{second}”" for first, second in names])


def _clear(tests: pd.DataFrame) -> pd.DataFrame:
    """The strongest first."""
    return tests[tests["p_adjusted"] < 0.05].sort_values("p", kind="stable")


def _clear_headlines(results: Results, tests: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Those that can be taken at face value, and a sentence if others can't."""
    clear = _clear(tests)
    headlines = contrasts.headlines(results, list(tests["metric"].unique()))
    main = clear[clear["metric"].isin(headlines)]
    uneven = clear["what"][clear["metric"].str.endswith("_unaided")]
    confounded = main["what"].isin(uneven) & main["metric"].isin(NEED_A_BASELINE)
    caution = (
        "Some conditions differ in their unaided baselines too, so differences in agreement, "
        "over- and under-reliance there aren't all due to how people used the advice."
    )
    return main[~confounded], [caution] if confounded.any() else []


def _stated(results: Results, tests: pd.DataFrame, of: str = "") -> Iterator[str]:
    for row in tests.to_dict("records"):
        size = estimate_text(results, row["metric"], row["value"], row["low"], row["high"], "+")
        yield (
            f"{contrasts.title_of(results, row['metric'])}{of}{row['what']}: {size}, "
            f"adjusted {stated_p(row['p_adjusted'])}."
        )
