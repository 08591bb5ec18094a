"""The choices by which someone corrects how an uploaded file is read."""

import re
from collections.abc import Mapping
from hashlib import sha256
from itertools import pairwise
from typing import Any

from django import forms
from unfold import widgets

from relylab.tables import Table, plain_name
from stimuli.advisers import advisers_in
from stimuli.answers import AnswerStyle
from stimuli.bar_columns import BARS, holds_numbers, proposed_bar_columns
from stimuli.columns import OPTION_KEYS, evident_columns, is_for_a_panel, poses_questions
from stimuli.explanations import column_named
from stimuli.forms import ScaleField
from stimuli.unanswered import NO_ANSWERS, class_columns

MOST_COLUMNS_SHOWN = 200
SAMPLES = 3
ASK_ONCE = "If each row is a case, such as a loan, write one “Question for every item” instead."
ROLE_LABELS = {
    "question": "Question",
    "answer": "Right answer",
    "ai_answer": "AI's answer",
    "ai_confidence": "AI's confidence",
    "explanation": "AI's explanation",
    "explanation_bars": "AI's explanation: bars",
    "explanation_highlights": "AI's explanation: highlights",
    "explanation_overlay": "AI's explanation: overlay",
    "explanation_examples": "AI's explanation: examples",
    "explanation_sources": "AI's explanation: sources",
    "id": "Item's id",
    "topic": "Topic",
    "image": "Image's file name",
    "image_alt": "Image's description",
    "options": "All options in one cell",
}
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Windows, Western European",
    "mac_roman": "Mac, Western European",
    "cp1250": "Windows, Central European",
    "cp1251": "Windows, Cyrillic",
    "cp1253": "Windows, Greek",
    "cp1254": "Windows, Turkish",
    "cp1255": "Windows, Hebrew",
    "cp1256": "Windows, Arabic",
    "cp1257": "Windows, Baltic",
    "cp874": "Windows, Thai",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "cp949": "Korean",
}
SEPARATORS = {",": "Commas", ";": "Semicolons", "\t": "Tabs", "|": "Bars", ":": "Colons"}
ANSWER_STYLES = {
    "letters": "Letters",
    "text": "Text",
    "from-0": "Numbers from 0",
    "from-1": "Numbers from 1",
}
# The reader's messages name the command's options, which are controls here.
CONTROLS = {
    r'--map ("[^"]*"|\w+=\w*)( --map \w+=\w*)*': "the drop-downs under “Columns”",
    r'--option "([^"]*?)=([^"]*)"': r"“\1 = \2” under “Options for every item”",
    r'--bars "[^"]*"': "the button under “Columns”",
    r"use --option for each": "list them under “Options for every item”",
    r"--confidence-scale (\d+-\d+)": r"\1 under “Confidence scale”",
    r"use --no-answers": "tick the “No right answers” setting",
    r", or [^,]* with --images": "",
    **{
        f"--answers-as {style}": f"the “Answers” setting “{label}”"
        for style, label in ANSWER_STYLES.items()
    },
    **{
        f"--{option}": f"the “{option.replace('-', ' ').capitalize()}” setting"
        for option in ["encoding", "separator", "sheet", "header-row"]
    },
}


def in_page_words(message: str) -> str:
    """
    >>> in_page_words("For 'Practice', use --sheet.")
    "For 'Practice', use the “Sheet” setting."
    """
    for option, control in CONTROLS.items():
        message = re.sub(option, control, message)
    return message


def _choice(label: str, choices: Mapping[str, str], **more: Any) -> forms.TypedChoiceField:
    return forms.TypedChoiceField(
        label=label,
        choices=[("", "Automatic"), *choices.items()],
        required=False,
        empty_value=None,
        widget=widgets.UnfoldAdminSelectWidget,
        **more,
    )


class SettingsForm(forms.Form):
    encoding = _choice("Encoding", ENCODINGS, help_text="Change it if accents look wrong.")
    separator = _choice("Separator", SEPARATORS, help_text="What stands between the cells.")
    sheet = forms.CharField(
        required=False,
        empty_value=None,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="The name of the workbook's sheet to read.",
    )
    header_row = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=1_000_000,
        widget=widgets.UnfoldAdminIntegerFieldWidget,
        help_text="The number of the row with the column names.",
    )
    answers_as = _choice(
        "Answers", ANSWER_STYLES, coerce=AnswerStyle, help_text="How an answer names its option."
    )
    confidence_scale = ScaleField(
        required=False,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="Such as 1-7, if confidences are ratings.",
    )
    no_answers = forms.BooleanField(
        label="No right answers",
        required=False,
        widget=widgets.UnfoldBooleanWidget,
        help_text="For items that an expert panel will label.",
    )


