import django.core.validators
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
                (
                    "digest",
                    models.CharField(
                        db_index=True, help_text="Of identity and prompt.", max_length=64
                    ),
                ),
                ("identity", core.fields.JSONTextField()),
                ("prompt", core.fields.JSONTextField()),
                ("reply", core.fields.JSONTextField()),
                (
                    "failed",
                    models.BooleanField(
                        default=False, help_text="If so, the prompt is asked again."
                    ),
                ),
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
                (
                    "name",
                    models.SlugField(
                        help_text="What researchers and study files call it, such as small-llama.",
                        unique=True,
                    ),
                ),
                (
                    "endpoint",
                    models.CharField(
                        blank=True,
                        help_text="The address of an OpenAI-compatible service. It usually ends in /v1.",
                        max_length=500,
                    ),
                ),
                (
                    "model",
                    models.CharField(
                        help_text="Spelled as the provider spells it.", max_length=200
                    ),
                ),
                (
                    "at_once",
                    models.PositiveSmallIntegerField(
                        default=4,
                        help_text="For each job. Lower it if the provider complains of too many.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(64),
                        ],
                        verbose_name="requests at once",
                    ),
                ),
                (
                    "timeout",
                    models.PositiveSmallIntegerField(
                        default=120,
                        help_text="How many seconds to wait for one reply.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(3600),
                        ],
                        verbose_name="time-out",
                    ),
                ),
                (
                    "most_tokens",
                    models.PositiveBigIntegerField(
                        blank=True,
                        help_text="The most that one job or command may spend. Leave it empty for no limit.",
                        null=True,
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="largest token budget",
                    ),
                ),
                (
                    "cap_field",
                    models.CharField(
                        choices=[
                            ("max_tokens", "max_tokens"),
                            ("max_completion_tokens", "max_completion_tokens"),
                        ],
                        default="max_tokens",
                        help_text="Ollama knows only max_tokens. If a provider refuses one, the other is tried.",
                        max_length=30,
                        verbose_name="name of the limit on a reply's length",
                    ),
                ),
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
