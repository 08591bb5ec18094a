"""The code with which a participant can withdraw, long after they have lost the run's link."""

import re
import unicodedata

from core.secrets import READABLE, readable_code

LENGTH = 16  # 78 bits
WELL_FORMED = re.compile(f"[{READABLE}]{{{LENGTH}}}")


def new_receipt() -> str:
    return readable_code(LENGTH)


def in_groups(receipt: str) -> str:
    return "-".join(receipt[place : place + 4] for place in range(0, LENGTH, 4))


def read_receipt(typed: str) -> str | None:
    """As it is stored, whatever the case, spaces and dashes. None if it can't be a receipt."""
    receipt = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", typed)).upper()
    return receipt if WELL_FORMED.fullmatch(receipt) else None
