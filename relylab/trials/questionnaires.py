"""What is known of a study's scales. Their items aren't in the trial table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

LOW_ALPHA = 0.7  # which a caution needs the whole interval to be under


@dataclass(frozen=True)
class Reliability:
    """Cronbach's alpha of one scale, with its 95% interval. What is undefined is NaN."""

    scale: str
    versions: list[str]
    """Those of the study that have the scale in this form."""
    items: int
    participants: int
    """Those who are analysed, and answered every item."""
    alpha: float
    low: float
    high: float
    doubtful_items: list[str]
    """Those that seem to be keyed the wrong way, the likeliest first."""


def about_scales(scales: Sequence[Reliability]) -> Iterator[str]:
    for name, forms in Counter(scale.scale for scale in scales).items():
        if forms > 1:
            yield (
                f"The scale '{name}' has {forms} forms, whose items, wording or keys differ, and "
                "its scores pool them. --by version separates them."
            )
    for scale in scales:
        if scale.doubtful_items:
            yield (
                f"In the scale '{scale.scale}', the item '{scale.doubtful_items[0]}' runs against "
                "the others, so it may be keyed the wrong way. Check its `reverse` before you "
                "trust the scores. Mending it in the study scores earlier runs again too."
            )
        elif scale.high < LOW_ALPHA:
            yield (
                f"The items of '{scale.scale}' agree only weakly (alpha {scale.alpha:.2f}), so its "
                "scores are noisy, and slopes on it are too flat."
            )
