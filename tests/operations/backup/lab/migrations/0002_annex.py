from django.db import migrations


def move_to_the_annex(apps, schema_editor):
    annex = apps.get_model("lab", "Room").objects.create(name="annex")
    apps.get_model("lab", "Sample").objects.filter(room=None).update(room=annex)


class Migration(migrations.Migration):
    dependencies = [("lab", "0001_initial")]
    operations = [migrations.RunPython(move_to_the_annex, migrations.RunPython.noop)]
