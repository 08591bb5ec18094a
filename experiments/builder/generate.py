"""From a pydantic model to its form. docs/adding-a-paradigm.md says how a model can steer it."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import partial
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from experiments.builder.carried import Carrier
from experiments.builder.groups import (
    Group,
    Kind,
    LineWithMore,
    OneOf,
    OneOrNone,
    Optional,
    Setting,
)
from experiments.builder.inputs import Choice, Line, Lines, Number, Prose, Several, Tick, YesOrNo
from experiments.builder.rows import Listing, Pairs
from experiments.builder.slots import Control, Factors, Slot, Verbatim
from experiments.builder.words import choice_labels, is_model, label_of, plain_words, title_of
from experiments.installed import Installed

MOST_UNFOLDED = 6
FOLDED = "More settings"


@dataclass(frozen=True)
class Context:
    factors: Factors = field(default_factory=Factors)
    names: Mapping[str, Mapping[str, Sequence[str]]] = field(default_factory=dict)
    """For each `Names(of)`, the names there are. Each has the values that it can take, if known."""
    library: Mapping[str, Any] = field(default_factory=dict)
    """The questionnaires, by name, that a list of questions can take as new rows."""
    groups: Mapping[type[BaseModel], Callable[[list[Setting]], Group]] = field(default_factory=dict)
    """What holds a model's settings, where they depend on each other."""


class Type:
    """An annotation, with `Annotated` and `| None` peeled off."""

    def __init__(self, annotation: Any, notes: Iterable[Any] = ()) -> None:
        self.notes, self.optional = list(notes), False
        while True:
            origin, parts = get_origin(annotation), get_args(annotation)
            if origin is Annotated:
                annotation, *more = parts
                self.notes += [*more, *(n for note in more for n in getattr(note, "metadata", []))]
            elif origin in (Union, UnionType) and len(parts) == 2 and NoneType in parts:
                annotation, self.optional = parts[parts[0] is NoneType], True
            else:
                break
        self.bare, self.origin, self.parts = annotation, origin or annotation, parts

    def note(self, *attributes: str) -> Any:
        found = (getattr(note, name, None) for note in self.notes for name in attributes)
        return next((value for value in found if value is not None), None)

    def options(self, context: Context) -> dict[str, str] | None:
        """Every value that it can have, with its label, where those can be listed."""
        if self.origin is Literal:
            return choice_labels(self.parts, self.note("labels"))
        names = context.names.get(self.note("names_of"))
        return None if names is None else {name: name for name in names}


def settings_of(
    model: type[BaseModel], context: Context, skip: Iterable[str] = ()
) -> list[Setting]:
    fields = {key: info for key, info in model.model_fields.items() if key not in skip}
    first = [*getattr(model, "shown_first", ()), *(k for k in fields if fields[k].is_required())]
    only_a_fold = not first and not hasattr(model, "form_section")
    if not hasattr(model, "shown_first") and (only_a_fold or len(fields) <= MOST_UNFOLDED):
        first = list(fields)
    settings = []
    for key in dict.fromkeys([*(key for key in first if key in fields), *fields]):
        info, label = fields[key], label_of(key, fields[key])
        default = None if info.is_required() else as_text(_default(info))
        kind = Type(info.annotation, [*info.metadata, info])
        slot = _slot(kind, context, default, noun=label.lower().removesuffix("s"))
        section = "" if key in first else _section_of(key, model)
        words = plain_words(info.description or "", model)
        settings.append(Setting(key, label, words, slot, info.is_required(), section))
    return settings


def one_of(key: str, models: Mapping[str, type[BaseModel]], context: Context) -> OneOf:
    kinds = {
        name: Kind(
            title_of(name, model),
            plain_words(inspect.getdoc(model) or "", model),
            partial(_group, model, context, [key]),
        )
        for name, model in models.items()
    }
    return OneOf(key, kinds)


def _group(model: type[BaseModel], context: Context, skip: Iterable[str] = ()) -> Group:
    usual = partial(Group, shorthand=getattr(model, "shorthand", None))
    return context.groups.get(model, usual)(settings_of(model, context, skip))