def _kept_as(columns: list[str]) -> dict[str, str]:
    """Words for the extra columns whose names have a meaning already."""
    headings = {column: column_named(column) for column in columns}
    words = {c: f"Explanation “{h.name}”" for c, h in headings.items() if h and not h.adviser}
    for name, own in advisers_in(columns).items():
        words |= dict.fromkeys(own.values(), f"Adviser “{name}”")
    for column, name in class_columns(columns).items():
        words[column] = f"Classifier's probability of “{name}”"
    return words


class ColumnsForm(forms.Form):
    """A drop-down for each column. One that wasn't sent has the role that its name suggests."""

    def __init__(self, table: Table, sent: Mapping[str, Any]) -> None:
        evident = {column: role for role, column in evident_columns(table).items()}
        self.weights = proposed_bar_columns(table, evident)[1]
        shown = dict.fromkeys([*table.columns[:MOST_COLUMNS_SHOWN], *evident, *self.weights])
        # Named by the column, not its place, so a choice never lands on another sheet's column.
        self.columns = {f"role-{sha256(c.encode()).hexdigest()[:12]}": c for c in shown}
        self.table, self.has_question = table, bool(sent.get("question", "").strip())
        self.no_answers = bool(sent.get("no_answers"))
        roles = {name: sent.get(name, evident.get(c, "")) for name, c in self.columns.items()}
        if "make_bars" in sent:
            roles |= {name: BARS for name, c in self.columns.items() if c in self.weights}
        super().__init__(roles)
        options = {key: f"Option {key}" for key in OPTION_KEYS[: len(shown)]}
        self.labels = ROLE_LABELS | options
        kept_as = _kept_as([column for column in shown if column not in evident])
        for name, column in self.columns.items():
            self.fields[name] = forms.ChoiceField(
                label=column,
                choices=[
                    ("", kept_as.get(column, "Keep as an extra column")),
                    *self.labels.items(),
                ],
                required=False,
                widget=widgets.UnfoldAdminSelectWidget,
            )
        self.roles: dict[str, str] = {}
        self.bar_columns: list[str] = []
        """Columns of numbers, which share the role of bars and so are not among `roles`."""

    def proposed_bars(self) -> list[str]:
        """Those that the page offers to make bars of, unless the file has its bars already."""
        has_bars = BARS in self.roles or plain_name(BARS) in map(plain_name, self.table.columns)
        return [] if has_bars or set(self.weights) <= set(self.bar_columns) else self.weights

    def with_samples(self) -> list[tuple[forms.BoundField, list[str]]]:
        top = self.table.frame.head(100)
        return [
            (self[name], [cell for cell in top[column] if cell][:SAMPLES])
            for name, column in self.columns.items()
        ]

    def clean(self) -> None:
        fields: dict[str, str] = {}
        bars = [self.columns[name] for name, role in self.cleaned_data.items() if role == BARS]
        if any(holds_numbers(self.table, column) for column in bars):
            self.bar_columns = bars
        for name, role in list(self.cleaned_data.items()):
            if role == BARS and self.bar_columns:
                continue
            if role and (first := fields.setdefault(role, name)) != name:
                self.add_error(name, f"“{self.columns[first]}” has this role too. Change one.")
        self.roles = {role: self.columns[name] for role, name in fields.items()}

        for before, key in pairwise(OPTION_KEYS):
            if key in fields and before not in fields:
                self.add_error(fields[key], f"No column is option {before}, which comes first.")
        if "options" in fields and "A" in fields:
            self.add_error(fields["options"], "The options have columns of their own too.")
        unasked = not (self.has_question or poses_questions(self.table, fields))
        unanswered = not (
            "answer" in fields or self.no_answers or is_for_a_panel(self.table, self.roles)
        )
        missing = ["the question"] * unasked + ["the right answer"] * unanswered
        if missing:
            wanted = " and the one that holds ".join(missing)
            self.add_error(None, f"Choose the column that holds {wanted}, below.")
        if unasked:
            self.add_error(None, ASK_ONCE)
        elif unanswered:
            self.add_error(None, in_page_words(NO_ANSWERS))
