"""Only what a job that asks a model needs, so that its process starts quickly."""

from tests.support.child_settings import *  # noqa: F403

INSTALLED_APPS = [
    *("django.contrib.auth", "django.contrib.contenttypes"),
    *("core", "stimuli.llm", "tests.support"),
]
