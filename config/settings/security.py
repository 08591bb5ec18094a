"""What every request passes through, and what holds browsers to https."""

import os
from urllib.parse import urlsplit

from config.settings.address import PUBLIC_URL
from config.settings.sign_in import SIGN_IN_MIDDLEWARE
from relylab.errors import UserError

MIDDLEWARE = [
    # These come first, so that static files and redirects get their headers too.
    "core.headers.content_policy",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "core.headers.to_https",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    *SIGN_IN_MIDDLEWARE,
    "core.bodies.limit_forms",
    "django.contrib.messages.middleware.MessageMiddleware",
    "participants.outages.OutagePages",
]

DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000  # the form of a long survey has thousands

WHITENOISE_USE_FINDERS = True  # so there is no collectstatic step to forget

if PUBLIC_URL.startswith("https:"):
    SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = [""]  # from Django's redirect: `to_https` takes its place

    # HSTS binds a whole host. Under a sub-path that is someone else's, and theirs to decide.
    _own_host = not urlsplit(PUBLIC_URL).path
    # Browsers' preload list, which is slow to leave, takes no site that asks for under a year.
    _days = os.environ.get("RELYLAB_HSTS_DAYS") or ("180" if _own_host else "0")
    if not _days.isdecimal():
        raise UserError("RELYLAB_HSTS_DAYS should be a whole number of days, or 0 for no HSTS.")
    SECURE_HSTS_SECONDS = int(_days) * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = _own_host
    if not SECURE_HSTS_SECONDS:
        SILENCED_SYSTEM_CHECKS = ["security.W004"]
    elif not _own_host:
        SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
