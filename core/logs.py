import logging
import re

# A run's token and an invitation's key let anyone in, and a study's link holds the recruiter's ID.
# A request to Sona holds the study's token.
PRIVATE = re.compile(
    r"(?<=/r/)[-\w]{16,}|(?<=/join/)[-\w]+|(?<=/start\?)\S+|(?<=/\?)\S+|(?<=/WebstudyCredit\?)\S+"
)


class RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return PRIVATE.sub("…", super().format(record))
