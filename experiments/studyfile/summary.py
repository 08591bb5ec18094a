"""Which parts of a study an edit touched. It names settings, and never gives their values."""

from collections.abc import Iterator
from typing import Any

from experiments.studyfile.source import parse_yaml

MOST_NAMED = 6


def edit_in_brief(old_text: str, new_text: str) -> str:
    old, new = (dict(_parts(parse_yaml(text, ""))) for text in (old_text, new_text))
    edits = [f"removed {name}" for name in old if name not in new]
    for name, settings in new.items():
        if name not in old:
            edits.append(f"added {name}")
        elif keys := [k for k in old[name] | settings if old[name].get(k) != settings.get(k)]:
            edits.append(f"{', '.join(keys)} in {name}")
    if [name for name in old if name in new] != [name for name in new if name in old]:
        edits.append("the order of steps")
    return "; ".join([*edits[:MOST_NAMED], *(["and more"] if edits[MOST_NAMED:] else [])])


def _parts(study: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    yield "its settings", {k: v for k, v in study.items() if k not in ("advisers", "timeline")}
    for key, adviser in sorted((study.get("advisers") or {}).items()):
        yield f"the adviser '{key}'", adviser
    kinds: list[str] = []
    for entry in study["timeline"]:
        for step in [entry, *entry.get("steps", [])] if "for_each" in entry else [entry]:
            kinds.append(kind := step.get("name") or step.get("type", "loop"))
            name = kind if kinds.count(kind) == 1 else f"{kind}-{kinds.count(kind)}"
            yield f"the step '{name}'", {k: v for k, v in step.items() if k != "steps"}
