"""Settings for a server whose monitors update on hints alone."""

from config.settings import *  # noqa: F403

MONITOR_POLL_SECONDS = 3600
