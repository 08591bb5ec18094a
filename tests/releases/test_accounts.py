"""Accounts from before there were teams lose nothing."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

ACCOUNTS = """
INSERT INTO auth_user (id, username, password, is_superuser, is_staff, is_active, first_name,
  last_name, email, date_joined)
SELECT column1, column2, '', 0, 1, 1, '', '', '', '2026-01-01'
FROM (VALUES (11, 'analyst'), (12, 'grouped'), (13, 'author'), (14, 'reader'));
INSERT INTO auth_group (id, name) VALUES (11, 'lab');
INSERT INTO auth_user_groups (user_id, group_id) VALUES (12, 11);
INSERT INTO auth_group_permissions (group_id, permission_id)
SELECT 11, id FROM auth_permission WHERE codename = 'view_run';
INSERT INTO auth_user_user_permissions (user_id, permission_id)
SELECT column1, id FROM (VALUES (11, 'view_run'), (13, 'add_study'), (14, 'view_study'))
JOIN auth_permission ON codename = column2;
INSERT INTO django_admin_log (action_time, user_id, content_type_id, object_id, object_repr,
  action_flag, change_message)
SELECT '2026-01-02', 13, id, '1', 'starter', 2, 'Edited an item.'
FROM django_content_type WHERE model = 'bank';
"""
AFTERWARDS = """
from django.core.management import call_command
from core import audit
from core.access import SEE_IDS, may

call_command("migrate", verbosity=0)
for user in User.objects.filter(pk__gt=10).order_by("pk"):
    print(user, may(user, SEE_IDS, Study.objects.first()), user.has_perm("stimuli.view_bank"))
print(*audit.history(Bank(pk=1)))
"""


def test_they_still_see_ids_use_banks_and_find_their_history(tmp_path):
    with closing(sqlite3.connect(tmp_path / "relylab.sqlite3")) as database:
        database.executescript((Path(__file__).parent / "0.1/database.sql").read_text() + ACCOUNTS)
    shell = [sys.executable, "-m", "django", "shell", "--settings=config.settings", "-v0", "-c"]
    environment = os.environ | {"RELYLAB_HOME": str(tmp_path), "DATABASE_URL": ""}
    printed = subprocess.check_output([*shell, AFTERWARDS], env=environment, text=True)
    assert printed.splitlines() == [
        "analyst True False",
        "grouped True False",
        "author False True",
        "reader False False",
        "author: Edited an item.",
    ]
