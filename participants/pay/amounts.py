"""Money is a whole number of a currency's smallest unit, which is not always a hundredth."""

import re
from decimal import Decimal

from relylab.errors import UserError

SYMBOLS = {"USD": "$", "GBP": "£", "EUR": "€"}
# As browsers have them, since a participant's browser is what shows them their bonus.
NO_DECIMALS = (
    "AFN ALL BIF CLP COP DJF GNF HUF IDR IQD IRR ISK JPY KMF KPW KRW LAK LBP MGA MMK PKR PYG RWF "
    "SLL SOS SYP UGX VND VUV XAF XOF XPF YER"
)
THREE_DECIMALS = "BHD JOD KWD LYD OMR TND"
DECIMALS = dict.fromkeys(NO_DECIMALS.split(), 0) | dict.fromkeys(THREE_DECIMALS.split(), 3)
TYPED = re.compile(r"[+-]?(\d{1,9}|\d{0,9}\.(?P<decimals>\d+))", re.ASCII)


def major(amount: int, currency: str) -> Decimal:
    """In pounds rather than pence, with all of the currency's decimals."""
    return Decimal(amount).scaleb(-DECIMALS.get(currency, 2))


def money(amount: int, currency: str) -> str:
    sign, size = "-" if amount < 0 else "", f"{major(abs(amount), currency):,}"
    return f"{sign}{SYMBOLS[currency]}{size}" if currency in SYMBOLS else f"{sign}{size} {currency}"


def read_amount(text: str, currency: str) -> int:
    """What someone typed, such as 1.50. Commas are refused, since 1,500 has two readings."""
    decimals = DECIMALS.get(currency, 2)
    typed = TYPED.fullmatch(bare := text.replace(SYMBOLS.get(currency, currency), "").strip())
    if not typed:
        raise UserError(f"Give an amount such as {major(1250, currency)}, with no commas.")
    if len(typed["decimals"] or "") > decimals:
        raise UserError(f"An amount in {currency} has {decimals or 'no'} decimals.")
    return int(Decimal(bare).scaleb(decimals))
