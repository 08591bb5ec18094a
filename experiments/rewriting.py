"""Change a few values in a study file's text, and leave its comments and layout alone."""

from experiments.studyfile.reader import StudyFile
from experiments.studyfile.source import parse_yaml, plain
from experiments.studyfile.writer import rewritten


def renamed(file: StudyFile, slug: str, *, keep_completion: bool) -> str:
    """The file's text with another slug, and without its `completion` settings unless kept."""
    data = plain(parse_yaml(file.text, file.name)) | {"slug": slug}
    if not keep_completion:
        data.pop("completion", None)
    return rewritten(file.text, data)
