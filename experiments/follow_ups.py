"""Which of a follow-up's conditions carry on from one of the earlier session's."""

from experiments.studyfile.design import Cell, Design


def successors(earlier: Design, condition: str, later: Design) -> list[Cell]:
    """The one of the same name, or else those that agree on every factor that both have.

    So a follow-up may add a factor or drop one. It is empty if nothing matches.
    """
    cells: list[Cell] = list(later.conditions)
    if same := [cell for cell in cells if cell.name == condition]:
        return same
    if not (_has_groups(earlier) and _has_groups(later)):
        return cells
    before = earlier.condition(condition).levels

    def agrees(cell: Cell) -> bool:
        shared = cell.levels.keys() & before.keys()
        return bool(shared) and all(cell.levels[name] == before[name] for name in shared)

    return list(filter(agrees, cells))


def unmatched(earlier: Design, later: Design) -> list[str]:
    """The earlier session's conditions that have nowhere to go."""
    return [cell.name for cell in earlier.conditions if not successors(earlier, cell.name, later)]


def _has_groups(design: Design) -> bool:
    return len(design.conditions) > 1 or bool(design.factors)
