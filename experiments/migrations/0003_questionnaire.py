from django.db import migrations, models

import core.fields


class Migration(migrations.Migration):
    dependencies = [
        ("experiments", "0002_view_recruiter_ids"),
    ]

    operations = [
        migrations.CreateModel(
            name="Questionnaire",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, unique=True)),
                (
                    "question",
                    core.fields.JSONTextField(help_text="The settings of a likert question."),
                ),
                ("source", models.TextField(blank=True)),
                ("licence", models.TextField(blank=True)),
                ("saved_at", models.DateTimeField(verbose_name="saved")),
            ],
            options={
                "ordering": ["name"],
                "default_permissions": ("view", "change", "delete"),
            },
        ),
    ]
