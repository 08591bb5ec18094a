"""Lose the test process's site, and look into backups with none of relylab's own code."""

import json
import shutil
from hashlib import sha256
from zipfile import ZIP_DEFLATED, ZipFile

from django.conf import settings
from django.core.management import call_command


def lose_everything():
    call_command("flush", interactive=False, verbosity=0)
    shutil.rmtree(settings.HOME)
    settings.HOME.mkdir()


def unpacked(file):
    with ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rows_in(file, table):
    members = unpacked(file)
    columns = json.loads(members["manifest.json"])["tables"][table]["columns"]
    lines = members[f"tables/{table}.jsonl"].splitlines()
    return [dict(zip(columns, json.loads(line), strict=True)) for line in lines]


def edited(file, edit, method=ZIP_DEFLATED):
    """A copy, after `edit(manifest, members)`."""
    members = unpacked(file)
    manifest = json.loads(members.pop("manifest.json"))
    edit(manifest, members)
    copy = file.with_name("edited.zip")
    with ZipFile(copy, "w", method) as archive:
        for name, data in ({"manifest.json": json.dumps(manifest)} | members).items():
            archive.writestr(name, data)
    return copy


def described(data):
    return {"bytes": len(data), "sha256": sha256(data).hexdigest()}


def in_one_line(text):
    return " ".join(text.split())
