"""Only what the tests' own jobs need, so that their processes start quickly."""

from tests.support.child_settings import *  # noqa: F403

INSTALLED_APPS = ["core", "tests.support"]
