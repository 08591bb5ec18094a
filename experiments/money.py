"""Money is a whole number of a currency's smallest unit, which is not always a hundredth."""

from decimal import Decimal

SYMBOLS = {"USD": "$", "GBP": "£", "EUR": "€"}
# As browsers have them, since a participant's browser is what shows them their bonus.
NO_DECIMALS = (
    "AFN ALL BIF CLP COP DJF GNF HUF IDR IQD IRR ISK JPY KMF KPW KRW LAK LBP MGA MMK PKR PYG RWF "
    "SLL SOS SYP UGX VND VUV XAF XOF XPF YER"
)
THREE_DECIMALS = "BHD JOD KWD LYD OMR TND"
DECIMALS = dict.fromkeys(NO_DECIMALS.split(), 0) | dict.fromkeys(THREE_DECIMALS.split(), 3)


def major(amount: int, currency: str) -> Decimal:
    """In pounds rather than pence, with all of the currency's decimals."""
    return Decimal(amount).scaleb(-DECIMALS.get(currency, 2))


def money(amount: int, currency: str) -> str:
    sign, size = "-" if amount < 0 else "", f"{major(abs(amount), currency):,}"
    return f"{sign}{SYMBOLS[currency]}{size}" if currency in SYMBOLS else f"{sign}{size} {currency}"
