"""The question and the options that an upload's page can set for every item."""

from collections.abc import Mapping
from typing import Any

from django import forms
from unfold import widgets

from relylab.tables import Table
from stimuli.columns import poses_questions
from stimuli.common_options import proposed_options

LONGEST_TEXT = 10_000


class CommonForm(forms.Form):
    question = forms.CharField(
        label="Question for every item",
        required=False,
        max_length=LONGEST_TEXT,
        widget=widgets.UnfoldAdminTextareaWidget({"rows": 1, "dir": "auto"}),
        help_text="Such as “Will this loan be repaid?”, if no column holds the questions.",
    )
    options = forms.CharField(
        label="Options for every item",
        required=False,
        max_length=LONGEST_TEXT,
        widget=widgets.UnfoldAdminTextareaWidget({"rows": 3, "dir": "auto"}),
        help_text="One on each line, in the order that participants get them. If the file has a "
        "code, say what it means, as in “1 = Repaid”. Leave this empty for numbers to estimate.",
    )

    def clean_options(self) -> list[str]:
        return _lines(self.cleaned_data["options"])


class ProposingForm(CommonForm):
    """Proposes the file's different answers as the options."""

    proposed = forms.CharField(required=False, widget=forms.HiddenInput)
    """What the page last filled in by itself, and so may fill in again."""

    def __init__(self, table: Table, roles: Mapping[str, str], sent: Mapping[str, Any]) -> None:
        self.lacks_question = "question" not in roles
        self.lacks_options = roles.keys().isdisjoint(["A", "options"])
        column = roles.get("answer") if self.lacks_options else None
        self.proposal = proposed_options(table.frame[column]) if column else []
        options, before = sent.get("options", ""), _lines(sent.get("proposed", ""))
        # Questions without options may be open ones, so there the researcher has to ask.
        fills = not poses_questions(table, roles) or before == self.proposal
        filled = "\n".join(self.proposal) if fills else ""
        if "propose" in sent:
            options = "\n".join(self.proposal)
        elif _lines(options) == before:
            options = filled
        question = sent.get("question", "")
        super().__init__({"question": question, "options": options, "proposed": filled})

    @property
    def is_needed(self) -> bool:
        in_use = self.data["question"] or self.data["options"]
        return bool(in_use or self.lacks_question or self.lacks_options)

    @property
    def bare_codes(self) -> list[str]:
        """Proposed numbers that participants would read as they are."""
        lines = _lines(self.data["options"])
        return [code for code in self.proposal if code.lstrip("-").isdigit() and code in lines]


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]
