"""Run several commands, given as JSON, in one process, since starting one costs more than most."""

import json
import sys

from config.cli import main
from config.startup import start_django

MIGRATE = "migrate-ahead"


def migrate_ahead() -> None:
    """Apply what a later release might: a new column, and a wider one that every response reads."""
    start_django()
    from django.db import connection, migrations, models
    from django.db.migrations.loader import MigrationLoader

    class Migration(migrations.Migration):
        operations = [
            migrations.AddField("run", "added_later", models.IntegerField(db_default=0)),
            migrations.AlterField("run", "code", models.CharField(max_length=100)),
        ]

    state = MigrationLoader(connection).project_state()
    with connection.schema_editor() as editor:
        Migration("later", "participants").apply(state, editor)


if __name__ == "__main__":
    for words in json.loads(sys.argv[1]):
        if words == [MIGRATE]:
            migrate_ahead()
        else:
            main(words, standalone_mode=False)
