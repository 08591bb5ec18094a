"""Settings for a worker or a job's process that shares the test process's database."""

import os

from config.settings import *  # noqa: F403
from config.settings import DATABASES, INSTALLED_APPS

DATABASES = {"default": DATABASES["default"] | {"NAME": os.environ.get("TEST_DATABASE_NAME")}}
INSTALLED_APPS = [*INSTALLED_APPS, "tests.support"]
