"""What changed on the way, and the software."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version

from analysis.documents.methods.document import Blank, Block, Paragraph, Sentence
from analysis.documents.methods.record import Difference, Record
from analysis.documents.methods.sections.panel import whose_rules
from analysis.documents.methods.words import quoted
from experiments.languages import shipped_as


def changes(record: Record) -> Iterator[Block]:
    if share := record.share_of_sessions:
        described = (
            f"This section describes {share}. The counts of {record.role}s cover all versions."
        )
        yield Paragraph.of([described, *whose_rules(record), *_listed(record.other_versions)])
    if record.amendments:
        why = Blank("why the study was changed"), "."
        opening = (
            f"Data collection began on version {record.first_version}, which was then changed."
        )
        yield Paragraph.of([opening, *_listed(record.amendments), why])
    elif record.amendments is not None:
        yield Paragraph.of(["The study was not changed after data collection began."])


def _listed(differences: Sequence[Difference]) -> Iterator[Sentence]:
    for heading, found in differences:
        yield f"{heading}:"
        yield from found


def software(record: Record) -> Iterator[Block]:
    ran = f"The study ran in {record.role}s' web browsers" if record.is_live else "The sessions ran"
    which = "the draft" if record.number is None else f"version {record.label}"
    yield Paragraph.of(
        [
            f"{ran} on relylab.",
            *_language(record),
            f"The SHA-256 hash of the settings and items of {which} of "
            f"{quoted(record.design.slug)} is {record.digest}.",
            f"This section was drafted from them by relylab {version('relylab')}.",
        ]
    )


def _language(record: Record) -> Iterator[str]:
    language = record.design.language
    if (shipped := shipped_as(language)) != "en":
        how = ", in a translation by a language model" if shipped else ""
        own = ", apart from any that we worded ourselves" if how and record.design.strings else ""
        yield f"Its buttons and messages were set to the language {quoted(language)}{how}{own}."
