"""The estimates as a study's `timing` setting, and as options of the simulation."""

import json
import shlex
from collections.abc import Iterable, Mapping
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
import pandas as pd

from relylab.fits.engagement.findings import Findings
from relylab.models.engagement import LEVELS, between
from relylab.models.engagement.model import Array
from relylab.report.exhibit import Exhibit

TITLE = "Settings for a study"
TO_SIMULATE = "To see whether planning would beat a simple rule with such people:"
TO_PASTE = (
    "To plan with these estimates, paste this into an advice block. If its timing is by condition, "
    "as in the preset advice-timing, put what follows “timing:” under the level that has the pomdp "
    "policy, in place of that level's settings and indented as they are:"
)
PLACES = 3


def timing(found: Findings) -> dict[str, Any] | None:
    """What the pilot can't say is left to the policy's defaults. It needs an unaided accuracy."""
    if not found.unaided:
        return None
    kinds, settings = found.pilot.kinds, dict[str, Any](policy="pomdp")
    listed = found.unaided if found.pilot.has_kinds else {}
    # Left out when empty, its default would override `other_accuracy` on the usual kinds.
    settings["unaided_accuracy"] = _by_kind(listed, listed.values())
    if len(listed) < len(kinds):
        settings["other_accuracy"] = round(found.mean_unaided, PLACES)
    if found.advice is not None:
        settings["advice_accuracy"] = round(found.advice, PLACES)
    if found.movement:
        settings["lowest_engagement"], settings["highest_engagement"] = even(found.movement.start)
    if (dismissed := found.counted.dismissal["value"].item()) > 0:
        settings["dismissal_rate"] = round(dismissed, PLACES)
    if len(kinds) > 1:
        rows = zip(kinds, found.counted.transitions, strict=True)
        settings["next_kind"] = {kind: _by_kind(kinds, row) for kind, row in rows}
    return settings


def _by_kind(kinds: Iterable[str], values: Iterable[float]) -> dict[str, float]:
    return {kind: round(float(value), PLACES) for kind, value in zip(kinds, values, strict=True)}


def even(shares: Array) -> tuple[float, float]:
    """The ends of the even spread of levels that is most like these shares.

    >>> even(np.array([0, 0, 0, 0, 0, 0.3, 0.1, 0.2, 0.1, 0.3, 0]))
    (0.5, 0.9)
    """
    return min(
        combinations_with_replacement(LEVELS.tolist(), 2),
        key=lambda ends: np.square(np.cumsum(shares - between(*ends))).sum(),
    )


def block(timing: Mapping[str, Any]) -> str:
    """YAML, in which JSON is a way to write any value."""
    lines = ["timing:"]
    for name, value in timing.items():
        if name == "next_kind":
            lines += [f"  {name}:", *(f"    {_json(k)}: {_json(row)}" for k, row in value.items())]
        else:
            lines.append(f"  {name}: {value if name == 'policy' else _json(value)}")
    return "\n".join(lines)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def command(found: Findings) -> str:
    pilot = found.pilot
    options = {"unaided": _listed(found.unaided.get(k, found.mean_unaided) for k in pilot.kinds)}
    if len(pilot.kinds) > 1:
        options["kinds"] = ",".join(kind.replace(",", ";") for kind in pilot.kinds)
        options["chain"] = "/".join(map(_listed, found.counted.transitions))
    if found.advice is not None:
        options["advice"] = _listed([found.advice])
    if found.movement:
        options["start"] = _listed(even(found.movement.start))
    options["trials"] = f"{pilot.rows.groupby('person').size().median():.0f}"
    words = (f"--{name}={shlex.quote(value)}" for name, value in options.items())
    return " ".join(["relylab simulate advice-timing", *words])


def _listed(numbers: Iterable[float]) -> str:
    return ",".join(f"{round(float(each), PLACES):g}" for each in numbers)


def exhibit(timing: Mapping[str, Any], command: str) -> Exhibit:
    """A page's table keeps no indents, so the setting is given on one line."""
    rows = [(TO_SIMULATE, command), (TO_PASTE, f"timing: {_json(timing)}")]
    table = pd.DataFrame(rows, columns=["Purpose", "Text"])
    return Exhibit(
        "engagement-settings",
        TITLE,
        "The kinds must be spelled as in the study's bank, and kind_column names their column. "
        "The starting engagement is the even spread that is most like the estimated one.",
        table,
        table=table,
        prose=True,
    )
