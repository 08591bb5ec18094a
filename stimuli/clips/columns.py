"""Find the clips that a bank's `audio` and `video` columns name.

They are no roles, since a column of either name may as well hold yes and no, or web addresses. It
stays among the other columns in any case, where it gives the file's name for exports.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from relylab.errors import UserError
from relylab.tables import Table, plain_name
from stimuli.clips.formats import Examined, NotAClip, examine
from stimuli.images import ImageFolder
from stimuli.items import ClipKind
from stimuli.rows import Row

KINDS: dict[str, ClipKind] = {
    "audio": "audio",
    "audiofile": "audio",
    "video": "video",
    "videofile": "video",
}
TRANSCRIPTS = {"transcript"} | {
    kind + word for kind in ("audio", "video") for word in ("transcript", "description", "alt")
}
BLANK = ("", "NA")


def clip_columns(names: Iterable[str]) -> dict[str, ClipKind]:
    """Those of the columns that are called as a clip's is."""
    return {name: KINDS[plain_name(name)] for name in names if plain_name(name) in KINDS}


def read_clips(rows: Sequence[Row], table: Table, folder: ImageFolder) -> None:
    """Sets each row's clip, and adds to the rows' problems and the table's notes."""
    names = list(rows[0].extra) if rows else []
    told_in = [name for name in names if plain_name(name) in TRANSCRIPTS]
    cautions: defaultdict[str, list[int]] = defaultdict(list)
    for column, kind in clip_columns(names).items():
        cells = [(row, row.extra[column]) for row in rows if row.extra[column] not in BLANK]
        files = _files(dict.fromkeys(cell for _, cell in cells), kind, folder)
        if cells and not files:
            table.notes.append(
                f"{table.name}: '{column}' names no audio or video file that came with the table, "
                "so it is kept as text and nothing will play. To play files, zip them with it."
            )
        for row, cell in cells if files else []:
            if isinstance(file := files[cell], UserError):
                row.problems.append(file.message)
            elif row.clip:
                row.problems.append("it names two clips, and an item plays one. Empty one cell.")
            else:
                texts = [row.extra[name] for name in told_in]
                transcript = "\n\n".join(text for text in texts if text not in BLANK)
                row.clip = file.clip.model_copy(update={"transcript": transcript})
                untold = "the clip has no transcript, for people who can't hear or see it."
                for caution in [*file.cautions, *([] if transcript else [untold])]:
                    cautions[caution].append(row.number)
    for caution, numbers in cautions.items():
        table.notes.append(f"{table.name}, {table.places(sorted(numbers))}: {caution}")
    # A transcript goes with its clip, and so stays out of every trial's row.
    for row in rows if any(row.clip for row in rows) else []:
        row.extra = {name: text for name, text in row.extra.items() if name not in told_in}


def _files(
    cells: Iterable[str], kind: ClipKind, folder: ImageFolder
) -> dict[str, Examined | UserError]:
    """What each cell names, or nothing at all unless one names audio or video that is there."""
    files: dict[str, Examined | UserError] = {}
    holds_clips = False
    for cell in cells:
        path = None
        try:
            path = folder.locate(cell, kind)
            with folder.reading(cell, kind), path.open("rb") as file:
                files[cell] = examined = examine(file, cell, kind)
        except UserError as error:
            files[cell] = error
            holds_clips |= path is not None and not isinstance(error, NotAClip)
        else:
            folder.keep(examined.clip.file, path)
            holds_clips = True
    return files if holds_clips else {}
