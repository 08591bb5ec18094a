"""The one list of a data set's files, which the folder and the zip are both made from."""

import tempfile
from collections.abc import Iterable, Iterator
from typing import IO

from analysis.codebook import codebook
from analysis.exclusions import about_changes, rules_of
from analysis.exports import File
from analysis.labels import are_panels
from analysis.psychds.checksums import with_checksums
from analysis.psychds.description import description, readme
from analysis.psychds.headline import result_files, script_files
from analysis.psychds.materials import as_json, material_files, media_names
from analysis.psychds.tables import NO_ID, Tables, file_name
from analysis.results import factor_columns, nothing_yet
from experiments.models import Study
from experiments.studyfile.panels import panel_of
from relylab.errors import UserError
from relylab.trials.selection import counted
from stimuli.media import find_media, is_clip


class DataSet:
    """Its files can be read once. After that, its counts and its notes are complete."""

    def __init__(self, study: Study, source: str, *, guard: bool = True) -> None:
        self.study, self.source, self.guard = study, source, guard
        self.tables = Tables(study, source, guard=guard)
        self.notes: list[str] = []

    def __str__(self) -> str:
        trials, runs = self.tables.trials.rows, self.tables.participants.rows
        return f"{counted(trials, 'trial')} from {counted(runs, f'{self.source} run')}"

    def files(self) -> Iterator[File]:
        return with_checksums(self._files())

    def _files(self) -> Iterator[File]:
        tables, versions = self.tables, self.tables.items.table.versions
        with tempfile.TemporaryFile() as trials:
            for data in tables:
                name = file_name(data.table)
                yield name, _copied(data, trials) if data is tables.trials else data
                page = codebook(data.table, file_name=name, rows=data.rows, guarded=self.guard)
                yield f"documentation/codebook-{data.table.name}.md", [page.encode()]
            results = self._results(trials)
        yield from results
        yield from script_files([*factor_columns(self.tables.trials.table, within=True).values()])
        yield from material_files(self.study, versions)

        media = media_names(versions)
        self.notes += self._cautions(media)
        page = readme(tables, notes=self.notes, has_results=bool(results), media=media)
        yield "README.md", [page.encode()]
        yield "dataset_description.json", [as_json(description(tables, guard=self.guard))]

    def _results(self, trials: IO[bytes]) -> list[File]:
        if not self.tables.trials.rows:
            self.notes.append(nothing_yet(self.study, self.source, "trials"))
            return []
        if are_panels(self.tables.trials.table.contents):
            self.notes.append("Its trials are a panel's labels, which have no headline numbers.")
            return []
        trials.seek(0)
        try:
            return result_files(trials, self.tables.trials.table)
        except UserError as error:
            self.notes.append(f"The data set has no results. {error.message}")
            return []

    def _cautions(self, media: list[str]) -> Iterator[str]:
        yield from about_changes(rules_of(self.study), self.tables.trials.table.contents)
        if any(panel_of(each.design) for each in self.tables.trials.table.contents):
            yield "The experts' names stand in the study file and in the column `expert`."
        if active := self.tables.active:
            yield f"Runs that were still under way, and may have gone on since: {active:,}."
        if removed := self.tables.ids_removed:
            yield f"Cells in which people's own recruiter ID was replaced by {NO_ID}: {removed:,}."
        if lost := [name for name in media if not find_media(name)]:
            what = "Files" if any(map(is_clip, lost)) else "Images"
            yield f"{what} that are no longer stored, and so are left out: {', '.join(lost)}."


def _copied(chunks: Iterable[bytes], copy: IO[bytes]) -> Iterator[bytes]:
    for chunk in chunks:
        copy.write(chunk)
        yield chunk
