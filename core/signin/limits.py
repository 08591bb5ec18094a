"""Which limits a guess counts towards. Each list runs from the narrowest, the order of locking."""

from dataclasses import dataclass
from datetime import timedelta
from ipaddress import IPv6Address, IPv6Network, ip_address

from django.contrib.auth.models import User
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from core.signin.browsers import is_familiar

ANY_ACCOUNT = ""
A_FEW = 10
FROM_ALL_STRANGERS = 100
FROM_ONE_ADDRESS = 3000  # a classroom of 300, each mistyping nine times
CODES_IN_A_DAY = 30
A_WHILE, A_DAY = timedelta(minutes=15), timedelta(days=1)


@dataclass(frozen=True)
class Limit:
    account: str
    origin: str
    of: str
    """What it counts, in words for the audit trail."""
    most: int = A_FEW
    period: timedelta = A_WHILE
    starts_afresh: bool = True
    """Whether a right guess forgives the wrong ones before it."""


def on_signing_in(request: HttpRequest, name: str) -> list[Limit]:
    """They are the same whether or not the account exists."""
    account = account_of(name)
    if is_familiar(request, name):
        return [Limit(account, "familiar", "wrong passwords in a browser that had signed in")]
    address = _hashed(_network(request.META.get("REMOTE_ADDR", "")))
    here, anywhere = "wrong passwords from one address", "wrong passwords from several addresses"
    return [
        Limit(account, address, here),
        Limit(account, "anywhere", anywhere, FROM_ALL_STRANGERS, starts_afresh=False),
        Limit(ANY_ACCOUNT, address, here, FROM_ONE_ADDRESS, starts_afresh=False),
    ]


def on_own_pages(user: User) -> list[Limit]:
    """No stranger can use these up, so the owner can always change a password that is attacked."""
    return [Limit(account_of(user.username), "own pages", "wrong tries on the account's own pages")]


def on_codes(user: User) -> list[Limit]:
    """Whoever gets this far knows the password, so only a new one makes a new start."""
    account, of = account_of(user.username), "wrong two-factor codes"
    daily = _hashed(f"day {user.password}")
    return [
        Limit(account, _hashed(user.password), of),
        Limit(account, daily, of, CODES_IN_A_DAY, A_DAY, starts_afresh=False),
    ]


def account_of(name: str) -> str:
    """People type passwords as usernames, so this is keyed, and too short to stand for one."""
    return _hashed(name)[:6]


def _network(address: str) -> str:
    """One IPv6 subscriber has a whole /64 to choose from."""
    try:
        parsed = ip_address(address)
    except ValueError:
        return address
    if isinstance(parsed, IPv6Address):
        return str(parsed.ipv4_mapped or IPv6Network((int(parsed), 64), strict=False))
    return address


def _hashed(text: str) -> str:
    return salted_hmac("relylab.throttle", text, algorithm="sha256").hexdigest()[:32]
