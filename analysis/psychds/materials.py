"""The frozen study of each version: its file, its design, its banks and their images."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from analysis.exports import File
from analysis.psychds.redaction import Redactor
from experiments.models import Study, Version
from experiments.versions import banks_of, design_of
from stimuli.media import find_media


def material_files(study: Study, versions: Sequence[Version]) -> Iterator[File]:
    # One version's code may linger in another's comments, even if nobody played it.
    redactor = Redactor(design_of(version.pk).completion for version in study.versions.all())
    for version in versions:
        banks = {
            name: [item.model_dump(mode="json") for item in items]
            for name, items in banks_of(version.pk).items()
        }
        yield f"materials/{version}/study.yaml", [redactor.study_file(version.text).encode()]
        yield f"materials/{version}/design.json", [as_json(redactor.settings(version.design))]
        yield f"materials/{version}/banks.json", [as_json(banks)]
    for name in image_names(versions):
        if path := find_media(name):
            yield f"materials/images/{name}", [path.read_bytes()]


def image_names(versions: Sequence[Version]) -> list[str]:
    banks = (items for version in versions for items in banks_of(version.pk).values())
    return sorted({item.image for items in banks for item in items if item.image})


def as_json(value: Any) -> bytes:
    return f"{json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False)}\n".encode()
