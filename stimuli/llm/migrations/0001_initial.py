import django.db.models.deletion
from django.db import migrations, models

import core.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0004_sign_in_deeds"),
    ]

    operations = [
        migrations.CreateModel(
            name="Call",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("identity", core.fields.JSONTextField()),
                ("prompt", core.fields.JSONTextField()),
                ("reply", core.fields.JSONTextField()),
                ("made_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Provider",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.SlugField(unique=True)),
                ("endpoint", models.CharField(blank=True, max_length=500)),
                ("model", models.CharField(max_length=200)),
            ],
            options={
                "verbose_name": "language model",
                "ordering": ["name"],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Inquiry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("purpose", models.CharField(max_length=50)),
                ("subject", models.CharField(blank=True, db_index=True, max_length=200)),
                ("identity", core.fields.JSONTextField()),
                (
                    "tokens",
                    models.BigIntegerField(
                        default=0, help_text="Without those that the cache saved."
                    ),
                ),
                ("began_at", models.DateTimeField(auto_now_add=True)),
                ("calls", models.ManyToManyField(related_name="inquiries", to="llm.call")),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="core.job",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "inquiries",
                "default_permissions": (),
            },
        ),
    ]
