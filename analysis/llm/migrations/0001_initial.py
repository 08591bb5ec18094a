import django.db.models.deletion
from django.db import migrations, models

import core.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("llm", "0001_initial"),
        ("stimuli", "0003_starter_and_clip"),
    ]

    operations = [
        migrations.CreateModel(
            name="Evaluation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "digest",
                    models.CharField(help_text="Of the evidence and the items.", max_length=64),
                ),
                ("model", models.TextField()),
                ("summary", core.fields.JSONTextField(help_text="What its page shows.")),
                ("evidence", core.fields.JSONTextField()),
                (
                    "columns",
                    core.fields.JSONTextField(
                        help_text="Those that were shown under each question."
                    ),
                ),
                (
                    "marks",
                    core.fields.JSONTextField(help_text="A digest of each item as it was asked."),
                ),
                (
                    "recalibrated",
                    core.fields.JSONTextField(
                        help_text="By method, each item's held-out confidence."
                    ),
                ),
                ("table", models.BinaryField(help_text="A row for each item, as CSV.")),
                ("made_at", models.DateTimeField(auto_now_add=True)),
                (
                    "bank",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="evaluations",
                        to="stimuli.bank",
                    ),
                ),
                (
                    "inquiry",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="llm.inquiry",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
                "default_permissions": (),
                "constraints": [
                    models.UniqueConstraint(
                        fields=("bank", "digest"), name="one_evaluation_per_digest"
                    )
                ],
            },
        ),
    ]
