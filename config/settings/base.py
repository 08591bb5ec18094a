"""The apps, their files and the outside services."""

import os
from pathlib import Path

import django_stubs_ext

from config import look
from config.settings.home import HOME
from config.settings.sign_in import SIGN_IN_APPS
from core.secrets import stored_secret

django_stubs_ext.monkeypatch()  # lets Django's classes take type arguments

SECRET_KEY = os.environ.get("RELYLAB_SECRET_KEY") or stored_secret(HOME / "secret-key")
DEBUG = os.environ.get("RELYLAB_DEBUG") == "1"

# Outside services. These are set only to put a mock or a proxy in a service's place.
PROLIFIC_API = os.environ.get("RELYLAB_PROLIFIC_API", "https://api.prolific.com")
PROLIFIC_APP = os.environ.get("RELYLAB_PROLIFIC_APP", "https://app.prolific.com")
MTURK_ORIGINS = os.environ.get(
    "RELYLAB_MTURK_ORIGINS", "https://www.mturk.com https://workersandbox.mturk.com"
).split()
SONA_ORIGINS = os.environ.get("RELYLAB_SONA_ORIGINS", "https://*.sona-systems.com").split()

INSTALLED_APPS = [
    "unfold",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    *SIGN_IN_APPS,
    "core",
    "stimuli",
    "stimuli.llm",
    "stimuli.llm.advice",
    "stimuli.llm.distortion",
    "experiments",
    "participants",
    "participants.recruiters",
    "participants.admission",
    "participants.lobby",
    "participants.rooms",
    "participants.panel",
    "participants.prolific",
    "participants.pay",
    "participants.quality",
    "participants.rights",
    "participants.model_player",
    "analysis",
    "analysis.llm",
    "analysis.policy",
    "analysis.population",
    "analysis.recordings",
    "operations",
]

ROOT_URLCONF = "config.urls"

# templates/ and static/ lie beside `config` in a checkout, and inside it in a wheel.
_package = Path(__file__).resolve().parent.parent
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

STATICFILES_DIRS = [ASSETS / "static"]
MEDIA_ROOT = HOME / "media"

TIME_ZONE = "UTC"
LOCALE_PATHS = [HOME / "locale"]

UNFOLD = look.UNFOLD
