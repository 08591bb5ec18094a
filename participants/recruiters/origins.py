import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

# Strict, so that no parser could read another host into the address.
ORIGIN = re.compile(r"(https?://[a-z0-9.-]+(?::[0-9]{1,5})?)(?:[/?]|\Z)", re.IGNORECASE | re.ASCII)


def allowed_origin(address: str, allowed: Iterable[str]) -> str | None:
    """The address's scheme, host and port, if they are among those allowed, where * is any text."""
    origin = found[1].lower() if (found := ORIGIN.match(address)) else ""
    return origin if origin and any(fnmatchcase(origin, each) for each in allowed) else None
