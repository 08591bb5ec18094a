"""What a data set says of itself: dataset_description.json for programs, and a README."""

from collections.abc import Sequence
from importlib.metadata import version as release_of
from typing import Any

from django.template.loader import render_to_string
from django.utils import timezone

from analysis import columns
from analysis.codebook import ROW_IS, TYPE_NAMES, meaning, one_line, warning_for
from analysis.exclusions import rules_of
from analysis.psychds.checksums import CHECKSUMS
from analysis.psychds.tables import NO_ID, Tables, file_name, free_text
from relylab.files import guarded
from stimuli.media import is_clip


def description(tables: Tables, *, guard: bool) -> dict[str, Any]:
    """It names no author and no licence: those are the researcher's to add."""
    study, source = tables.trials.table.study, tables.trials.table.source
    warning = (warning_for(tables.trials.table) or "").replace("**", "")
    about = (
        f"The study '{study.slug}', run with relylab: {tables.trials.rows:,} trials from "
        f"{tables.participants.rows:,} runs, with the items, materials and analysis scripts."
    )
    return {
        "@context": "https://schema.org/",
        "@type": "Dataset",
        "name": f"{source.upper()} DATA: {study.title}" if warning else study.title,
        "description": f"{warning} {about}".strip(),
        "dateCreated": f"{timezone.now():%Y-%m-%d}",
        "variableMeasured": [
            {
                "@type": "PropertyValue",
                "name": guarded(column.name) if guard else column.name,
                "description": f"{meaning(column)} ({TYPE_NAMES[column.type]})",
            }
            for column in columns.merged(each for data in tables for each in data.table.columns)
        ],
    }


def readme(tables: Tables, *, notes: Sequence[str], has_results: bool, media: Sequence[str]) -> str:
    study, source = tables.trials.table.study, tables.trials.table.source
    counts = (tables.runs, tables.completed, tables.excluded, tables.trial_rows)
    context = {
        "title": one_line(study.title),
        "slug": study.slug,
        "source": source,
        "warning": warning_for(tables.trials.table),
        "exported": f"{timezone.now():%Y-%m-%d %H:%M} UTC",
        "release": release_of("relylab"),
        "versions": [str(version) for version in tables.items.table.versions],
        "tables": [(file_name(data.table), data.rows, ROW_IS[data.table.name]) for data in tables],
        "conditions": [
            (one_line(name), [str(count[name]) for count in counts]) for name in sorted(tables.runs)
        ],
        "rules": rules_of(study).sentences(),
        "totals": [str(count.total()) for count in counts],
        "free_text": [one_line(name) for data in tables for name in free_text(data.table)],
        "no_id": NO_ID,
        "notes": [one_line(note) for note in notes],
        "has_results": has_results,
        "has_images": not all(map(is_clip, media)),
        "has_clips": any(map(is_clip, media)),
        "checksums": CHECKSUMS,
    }
    return render_to_string("psychds/README.md", context)
