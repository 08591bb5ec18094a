"""A study as plain data, with what is wrong with it and where."""

import json
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from experiments.builder.slots import Factors, Path
from experiments.paradigms.draw import Banks
from experiments.studies import TYPED_IN_ADMIN, check_study
from experiments.studyfile.cells import cells_of
from experiments.studyfile.design import Cell, Design
from experiments.studyfile.panels import panel_of
from experiments.studyfile.problems import BadLine, BadStudy, Problems
from experiments.studyfile.reader import StudyFile, read_study_once
from experiments.studyfile.source import parse_yaml, plain
from experiments.studyfile.spec import StudySpec

Data = dict[str, Any]


class Fault(NamedTuple):
    path: Path
    message: str


class Draft:
    def __init__(self, data: Data) -> None:
        self.data = data

    @classmethod
    def of(cls, text: str) -> "Draft":
        return cls(plain(parse_yaml(text, TYPED_IN_ADMIN)))

    @property
    def design(self) -> Design | None:
        return self._reading.design if isinstance(self._reading, StudyFile) else None

    @property
    def headcount(self) -> str:
        if self.design and panel_of(self.design):
            return f"{self.design.participants} experts"
        return f"{self.data.get('participants')} participants"

    @property
    def banks(self) -> Banks:
        return check_study(self._reading)[0] if isinstance(self._reading, StudyFile) else {}

    def faults(self) -> list[Fault]:
        """What stops it being read or, if nothing does, what its banks show would break a run."""
        reading = self._reading
        found = check_study(reading)[1].found if isinstance(reading, StudyFile) else reading.found
        paths = list(_line_by_line(self.data)) if found else []
        return [Fault(paths[line - 1], message) for line, message in sorted(found)]

    @cached_property
    def cells(self) -> list[Cell]:
        """Known even while a step is at fault. Empty if the factors are."""
        try:
            spec = Problems("").validate(StudySpec, dict(self.data))
            return cells_of(spec, self.data) if spec else []
        except BadLine:
            return []

    def levels(self, setting: str) -> dict[str, list[str]]:
        return self.data.get(setting) or {}

    def factors(self, *, within: bool) -> Factors:
        between = self.levels("factors")
        levels = between | (self.levels("within") if within else {})
        partial = {name for name in between for cell in self.cells if name not in cell.levels}
        names = [cell.name for cell in self.cells]
        more_than_a_factor = len(names) > 1 and names not in between.values()
        offered = [*levels, *(["condition"] if more_than_a_factor else [])]
        return Factors(levels | {"condition": names}, frozenset(partial), offered)

    @cached_property
    def _reading(self) -> StudyFile | BadStudy:
        # JSON is YAML too. With one value to a line, a problem's line says which value it means.
        return _read(json.dumps(self.data, indent=1))


@lru_cache(maxsize=4)  # a save makes several drafts that are alike, and so does the next page
def _read(text: str) -> StudyFile | BadStudy:
    try:
        return read_study_once(text, TYPED_IN_ADMIN)
    except BadStudy as refusal:
        return refusal.with_traceback(None)


def value_at(data: Any, path: Path) -> Any:
    for key in path:
        try:
            data = None if isinstance(data, str) else data[key]
        except (LookupError, TypeError):
            return None
    return data


def set_at(data: Any, path: Path, value: Any) -> None:
    """None removes what is there."""
    *parents, last = path
    for key in parents:
        if not isinstance(value_at(data, (key,)), dict | list):
            data[key] = {}
        data = data[key]
    if value is None:
        data.pop(last, None)
    else:
        data[last] = value


def _line_by_line(value: Any, path: Path = ()) -> Iterator[Path]:
    yield path
    if value and not isinstance(value, str):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from _line_by_line(value[key], (*path, key))
        yield path
