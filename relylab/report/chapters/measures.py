"""A table for each section of metrics that no earlier chapter lists."""

import re
from collections.abc import Iterator

from relylab.analysis.display import ECE_CAUTION
from relylab.metrics.registry.metric import OUTCOMES, Section
from relylab.report import estimates
from relylab.report.exhibit import Exhibit, Missing
from relylab.report.findings import Findings

OWN_ECE = (
    " It does so far more in one person's few trials, so the mean ECE is above the pooled one."
)
LISTED_EARLIER = (
    *(Section.RELIANCE, Section.ASSIGNED, Section.TIMING, Section.BOUND, Section.RATINGS),
    *OUTCOMES,
)


def parts(findings: Findings) -> Iterator[Exhibit | Missing]:
    results = findings.results
    for section in Section:
        if section in LISTED_EARLIER or not (chosen := estimates.of_section(results, section)):
            continue
        cautions = list(estimates.cautions(findings, chosen))
        if any(metric.key.endswith("_ece") for metric in chosen):
            cautions.append(ECE_CAUTION + (OWN_ECE if findings.has_people else ""))
        yield Exhibit(
            name="measures-" + re.sub(r"\W+", "-", section.lower()),
            title=str(section),
            definition=estimates.how_to_read(results, chosen),
            data=estimates.tidy(results, chosen),
            table=estimates.table(results, chosen),
            cautions=cautions,
        )
