from django.db import migrations, models

COLUMNS = {
    "words": models.TextField,
    "whole": models.BigIntegerField,
    "real": models.FloatField,
    "flag": models.BooleanField,
    "moment": models.DateTimeField,
    "day": models.DateField,
    "clock": models.TimeField,
    "span": models.DurationField,
    "mark": models.UUIDField,
    "blob": models.BinaryField,
    "nested": models.JSONField,
    "address": models.GenericIPAddressField,
}


def seed(apps, schema_editor):
    apps.get_model("lab", "Room").objects.create(name="made by a migration")


class Migration(migrations.Migration):
    operations = [
        migrations.CreateModel(
            "Room", [("id", models.AutoField(primary_key=True)), ("name", models.TextField())]
        ),
        migrations.CreateModel(
            "Sample",
            [
                ("id", models.BigAutoField(primary_key=True)),
                *((name, field(null=True)) for name, field in COLUMNS.items()),
                ("price", models.DecimalField(max_digits=12, decimal_places=4, null=True)),
                ("room", models.ForeignKey("Room", models.CASCADE, null=True)),
                ("also_in", models.ManyToManyField("Room", related_name="+")),
            ],
        ),
        migrations.RunPython(seed, migrations.RunPython.noop),
    ]
