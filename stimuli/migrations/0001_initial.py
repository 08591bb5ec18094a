import django.db.models.deletion
from django.db import migrations, models

import core.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Bank",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, unique=True)),
                (
                    "description",
                    models.TextField(
                        blank=True, help_text="Where the questions and the AI's advice come from."
                    ),
                ),
                ("imported_at", models.DateTimeField(verbose_name="imported")),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="BankItem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("code", models.CharField(max_length=200)),
                ("topic", models.TextField(blank=True)),
                ("question", models.TextField(blank=True)),
                ("options", core.fields.JSONTextField(blank=True, default=dict)),
                ("answer", models.TextField()),
                ("ai_answer", models.TextField(blank=True)),
                ("ai_confidence", models.FloatField(blank=True, null=True)),
                ("explanation", models.TextField(blank=True)),
                ("image", models.CharField(blank=True, max_length=80)),
                ("image_alt", models.TextField(blank=True)),
                ("extra", core.fields.JSONTextField(blank=True, default=dict)),
                (
                    "bank",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="stimuli.bank",
                    ),
                ),
            ],
            options={
                "verbose_name": "item",
                "ordering": ["position"],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("bank", "position"), name="one_item_per_position"
                    ),
                    models.UniqueConstraint(fields=("bank", "code"), name="one_item_per_code"),
                ],
            },
        ),
    ]
