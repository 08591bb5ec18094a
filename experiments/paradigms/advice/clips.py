"""An item's audio or video, and the record of how it was played."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, Literal

from pydantic import Field

from experiments.declare import BadSetting, Column, Model, is_empty
from experiments.paradigms.base import Client, InvalidAction, Json, parse_action
from stimuli.items import ClipKind, Item

LONGEST_SECONDS = 24 * 60 * 60


class ClipSettings(Model):
    form_section: ClassVar = "Audio and video"

    play_to_end: bool = Field(False, exclude_if=is_empty, title="Must be played to the end")
    """Whether an item's audio or video must have been played to its end before any response.
    A deadline or a wait then starts at that end."""
    most_plays: int | None = Field(None, ge=1, le=100, exclude_if=is_empty)
    """How often it may be played in one trial. A reload gives no more. Empty for no limit."""
    offer_transcript: bool = Field(True, exclude_if=bool, title="Offer the transcript")
    """Whether people can open the bank's transcript. Turn it off if that gives the answer away."""


class Clip(Model):
    """What a participant's player needs."""

    address: str
    kind: ClipKind
    size: int
    """In bytes. Half a file would play too, so the browser counts them."""
    seconds: float | None = None
    play_to_end: bool = False
    most_plays: int | None = None
    transcript: str = ""


class Playback(Model):
    """What has been done with this trial's clip."""

    ready: bool = False
    """The browser has said that it can play. It says so only where a clock waits for that."""
    plays: int = 0
    position: float | None = None
    """Where the play that is under way was last reported to be. A reload goes on from there."""
    seconds: float = 0
    finished: bool = False
    transcript_opened: bool = False

    def seconds_by(self, at: float) -> float:
        return round(self.seconds + (0 if self.position is None else max(0, at - self.position)), 3)


class Note(Model):
    clip: Literal["ready", "play", "pause", "resume", "end", "transcript"]
    at: float = Field(0, ge=0, le=LONGEST_SECONDS)
    """Seconds into the clip. For `play`, how far any play that it cuts short had got."""


def clip_of(settings: ClipSettings, item: Item) -> Clip | None:
    if not (clip := item.clip):
        return None
    return Clip(
        address=f"/media/{clip.file}",
        kind=clip.kind,
        size=clip.size,
        seconds=clip.seconds,
        play_to_end=settings.play_to_end,
        most_plays=settings.most_plays,
        transcript=clip.transcript if settings.offer_transcript else "",
    )


def check_clips(settings: ClipSettings, items: Sequence[Item]) -> None:
    for name in ("play_to_end", "most_plays"):
        if getattr(settings, name) and items and not any(item.clip for item in items):
            raise BadSetting(
                name,
                "no item has audio or video. Import the bank together with the files that its "
                "`audio` or `video` column names, or remove this setting.",
            )


def note_play(clip: Clip, playback: Playback, action: Json, client: Client) -> Playback | None:
    """None if the action isn't about the clip."""
    if "clip" not in action:
        return None
    return playback.model_copy(update=_changes(clip, playback, parse_action(Note, action)))


def _changes(clip: Clip, playback: Playback, note: Note) -> Json:
    if note.clip == "ready":
        return {"ready": True}
    if note.clip == "transcript":
        if not clip.transcript:
            raise InvalidAction("clip: no transcript is on offer.")
        return {"transcript_opened": True}
    heard = {"seconds": playback.seconds_by(note.at)}
    if note.clip == "play":
        if clip.most_plays and playback.plays >= clip.most_plays:
            raise InvalidAction("clip: no plays are left.")
        return heard | {"plays": playback.plays + 1, "position": 0}
    if playback.position is None:
        raise InvalidAction("clip: no play is under way.")
    if note.clip == "end":
        return heard | {"position": None, "finished": True}
    return heard | {"position": max(playback.position, note.at)}


def check_played(clip: Clip, playback: Playback) -> None:
    """Raise `InvalidAction` if it is too early to respond."""
    if clip.play_to_end and not playback.finished:
        raise InvalidAction("Please play the recording to its end first.")


def holds_clock(clip: Clip | None, playback: Playback | None) -> bool:
    """Whether a deadline or a wait has yet to start, since nobody could respond so far."""
    if clip is None:
        return False
    return not (playback and (playback.finished if clip.play_to_end else playback.ready))


def play_if_needed(screen: Json) -> Json | None:
    """A bot's next action with the clip, which it plays through once. None when that is done."""
    if not (playback := screen.get("playback")):
        return None
    clip = screen["item"]["clip"]
    if playback.get("holds_clock") and not clip["play_to_end"]:
        return {"clip": "ready"}
    if playback["position"] is not None:
        return {"clip": "end", "at": clip["seconds"] or 1}
    return None if playback["plays"] else {"clip": "play"}


def clip_cells(playback: Playback, last: Client | None = None) -> Json:
    """An answer may come in mid-play, so its `client` says how far that had got."""
    at = getattr(last, "clip_at", 0)
    is_sound = isinstance(at, int | float) and 0 <= at <= LONGEST_SECONDS
    return {
        "clip_plays": playback.plays,
        "clip_finished": playback.finished,
        "clip_seconds": playback.seconds_by(at if is_sound else 0),
        "transcript_opened": playback.transcript_opened,
    }


def clip_columns(items: Sequence[Item]) -> Iterator[Column]:
    if any(item.clip for item in items):
        yield from COLUMNS


COLUMNS = [
    Column("clip_plays", int, "How often the audio or video was started.", outcome=True),
    Column("clip_finished", bool, "Whether it was played to its end.", outcome=True),
    Column("clip_seconds", float, "Seconds of it that were played, over all plays.", outcome=True),
    Column("transcript_opened", bool, "Whether its transcript was opened."),
]
