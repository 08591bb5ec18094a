from django.db import migrations, models


def fill(apps, schema_editor):
    apps.get_model("lab", "Sample").objects.update(added=7)


class Migration(migrations.Migration):
    dependencies = [("lab", "0002_annex")]
    operations = [
        migrations.RenameField("Sample", "words", "text"),
        # Its index is made last of all, after the rows have changed.
        migrations.AddField("Sample", "added", models.IntegerField(default=0, db_index=True)),
        migrations.RunPython(fill, migrations.RunPython.noop),
    ]
