"""What the parts of an item's form share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from unfold import widgets

from relylab.errors import UserError


class TextField(forms.CharField):
    """Any cell may hold line breaks, which a one-line input would drop."""

    def __init__(self, label: str, *, required: bool = False, help_text: str = "") -> None:
        widget = widgets.UnfoldAdminTextareaWidget({"rows": 2, "dir": "auto"})
        super().__init__(label=label, widget=widget, required=required, help_text=help_text)

    def to_python(self, value: Any) -> str:
        return tidy(super().to_python(value))


def tidy(text: object) -> str:
    """Browsers send every line break as CRLF."""
    return str(text or "").replace("\r\n", "\n").strip()


@contextmanager
def problems_beside(form: forms.Form, name: str | None) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        form.add_error(name, error.message[0].upper() + error.message[1:])
