"""Make sure that a restore would overwrite nothing, and has room."""

import shutil
from hashlib import file_digest

from django.conf import settings
from django.db import connection

from operations.backup import files, schema
from operations.backup.opening import Backup
from relylab.errors import UserError

MADE_BY_ITSELF = {
    *(schema.RECORD, "django_content_type", "auth_permission", "core_job"),
    *schema.LEFT_OUT,
}
"""Tables that fill on a site that has only been started."""
COUNTS_IF = {
    "auth_user": "username <> 'admin' OR last_login IS NOT NULL",
    "core_deed": "kind <> 'sign_in'",
}
PLAIN_WORDS = {
    "experiments_study": "studies",
    "stimuli_bank": "banks",
    "experiments_questionnaire": "questionnaires",
    "auth_user": "accounts",
}
SQLITE_NEEDS = 2.5
"""Times the tables' size. They pass through the WAL, and gain indexes."""


def tables_in_use() -> list[str]:
    """In plain SQL, since the database may be at any migration."""
    names = sorted({*connection.introspection.table_names()} - MADE_BY_ITSELF)
    return [name for name in names if _has_rows(name)]


def refuse_if_in_use() -> None:
    if not (in_use := tables_in_use()):
        return
    held = [words for name, words in PLAIN_WORDS.items() if name in in_use]
    if connection.vendor == "sqlite":
        where, remedy = f"The site in {settings.HOME}", "RELYLAB_HOME to a new folder"
    else:
        where = f"The database '{connection.settings_dict['NAME']}'"
        remedy = "DATABASE_URL to a new database"
    raise UserError(
        f"{where} already holds {', '.join(held) or f'rows in {in_use[0]}'}. A restore never "
        f"overwrites anything. Set {remedy}, and try again."
    )


def refuse_other_files(backup: Backup) -> None:
    """One that is the same may have been left by a restore that was killed."""
    for name, member in backup.manifest.files.items():
        if (path := files.place_of(name)) and path.is_file():
            with path.open("rb") as file:
                if file_digest(file, "sha256").hexdigest() != member.sha256:
                    raise UserError(f"{path} differs from the backup's. Move it away first.")


def refuse_if_no_room(backup: Backup) -> None:
    needed = sum(each.bytes for each in backup.manifest.files.values())
    if connection.vendor == "sqlite":
        needed += int(SQLITE_NEEDS * sum(each.bytes for each in backup.manifest.tables.values()))
    if needed > (free := shutil.disk_usage(settings.HOME).free):
        raise UserError(
            f"Restoring {backup.path.name} needs about {needed / 1e6:,.0f} MB in {settings.HOME}, "
            f"where {free / 1e6:,.0f} MB are free. Make room, and try again."
        )


def _has_rows(table: str) -> bool:
    with connection.cursor() as cursor:
        which = COUNTS_IF.get(table, "1 = 1")
        cursor.execute(f"SELECT 1 FROM {connection.ops.quote_name(table)} WHERE {which} LIMIT 1")
        return cursor.fetchone() is not None
