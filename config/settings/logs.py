"""What the server and the workers log."""

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "redacted": {
            "class": "core.logs.RedactingFormatter",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "redacted"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        # A full study or a stale tab is no news to whoever runs the server.
        "django": {"handlers": [], "level": "ERROR"},
        # It would log a traceback every second while Redis is down. `hints` says so once.
        "channels_redis.pubsub": {"level": "CRITICAL"},
    },
}
