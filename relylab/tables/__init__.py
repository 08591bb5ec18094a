"""One reader for the tables that people bring, as they really save them. See docs/banks.md."""

from relylab.tables.numbers import parse_number, parse_numbers, parse_probabilities
from relylab.tables.reader import TABLE_ENDINGS, read_table
from relylab.tables.roles import match_roles, plain_name
from relylab.tables.table import Table

__all__ = [
    "TABLE_ENDINGS",
    "Table",
    "match_roles",
    "parse_number",
    "parse_numbers",
    "parse_probabilities",
    "plain_name",
    "read_table",
]
