"""Amounts as researchers type them."""

import re
from decimal import Decimal

from experiments.money import DECIMALS, SYMBOLS, major
from relylab.errors import UserError

TYPED = re.compile(r"[+-]?(\d{1,9}|\d{0,9}\.(?P<decimals>\d+))", re.ASCII)


def read_amount(text: str, currency: str) -> int:
    """What someone typed, such as 1.50. Commas are refused, since 1,500 has two readings."""
    decimals = DECIMALS.get(currency, 2)
    typed = TYPED.fullmatch(bare := text.replace(SYMBOLS.get(currency, currency), "").strip())
    if not typed:
        raise UserError(f"Give an amount such as {major(1250, currency)}, with no commas.")
    if len(typed["decimals"] or "") > decimals:
        raise UserError(f"An amount in {currency} has {decimals or 'no'} decimals.")
    return int(Decimal(bare).scaleb(decimals))
