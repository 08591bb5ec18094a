"""Change a few values in a study file's text, and leave its comments and layout alone."""

import json
from contextlib import suppress

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, Node

from experiments.studyfile.reader import StudyFile, read_study
from experiments.studyfile.source import LAYOUT
from experiments.studyfile.spec import Completion
from relylab.errors import UserError


def renamed(file: StudyFile, slug: str, *, keep_completion: bool) -> str:
    """The file's text with another slug, and its `completion` settings emptied unless kept."""
    # No-break spaces pass for spaces in a study file. Swapping them moves nothing.
    plain = LAYOUT.sub(lambda spaces: spaces[0].replace("\xa0", " "), file.text)
    settings = _settings(YAML(typ="safe", pure=True).compose(plain))
    changes = [(settings["slug"], json.dumps(slug))] if "slug" in settings else []
    wanted = file.design.model_dump() | {"slug": slug}
    if not keep_completion:
        written = _settings(settings.get("completion")).values()
        changes += [(node, "null") for node in written if node.value]
        wanted["completion"] = Completion().model_dump()

    text = file.text
    for node, value in sorted(set(changes), key=lambda change: -change[0].start_mark.index):
        start = node.start_mark.index
        end = start + len(text[start : node.end_mark.index].rstrip())
        text = text[:start] + value + text[end:]

    with suppress(UserError):
        if read_study(text, file.name).design.model_dump() == wanted:
            return text
    raise UserError(
        "The file shares its `slug` or `completion` with another setting, through &name and *name. "
        "Write those values out in full, and try again."
    )


def _settings(node: Node | None) -> dict[str, Node]:
    return {key.value: value for key, value in node.value} if isinstance(node, MappingNode) else {}
