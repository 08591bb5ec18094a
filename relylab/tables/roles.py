"""Decide which of a file's columns plays which role."""

import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache

from relylab.errors import UserError, suggest


@lru_cache(maxsize=4096)  # a bank's check asks for the same few names for every item
def plain_name(name: str) -> str:
    """A name without case, spaces or punctuation.

    >>> plain_name("AI Answer") == plain_name("ai_answer")
    True
    """
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def match_roles(
    table_columns: Iterable[str],
    roles: Mapping[str, Iterable[str]],
    mapping: Mapping[str, str] | None = None,
) -> dict[str, str]:
    """The column for each role that has one: by `mapping`, else by name, else by an alias.

    Mapping a role to "" leaves it without a column.

    >>> match_roles(["AI Answer", "Key"], {"ai_answer": [], "answer": ["key"], "topic": []})
    {'ai_answer': 'AI Answer', 'answer': 'Key'}
    """
    columns = list(table_columns)
    matched = {
        chosen(role, list(roles), "role"): column and chosen(column, columns, "column")
        for role, column in (mapping or {}).items()
    }
    for names_of in ({role: [role] for role in roles}, roles):
        for role, names in names_of.items():
            if role in matched:
                continue
            wanted = {plain_name(name) for name in names}
            claims = [c for c in columns if plain_name(c) in wanted and c not in matched.values()]
            if len(claims) > 1:
                raise UserError(
                    f"The columns '{claims[0]}' and '{claims[1]}' could both be the {role}. "
                    f'Say which it is, as in --map "{role}={claims[0]}".'
                )
            if claims:
                matched[role] = claims[0]
    return {role: matched[role] for role in roles if matched.get(role)}


def chosen(name: str, known: list[str], kind: str) -> str:
    """The role or column that `--map` means by a name."""
    if name in known:
        return name
    alike = [other for other in known if plain_name(other) == plain_name(name)]
    if len(alike) != 1:
        raise UserError(f"--map: there is no {kind} called '{name}'. {suggest(name, known)}")
    return alike[0]
