"""Accounts from before there were teams keep all that they could do, and their history."""

from typing import Any

from django.db import migrations


def keep_rights(apps: Any, schema_editor: Any) -> None:
    permissions = apps.get_model("auth", "Permission").objects
    if not (view_study := permissions.filter(codename="view_study").first()):
        return  # a new database, which has no accounts either
    see_ids, _ = permissions.get_or_create(
        content_type=view_study.content_type,
        codename="view_recruiter_ids",
        defaults={"name": "Can view recruiters' IDs"},
    )
    # Runs showed their IDs, and a study could name any bank.
    implied = [
        (see_ids, ["view_run", "change_run"]),
        (permissions.get(codename="view_bank"), ["add_study", "change_study"]),
    ]
    for permission, by in implied:
        for earlier in permissions.filter(codename__in=by):
            permission.user_set.add(*earlier.user_set.all())
            permission.group_set.add(*earlier.group_set.all())


def keep_history(apps: Any, schema_editor: Any) -> None:
    usual = {1: "Added it.", 2: "Changed the description.", 3: "Deleted it."}
    entries = apps.get_model("admin", "LogEntry").objects.select_related("user", "content_type")
    for entry in entries.filter(content_type__model__in=["study", "bank"]).order_by("pk"):
        kind, message = entry.content_type, entry.change_message
        apps.get_model("core", "Deed").objects.create(
            at=entry.action_time,
            who=entry.user.username,
            subject=f"{kind.app_label}.{kind.model}:{entry.object_id}",
            name=entry.object_repr,
            kind="deletion" if entry.action_flag == 3 else "edit",
            text=usual[entry.action_flag] if message[:1] in ("", "[") else message,
        )


class Migration(migrations.Migration):
    dependencies = [
        ("admin", "0003_logentry_add_action_flag_choices"),
        ("auth", "0012_alter_user_first_name_max_length"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("core", "0002_teams"),
        ("experiments", "0001_initial"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="study",
            options={
                "ordering": ["-created_at"],
                "permissions": [("view_recruiter_ids", "Can view recruiters' IDs")],
                "verbose_name_plural": "studies",
            },
        ),
        migrations.RunPython(keep_rights, migrations.RunPython.noop),
        migrations.RunPython(keep_history, migrations.RunPython.noop),
    ]
