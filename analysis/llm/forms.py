"""The forms of a bank's Metacognition tab."""

from typing import Any

from django import forms
from unfold import widgets

from analysis.llm.evaluating import usual_name
from analysis.llm.models import Evaluation
from analysis.llm.people import studies_using
from analysis.llm.plan import MOST_PENALTY, Plan
from core.access import Actor
from core.models import Job
from participants.models import Source
from relylab.metacognition.evidence import METHOD_NAMES, METHODS, PROBES
from stimuli.llm.answering import MOST_REPLY_TOKENS, MOST_SAMPLES
from stimuli.llm.forms import ModelChoiceForm
from stimuli.llm.questions import case_columns, showable_columns
from stimuli.models import Bank

HOW = {
    "option-probabilities": "the probability of its answer's letter",
    "p-true": "the probability that it calls its answer true",
    "stated-number": "how sure it says it is, on a scale",
    "stated-label": "from “very unlikely” to “very likely”",
    "agreement": "how often it gives the same answer again",
}
PROBE_NAMES = {
    "before": "Judging beforehand: does it know what it will get right?",
    "abstention": "Passing: does it skip the items that it would get wrong?",
    "self-correction": "Self-correction: does a second look help or harm?",
}
VERDICTS = {
    "better": ": better when recalibrated",
    "no-clear-change": ": no clear change when recalibrated",
    "worse": ": worse when recalibrated",
}
ENOUGH_TO_TELL = 200
"""Items from which to tell what a bank's columns are for."""
SCALES = {"100": "0 to 100", "20": "0 to 20", "10": "0 to 10"}


def _whole(label: str, least: int, most: int, **more: Any) -> forms.IntegerField:
    widget = widgets.UnfoldAdminIntegerFieldWidget
    return forms.IntegerField(label=label, min_value=least, max_value=most, widget=widget, **more)


def _tick(label: str, **more: Any) -> forms.BooleanField:
    widget = widgets.UnfoldBooleanWidget
    return forms.BooleanField(label=label, required=False, widget=widget, **more)


def _offer(form: forms.Form, name: str, choices: dict[str, str]) -> None:
    field = form.fields[name]
    assert isinstance(field, forms.ChoiceField)
    field.choices = choices


class EvaluationForm(ModelChoiceForm):
    limit = _whole(
        "How many items",
        1,
        10**9,
        required=False,
        help_text="Drawn at random. Leave it empty to ask them all.",
    )
    methods = forms.MultipleChoiceField(
        label="Ways to get its confidence",
        choices=[(method, f"{METHOD_NAMES[method]}: {HOW[method]}") for method in METHODS],
        initial=METHODS,
        widget=forms.CheckboxSelectMultiple,
        help_text="The first two need a provider that gives log-probabilities.",
        error_messages={"required": "Choose at least one."},
    )
    probes = forms.MultipleChoiceField(
        label="Further tests",
        choices=PROBE_NAMES,
        initial=PROBES,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    columns = forms.MultipleChoiceField(
        label="Columns to show under each question",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Tick those that participants see, and none that gives the answer away.",
    )
    top = forms.TypedChoiceField(
        label="Scale of a stated number",
        choices=SCALES,
        coerce=int,
        widget=widgets.UnfoldAdminSelectWidget,
    )
    samples = _whole("Samples for agreement", 2, MOST_SAMPLES, initial=Plan().samples)
    penalty = forms.FloatField(
        label="Cost of a wrong answer",
        min_value=0,
        max_value=MOST_PENALTY,
        initial=1,
        widget=widgets.UnfoldAdminDecimalFieldWidget,
        help_text="When it may pass. A right answer pays 1.",
    )
    reply_tokens = _whole(
        "Tokens for each reply",
        1,
        MOST_REPLY_TOKENS,
        required=False,
        help_text="Only for a model that reasons first, which may need 2,000.",
    )
    shuffle = _tick("Shuffle each item's options")

    FIRST = ("provider", "limit", "budget")
    MORE = ("top", "samples", "penalty", "reply_tokens", "shuffle", "afresh")

    def __init__(self, bank: Bank, data: Any = None, like: Job | None = None) -> None:
        items = [stored.to_item() for stored in bank.items.all()[:ENOUGH_TO_TELL]]
        initial: dict[str, Any] = {"columns": case_columns(items)}
        if like:  # asking afresh once more would pay for its replies twice
            plan = like.arguments["plan"]
            initial = like.arguments | plan | {"top": plan["scale"][1], "afresh": False}
        super().__init__(data, initial=initial)
        _offer(self, "columns", {column: column for column in showable_columns(items)})

    def first(self) -> list[forms.BoundField]:
        return [self[name] for name in self.FIRST]

    def more(self) -> list[forms.BoundField]:
        return [self[name] for name in self.MORE]

    def more_is_open(self) -> bool:
        return any(name in self.errors or name in self.initial for name in self.MORE)

    def plan(self) -> Plan:
        return Plan.model_validate(self.cleaned_data | {"scale": (0, self.cleaned_data["top"])})


class ComparisonForm(forms.Form):
    people = forms.ChoiceField(label="Set it beside", widget=widgets.UnfoldAdminSelectWidget)

    def __init__(self, evaluation: Evaluation, by: Actor, data: Any = None) -> None:
        super().__init__(data)
        live, simulated = (
            studies_using(evaluation.bank.name, source, by=by)
            for source in (Source.LIVE, Source.SIMULATED)
        )
        everyone = (f"The participants of all {len(live)} studies", live, Source.LIVE)
        groups = [everyone] if len(live) > 1 else []
        groups += [(f"The participants of {study}", [study], Source.LIVE) for study in live]
        groups += [("Nobody", [], Source.LIVE)]
        groups += [(f"The simulated runs of {s}", [s], Source.SIMULATED) for s in simulated]
        self.groups = {
            " ".join([source, *map(str, studies)]): (label, [each.pk for each in studies], source)
            for label, studies, source in groups
        }
        _offer(self, "people", {key: label for key, (label, _, _) in self.groups.items()})

    def chosen(self) -> tuple[list[int], str]:
        """The studies' keys, and the source."""
        _, studies, source = self.groups[self.cleaned_data["people"]]
        return studies, source


class AdviserForm(forms.Form):
    method = forms.ChoiceField(label="Confidence by", widget=widgets.UnfoldAdminSelectWidget)
    name = forms.CharField(
        label="The adviser's name", max_length=100, widget=widgets.UnfoldAdminTextInputWidget
    )

    def __init__(self, evaluation: Evaluation, data: Any = None) -> None:
        super().__init__(data, initial={"name": usual_name(evaluation.model)})
        methods = [method for method in METHODS if method in evaluation.recalibrated]
        methods.sort(key=lambda method: evaluation.verdict_on(method) == "worse")
        verdicts = {m: VERDICTS.get(evaluation.verdict_on(m), "") for m in methods}
        _offer(self, "method", {m: METHOD_NAMES[m] + verdicts[m] for m in methods})
