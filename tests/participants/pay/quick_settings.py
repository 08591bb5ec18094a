"""Settings for workers that send bonuses in small batches, and hardly wait."""

from tests.support.child_settings import *  # noqa: F403
from tests.support.child_settings import INSTALLED_APPS

INSTALLED_APPS = [*INSTALLED_APPS, "tests.participants.pay.quick_app.Quick"]
