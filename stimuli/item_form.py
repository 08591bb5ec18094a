"""Edit one item, by the rules of an import."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd
from django import forms
from unfold import widgets

from core.access import Actor
from relylab.errors import UserError
from relylab.tables import parse_probabilities
from stimuli.answers import with_decimal_points
from stimuli.banks import update_item
from stimuli.clip_form import ClipFields
from stimuli.columns import OPTION_KEYS
from stimuli.explanations import overlays_of, with_explanations
from stimuli.images import CONTENT_TYPES, MOST_IMAGE_BYTES, verified_name
from stimuli.item_fields import TextField, problems_beside, tidy
from stimuli.items import Item
from stimuli.media import find_media, store_media
from stimuli.models import BankItem
from stimuli.options import read_options
from stimuli.reading import ANSWER_ROLES

SPARE_OPTIONS = 2
TEXTS = ["topic", "question", "explanation", "image_alt"]
IMAGE_FILE = "image_file"


class NewImage(NamedTuple):
    name: str
    data: bytes
    file_name: str


class ItemForm(ClipFields):
    seen = forms.JSONField(widget=forms.HiddenInput)
    """The values that the editor began from."""
    topic = TextField("Topic")
    question = TextField("Question")
    answer: forms.Field = TextField("Right answer", required=True)
    ai_answer: forms.Field = TextField("AI's answer")
    ai_confidence = forms.CharField(
        label="AI's confidence",
        required=False,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="Such as 85% or 0.85.",
    )
    explanation = TextField("AI's explanation")
    new_image = forms.FileField(
        label="Upload an image",
        required=False,
        widget=widgets.UnfoldAdminFileFieldWidget({"accept": ",".join(CONTENT_TYPES.values())}),
        help_text="PNG, JPEG, GIF, WebP or BMP.",
    )
    remove_image = forms.BooleanField(
        label="Remove the image", required=False, widget=widgets.UnfoldBooleanWidget
    )
    image_alt = TextField("Image's description", help_text="What a screen reader says for it.")

    def __init__(self, stored: BankItem, sent: Any = None, files: Any = None) -> None:
        self.stored, self.item = stored, stored.to_item()
        count = len(self.item.options)
        self.option_keys = OPTION_KEYS[: count + SPARE_OPTIONS] if count else []
        file_names = [IMAGE_FILE, *self.file_name_columns()]
        others = [column for column in self.item.extra if column not in file_names]
        self.extras = {f"extra-{at}": column for at, column in enumerate(others)}
        values = self._values()
        super().__init__(sent, files, initial=values | {"seen": values})

        self.fields |= {key: TextField(f"Option {key}") for key in self.option_keys}
        self.fields |= {name: TextField(column) for name, column in self.extras.items()}
        self.fields["answer"].required = bool(self.item.answer)
        for role in ANSWER_ROLES if self.option_keys else []:
            self.fields[role] = forms.ChoiceField(
                label=self.fields[role].label,
                required=self.fields[role].required,
                choices=[("", "None"), *[(key, f"Option {key}") for key in self.option_keys]],
                widget=widgets.UnfoldAdminSelectWidget,
            )
        self.overtaken = self.is_bound and self._catch_up(values)

    def option_fields(self) -> list[forms.BoundField]:
        return [self[key] for key in self.option_keys]

    def extra_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.extras]

    def _values(self) -> dict[str, str]:
        item, confidence = self.item, self.item.ai_confidence
        return {
            **{name: getattr(item, name) or "" for name in [*TEXTS, *ANSWER_ROLES, "image"]},
            **{key: item.options.get(key, "") for key in self.option_keys},
            **{name: item.extra[column] for name, column in self.extras.items()},
            **self.clip_values(),
            "ai_confidence": "" if confidence is None else f"{confidence * 100:.6g}%",
        }

    def _catch_up(self, values: Mapping[str, str]) -> bool:
        """If someone else has saved since, take their values wherever this editor changed none."""
        try:
            seen = self.fields["seen"].clean(self.data.get("seen"))
        except forms.ValidationError:
            seen = None
        if seen == values:
            return False
        seen = seen if isinstance(seen, dict) else {}
        mine = {n: text for n, text in self.data.items() if tidy(text) != tidy(seen.get(n))}
        self.data = {**values, **mine, "seen": self.fields["seen"].prepare_value(values)}
        return True

    def clean_ai_confidence(self) -> float | None:
        text = self.cleaned_data["ai_confidence"]
        if text == self.initial["ai_confidence"]:
            return self.item.ai_confidence  # with the digits that the field left out
        try:
            [value] = parse_probabilities(pd.Series([text], dtype="str"))
        except UserError:
            raise forms.ValidationError(
                "Give a percentage from 0% to 100%, with its sign, or a number from 0 to 1."
            ) from None
        return None if pd.isna(value) else float(value)

    def clean_new_image(self) -> NewImage | None:
        if file := self.cleaned_data["new_image"]:
            data = file.read(MOST_IMAGE_BYTES + 1)
            with problems_beside(self, "new_image"):
                return NewImage(verified_name(data, file.name), data, file.name)
        return None

    def clean(self) -> None:
        data = self.cleaned_data
        if self.overtaken:
            self.add_error(None, "Someone else saved this item while you were editing it.")
        if data.get("question") == "" and not (self._image() or self.edited_clip()):
            self.add_error("question", "Write the question, or give the item an image.")
        data["options"] = {}
        if self.option_keys:
            self._clean_options(data)
        elif typed := [r for r in ANSWER_ROLES if r in self.changed_data and r in data]:
            data.update(zip(typed, with_decimal_points([data[r] for r in typed]), strict=True))
        if not self.errors:
            self._clean_explanations()

    def _clean_explanations(self) -> None:
        """Any field can spoil one: highlights must fit the question, and overlays an image."""
        with problems_beside(self, None):
            edited = with_explanations(self._edited(), None)
            if not all(map(find_media, {*overlays_of(edited)} - {*overlays_of(self.item)})):
                raise UserError("that overlay isn't stored. Import the bank again with its file.")

    def _clean_options(self, data: dict[str, Any]) -> None:
        cells = {key: data.get(key, "") for key in self.option_keys}
        with problems_beside(self, next((key for key in cells if not cells[key]), "A")):
            options = data["options"] = read_options(cells)
            if not options:
                raise UserError("give two or more options.")
            for role in filter(data.get, ANSWER_ROLES):
                if data[role] not in options:
                    self.add_error(role, f"Option {data[role]} is empty. Choose another.")

    def _image(self) -> str | None:
        if new := self.cleaned_data.get("new_image"):
            return str(new.name)
        return None if self.cleaned_data.get("remove_image") else self.item.image

    def _edited(self) -> Item:
        data, before = self.cleaned_data, self.item
        extra = before.extra | {column: data[name] for name, column in self.extras.items()}
        if new := data["new_image"]:
            extra[IMAGE_FILE] = new.file_name
        elif data["remove_image"] and IMAGE_FILE in extra:
            extra[IMAGE_FILE] = ""
        return Item(
            id=before.id,
            ai_answer=data["ai_answer"] or None,
            image=self._image(),
            clip=self.edited_clip(),
            extra=extra | self.edited_file_names(),
            # An edited cell stands for itself.
            read_as={c: text for c, text in before.read_as.items() if extra[c] == before.extra[c]},
            **{name: data[name] for name in [*TEXTS, "options", "answer", "ai_confidence"]},
        )

    def save(self, *, by: Actor = None) -> bool:
        """Whether it was stored, which it isn't if another save has just come between."""
        if new := self.cleaned_data["new_image"]:
            store_media(new.name, new.data)
        self.store_clip()
        return update_item(self.stored, with_explanations(self._edited(), None), by=by)
