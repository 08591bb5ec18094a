"""Put a record's sections together."""

from collections.abc import Callable, Iterable

from analysis.documents.methods.document import Block, Document, Paragraph, Section
from analysis.documents.methods.record import Record
from analysis.documents.methods.sections import (
    analysis,
    closing,
    design,
    materials,
    panel,
    participants,
    procedure,
)

SECTIONS: dict[str, Callable[[Record], Iterable[Block]]] = {
    "{people}": participants.blocks,
    "Design": design.blocks,
    "Materials": materials.blocks,
    "Procedure": procedure.blocks,
    "Measures and analysis": analysis.blocks,
    "Versions and changes": closing.changes,
    "Software": closing.software,
}
OF_ONE_VERSION = ("Design", "Materials", "Procedure")
NOTICES = {
    "simulated": "Simulated: no person took part, and no count here describes real participants.",
    "preview": "Previews: these counts are of researchers' own trial sessions.",
}


def write(record: Record) -> Document:
    mark = "" if record.is_live else f" ({record.source})"
    people = f"{record.role.capitalize()}s"
    sections = [
        Section(title.format(people=people) + mark, [*_scope(record, title), *kept])
        for title, blocks in SECTIONS.items()
        if (kept := [each for each in blocks(record) if each != Paragraph(())])
    ]
    return Document(f"Method{mark}", _notice(record), sections)


def _scope(record: Record, title: str) -> list[Block]:
    if title not in OF_ONE_VERSION or not (share := record.share_of_sessions):
        return []
    scope = f"These settings are those of {share} (see Versions and changes)."
    return [Paragraph.of([scope, *(panel.whose_rules(record) if title == "Procedure" else ())])]


def _notice(record: Record) -> str:
    notices = [NOTICES[record.source]] if record.source in NOTICES else []
    if not record.sample:
        notices.append(f"The study has no {record.source} runs yet, so this describes its plan.")
    if share := record.share_of_sessions:
        notices.append(
            f"The settings described are those of {share}, while the counts cover all versions. "
            "Reword whatever differed between them."
        )
        notices += panel.whose_rules(record)
    if record.number is None:
        notices.append("It is a draft, and can still change.")
    return " ".join(notices)
