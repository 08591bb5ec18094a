"""Check a simulation's parameters, and name a bad one by its option."""

import reprlib
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import Field, ValidationError

from relylab.declare import Model
from relylab.errors import UserError, suggest

M = TypeVar("M", bound=Model)
Share = Annotated[float, Field(ge=0, le=1)]


def checked(declared: type[M], parameters: Mapping[str, Any], model: str) -> M:
    if unknown := sorted(parameters.keys() - declared.model_fields.keys()):
        remedy = suggest(unknown[0], declared.model_fields)
        raise UserError(f"The {model} model has no parameter '{unknown[0]}'. {remedy}")
    try:
        return declared.model_validate(parameters)
    except ValidationError as error:
        problem = error.errors()[0]
        option, value = str(problem["loc"][0]).replace("_", "-"), problem["input"]
        raise UserError(f"--{option}: {reprlib.repr(value)} won't do. {problem['msg']}.") from None
