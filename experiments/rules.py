"""Tests of a value. They are in `relylab`, since its exclusion rules use them too."""

from relylab.rules import Rule, Value, Values, as_number

__all__ = ["Rule", "Value", "Values", "as_number"]
