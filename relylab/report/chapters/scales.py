"""The reliability of a study's scales."""

from collections.abc import Iterator
from dataclasses import asdict

import pandas as pd

from relylab.analysis.display import SCALE_HEADINGS, scale_rows
from relylab.report.exhibit import Exhibit, Missing
from relylab.report.findings import Findings
from relylab.trials.questionnaires import about_scales


def parts(findings: Findings) -> Iterator[Exhibit | Missing]:
    if not (scales := findings.results.scales):
        return
    data = pd.DataFrame(map(asdict, scales))
    lists = {name: data[name].str.join(" ") for name in ("versions", "doubtful_items")}
    yield Exhibit(
        "scale-reliability",
        "Reliability of scales",
        "Cronbach's alpha of the ratings, once keyed, with Feldt's 95% interval. It counts the "
        "analysed participants who answered every item, and pools the conditions.",
        data=data.assign(**lists),
        table=pd.DataFrame(scale_rows(findings.results), columns=SCALE_HEADINGS),
        cautions=list(about_scales(scales)),
    )
