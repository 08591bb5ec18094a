"""Settings for both modes. With nothing set, all data lives under RELYLAB_HOME.

docs/running.md lists the environment variables.
"""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
import django_stubs_ext

from config import look
from core.secrets import stored_secret
from relylab.errors import UserError

django_stubs_ext.monkeypatch()  # lets Django's classes take type arguments

HOME = Path(os.environ.get("RELYLAB_HOME") or "relylab-data").expanduser().resolve()
SECRET_KEY = os.environ.get("RELYLAB_SECRET_KEY") or stored_secret(HOME / "secret-key")
DEBUG = os.environ.get("RELYLAB_DEBUG") == "1"

# Where people reach this site. Without it, the site answers on any name, as a lab room needs.
PUBLIC_URL = os.environ.get("RELYLAB_URL", "").rstrip("/")
ALLOWED_HOSTS = ["*"]
if PUBLIC_URL:
    _public = urlsplit(PUBLIC_URL)
    ALLOWED_HOSTS = [_public.hostname or "", "localhost", "127.0.0.1", "[::1]"]
    CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"]
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _public.scheme == "https"

# Outside services. These are set only to put a mock or a proxy in a service's place.
PROLIFIC_API = os.environ.get("RELYLAB_PROLIFIC_API", "https://api.prolific.com")
PROLIFIC_APP = os.environ.get("RELYLAB_PROLIFIC_APP", "https://app.prolific.com")
MTURK_ORIGINS = os.environ.get(
    "RELYLAB_MTURK_ORIGINS", "https://www.mturk.com https://workersandbox.mturk.com"
).split()
SONA_ORIGINS = os.environ.get("RELYLAB_SONA_ORIGINS", "https://*.sona-systems.com").split()

# Each thread holds at most one database connection, so these bound the connections too.
PAGE_THREADS = 8
ACT_THREADS = 4
JOB_THREADS = 1
SOCKET_THREADS = 1

DATABASES: dict[str, Any]
if _database_url := os.environ.get("DATABASE_URL"):
    if not _database_url.startswith(("postgres://", "postgresql://")):
        raise UserError("DATABASE_URL should start with postgres://. Unset it to use SQLite.")
    DATABASES = {"default": dj_database_url.parse(_database_url, conn_health_checks=True)}
    DATABASES["default"].setdefault("OPTIONS", {})["pool"] = {
        "min_size": 1,
        "max_size": PAGE_THREADS + ACT_THREADS + JOB_THREADS + SOCKET_THREADS + 2,
        "timeout": 10,
    }
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": HOME / "relylab.sqlite3",
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                # A transaction that takes the write lock at once waits its turn; one that
                # upgrades to it later fails.
                "transaction_mode": "IMMEDIATE",
                "timeout": 30,
                # secure_delete overwrites what a withdrawal deletes.
                "init_command": (
                    "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON;"
                ),
            },
        }
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = os.environ.get("REDIS_URL", "")
CELERY_BROKER_URL = REDIS_URL or "memory://"
CELERY_BEAT_SCHEDULE_FILENAME = str(HOME / "celery-schedule")

CHANNEL_LAYERS: dict[str, Any] = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}
if REDIS_URL:
    # Publish and subscribe stores nothing, which suits hints.
    CHANNEL_LAYERS["default"] = {
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        "CONFIG": {"hosts": [REDIS_URL], "prefix": "relylab"},
    }
# How long an open monitor waits for a hint before it looks anyway.
MONITOR_POLL_SECONDS = 5

INSTALLED_APPS = [
    "unfold",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "core",
    "stimuli",
    "experiments",
    "participants",
    "participants.recruiters",
    "participants.admission",
    "participants.prolific",
    "participants.pay",
    "participants.quality",
    "participants.rights",
    "analysis",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000  # the form of a long survey has thousands

ROOT_URLCONF = "config.urls"
LOGIN_REDIRECT_URL = "admin:index"

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]

# templates/ and static/ lie beside this package in a checkout, and inside it in a wheel.
_package = Path(__file__).resolve().parent
ASSETS = _package if (_package / "templates").is_dir() else _package.parent

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

STATIC_URL = "static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # so there is no collectstatic step to forget
MEDIA_ROOT = HOME / "media"

TIME_ZONE = "UTC"
LOCALE_PATHS = [HOME / "locale"]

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

UNFOLD = look.UNFOLD
