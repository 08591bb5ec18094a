import pytest
from django.db import connection

from core.sql import execute_rows


@pytest.mark.django_db
def test_more_rows_than_one_statement_can_hold():
    rows = [(number, *"abcdefghi") for number in range(4000)]
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE TEMPORARY TABLE many (n int, {' text, '.join('abcdefghi')} text)")
        execute_rows(cursor, "INSERT INTO many VALUES {rows}", rows)
        cursor.execute("SELECT * FROM many ORDER BY n")
        assert cursor.fetchall() == rows
