import django.db.models.deletion
from django.db import migrations, models

import core.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0004_sign_in_deeds"),
        ("experiments", "0003_questionnaire"),
        ("participants", "0005_recruiting"),
    ]

    operations = [
        migrations.CreateModel(
            name="Pilot",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("model", models.TextField()),
                ("asked_for", core.fields.JSONTextField()),
                (
                    "digest",
                    models.CharField(
                        help_text="Of the version, the model and the setup.", max_length=64
                    ),
                ),
                ("seed", models.TextField()),
                (
                    "first",
                    models.PositiveIntegerField(help_text="The number in its first run's seed."),
                ),
                (
                    "refused_settings",
                    core.fields.JSONTextField(
                        default=list, help_text="Those that the provider refused."
                    ),
                ),
                ("finished", models.BooleanField(default=False)),
                ("began_at", models.DateTimeField(auto_now_add=True)),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="core.job",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pilots",
                        to="experiments.study",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Player",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="player",
                        serialize=False,
                        to="participants.run",
                    ),
                ),
                ("memory", core.fields.JSONTextField(default=dict)),
                (
                    "stopped_at",
                    models.TextField(blank=True, help_text="The step that it could not get past."),
                ),
                ("stopped_for", models.TextField(blank=True)),
                (
                    "pilot",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="players",
                        to="model_player.pilot",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Exchange",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("seq", models.PositiveIntegerField()),
                ("step", models.TextField()),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("read", "Read"),
                            ("answered", "Answered"),
                            ("skipped", "Chose to skip"),
                            ("unreadable", "Unreadable"),
                            ("refused", "Refused"),
                            ("empty", "Empty"),
                            ("failed", "No reply"),
                        ],
                        max_length=10,
                    ),
                ),
                ("shown", core.fields.JSONTextField()),
                ("question", core.fields.JSONTextField(default=str)),
                (
                    "messages",
                    core.fields.JSONTextField(
                        default=list, help_text="All that the model was sent."
                    ),
                ),
                ("said", core.fields.JSONTextField(default=str)),
                (
                    "taken_as",
                    core.fields.JSONTextField(
                        default=str, help_text="The answer in words, or why there is none."
                    ),
                ),
                ("is_retry", models.BooleanField(default=False)),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="exchanges",
                        to="model_player.player",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
    ]
