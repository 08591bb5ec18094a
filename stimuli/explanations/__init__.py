"""An item's named explanations, which its bank holds as text in columns of their own."""

from stimuli.explanations.bars import Bars
from stimuli.explanations.highlights import Highlights, Mark
from stimuli.explanations.lists import Examples, Sources
from stimuli.explanations.names import (
    PLAIN,
    Kind,
    column_named,
    identity,
    kind_of,
    names_in,
    usual_spelling,
)
from stimuli.explanations.reading import (
    Explanation,
    Overlay,
    Prose,
    alt_of,
    explanation_of,
    overlays_of,
    with_explanations,
)

__all__ = [
    "PLAIN",
    "Bars",
    "Examples",
    "Explanation",
    "Highlights",
    "Kind",
    "Mark",
    "Overlay",
    "Prose",
    "Sources",
    "alt_of",
    "column_named",
    "explanation_of",
    "identity",
    "kind_of",
    "names_in",
    "overlays_of",
    "usual_spelling",
    "with_explanations",
]
