"""A study as a Psych-DS data set, to share: as a folder, or as one streamed zip."""

from collections.abc import Callable, Iterator

from analysis.exports import File, study_stem, zipped
from analysis.psychds.dataset import DataSet
from analysis.psychds.folder import write_folder
from experiments.models import Study

__all__ = ["DataSet", "dataset_stem", "dataset_zip", "write_folder"]


def dataset_stem(study: Study, source: str) -> str:
    """A name for the zip, and that of the folder in it."""
    return f"{study_stem(study, source)}-psych-ds"


def dataset_zip(
    study: Study, source: str, on_file: Callable[[str], object] = lambda name: None
) -> Iterator[bytes]:
    def files() -> Iterator[File]:
        for name, chunks in dataset.files():
            on_file(name)
            yield f"{folder}/{name}", chunks

    dataset, folder = DataSet(study, source), dataset_stem(study, source)
    return zipped(files())
