"""A study as a Psych-DS data set, to share: as a folder, or as one streamed zip."""

from collections.abc import Iterator

from analysis.exports import study_stem, zipped
from analysis.psychds.dataset import DataSet
from analysis.psychds.folder import write_folder
from experiments.models import Study

__all__ = ["DataSet", "dataset_stem", "dataset_zip", "write_folder"]


def dataset_stem(study: Study, source: str) -> str:
    """A name for the zip, and that of the folder in it."""
    return f"{study_stem(study, source)}-psych-ds"


def dataset_zip(study: Study, source: str) -> Iterator[bytes]:
    folder = dataset_stem(study, source)
    return zipped((f"{folder}/{name}", chunks) for name, chunks in DataSet(study, source).files())
