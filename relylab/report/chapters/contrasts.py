from collections.abc import Iterator

from relylab.report.exhibit import Exhibit, Missing
from relylab.report.findings import Findings


def parts(findings: Findings) -> Iterator[Exhibit | Missing]:
    yield from ()