def _slot(kind: Type, context: Context, default: Any = None, *, noun: str) -> Slot:
    def make() -> Control:
        control = _control(kind, context, kind.note("noun") or noun)
        if isinstance(control, Line):
            control.usual = default
        elif default is not None:
            control.fill(default)
        return control

    return Slot(make, context.factors)


def _control(kind: Type, context: Context, noun: str) -> Control:
    if (options := kind.options(context)) is not None and kind.origin is not list:
        unset = kind.optional or str(kind.note("default")) not in options
        return Choice({"": "—"} | options if unset else options)
    if kind.bare is bool:
        return YesOrNo({"": "—", "true": "Yes", "false": "No"}) if kind.optional else Tick()
    if kind.bare in (int, float, Decimal):
        low, high = kind.note("ge", "gt"), kind.note("le", "lt")
        return Number(low=low, high=high, whole=kind.bare is int)
    if kind.bare is str:
        medium = str(kind.note("json_schema_extra"))
        if "text/markdown" in medium:
            return Prose()
        return Lines() if "text/plain" in medium else Line()
    if kind.origin is list and kind.parts:
        return _listing(kind, context, noun)
    if kind.origin is dict and kind.parts:
        return _pairs(kind, context, noun)
    if installed := next((note for note in kind.notes if isinstance(note, Installed)), None):
        kinds = one_of(installed.key, installed.models(), context).kinds
        return OneOrNone(installed.key, {"": Kind(installed.unset, "", lambda: Group([])), **kinds})
    if page := kind.note("loaded_at"):
        return Carrier(kind.bare, page)
    if getattr(kind.bare, "on_one_line", False):
        text, unvaried = kind.bare.shorthand, replace(context, factors=Factors())
        return LineWithMore(key=text, more=Group(settings_of(kind.bare, unvaried, skip=[text])))
    if is_model(kind.bare):
        make: Callable[[], Control] = partial(_group, kind.bare, context)
        return Optional(make) if kind.optional else make()
    if isinstance(key := kind.note("discriminator"), str) and all(map(is_model, kind.parts)):
        tags = (get_args(model.model_fields[key].annotation)[0] for model in kind.parts)
        return one_of(key, dict(zip(tags, kind.parts, strict=True)), context)
    return Verbatim()


def _listing(kind: Type, context: Context, noun: str) -> Control:
    if (options := kind.options(context)) is not None:
        return Several(options)
    item = partial(_slot, Type(kind.parts[0]), context, noun=noun)
    library = context.library if kind.note("from_library") else {}
    listing = Listing(noun=noun, item=item, library=library)
    at_first = kind.note("at_first") or kind.note("min_length") or 0
    listing.rows = [listing.new_row() for _ in range(at_first)]
    return listing


def _pairs(kind: Type, context: Context, noun: str) -> Control:
    keys, values = map(Type, kind.parts)

    def item(key: str) -> Slot:
        possible = context.names.get(keys.note("names_of"), {}).get(key)
        inside = {**context.names, "values": dict.fromkeys(possible or (), ())}
        return _slot(values, replace(context, names=inside) if possible else context, noun="value")

    written_as = get_args(kind.note("json_schema_input_type"))
    numbered = keys.bare in (int, float, Decimal)
    pairs = Pairs(
        noun=noun,
        headings=kind.note("headings") or (("Number", "Value") if numbered else None),
        key=lambda: Slot(Number if numbered else Line, Factors()),
        item=item,
        known=keys.options(context),
        keys_optional=any(Type(each).origin is list for each in written_as),
    )
    pairs.rows = [pairs.new_row() for _ in range(kind.note("min_length") or 0)]
    return pairs


def _section_of(key: str, model: type[BaseModel]) -> str:
    owner = next(each for each in model.__mro__ if key in inspect.get_annotations(each))
    return str(vars(owner).get("form_section", FOLDED))


def _default(info: FieldInfo) -> Any:
    default = info.get_default(call_default_factory=True, validated_data={})
    if isinstance(default, BaseModel):
        default = default.model_dump(exclude_defaults=True)
    return to_jsonable_python(default)


def as_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: as_text(each) for key, each in value.items()}
    if isinstance(value, list):
        return [as_text(each) for each in value]
    if isinstance(value, bool):
        return str(value).lower()
    return None if value is None else str(value)
