"""The part of an item's form that replaces, describes or removes its audio or video."""

from typing import Any

from django import forms
from unfold import widgets

from relylab.tables.limits import MEGABYTE
from stimuli.clips import clip_columns
from stimuli.clips.formats import CLIP_TYPES, MOST_CLIP_BYTES, Examined, examine
from stimuli.item_fields import TextField, problems_beside
from stimuli.items import Item, ItemClip
from stimuli.media import store_file

ACCEPTED = [*CLIP_TYPES, ".opus", ".m4v", ".mov"]


class ClipFields(forms.Form):
    item: Item

    new_clip = forms.FileField(
        label="Upload audio or video",
        required=False,
        widget=widgets.UnfoldAdminFileFieldWidget({"accept": ",".join(ACCEPTED)}),
        help_text=f"Up to {MOST_CLIP_BYTES // MEGABYTE} MB. MP3 and MP4 play most widely.",
    )
    remove_clip = forms.BooleanField(
        label="Remove the clip", required=False, widget=widgets.UnfoldBooleanWidget
    )
    transcript = TextField("Transcript", help_text="For people who can't hear or see the clip.")

    def clean_new_clip(self) -> Examined | None:
        if file := self.cleaned_data["new_clip"]:
            with problems_beside(self, "new_clip"):
                return examine(file, file.name)
        return None

    def cautions(self) -> list[str]:
        new: Examined | None = self.cleaned_data["new_clip"]
        return [text[0].upper() + text[1:] for text in new.cautions] if new else []

    def clip_values(self) -> dict[str, str]:
        clip = self.item.clip
        return {"clip": clip.file, "transcript": clip.transcript} if clip else {}

    def file_name_columns(self) -> list[str]:
        """Without a clip, a column of such a name is like any other."""
        named = clip_columns(self.item.extra) if self.item.clip else []
        return [column for column in named if self.item.extra[column]]

    def edited_clip(self) -> ItemClip | None:
        data = self.cleaned_data
        kept = None if data.get("remove_clip") else self.item.clip
        clip = data["new_clip"].clip if data.get("new_clip") else kept
        return clip and clip.model_copy(update={"transcript": data.get("transcript", "")})

    def edited_file_names(self) -> dict[str, str]:
        if new := self.cleaned_data.get("new_clip"):
            kind, extra = new.clip.kind, self.item.extra
            free = [c for c, its in clip_columns(extra).items() if its == kind and not extra[c]]
            column = next(iter([*free, *self.file_name_columns()]), f"{kind}_file")
            return dict.fromkeys(self.file_name_columns(), "") | {column: self._upload.name}
        return {} if self.edited_clip() else dict.fromkeys(self.file_name_columns(), "")

    def store_clip(self) -> None:
        if new := self.cleaned_data["new_clip"]:
            store_file(new.clip.file, self._upload, shown_as=self._upload.name)

    @property
    def _upload(self) -> Any:
        return self.files["new_clip"]
