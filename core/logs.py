import logging
import re

# A run's token is its only key, and a study's link holds the recruiter's ID.
PRIVATE = re.compile(r"(?<=/r/)[-\w]{16,}|(?<=/start\?)\S+|(?<=/\?)\S+")


class RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return PRIVATE.sub("…", super().format(record))
