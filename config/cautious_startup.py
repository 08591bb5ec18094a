"""Bring Django up for `relylab doctor`: making no file, and doing without any malformed setting."""

import os
import secrets
import sys
from importlib import import_module

import django
from django.apps import apps
from django.conf import settings

from operations.doctor.findings import Finding, fault
from relylab.errors import UserError

KEY = "RELYLAB_SECRET_KEY"


def start_cautiously() -> dict[str, Finding]:
    """What is wrong with each variable that had to be left out."""
    if apps.ready:
        return {}
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    key_is_stored = not os.environ.get(KEY)
    if key_is_stored:
        os.environ[KEY] = secrets.token_urlsafe(50)  # or loading the settings would store one

    malformed = {}
    while error := _try_settings():
        name = _culprit(error)
        malformed[name] = _finding(name, error)
        del os.environ[name]
    if key_is_stored and (problem := _use_stored_key()):
        malformed[KEY] = problem

    database = settings.DATABASES["default"]
    if "sqlite" in database["ENGINE"]:
        database["OPTIONS"]["init_command"] = "PRAGMA query_only=ON"
    django.setup()
    return malformed


def _try_settings(without: str = "") -> Exception | None:
    for module in [name for name in sys.modules if name.startswith("config.settings")]:
        del sys.modules[module]
    aside = {without: os.environ.pop(without)} if without else {}
    try:
        import_module("config.settings")
    except Exception as error:
        return error
    finally:
        os.environ.update(aside)
    return None


def _culprit(error: Exception) -> str:
    """The variable without which this error goes away. Those that it names are tried first."""
    names = {name for name in os.environ if name.startswith("RELYLAB_")} - {KEY}
    names |= {"DATABASE_URL", "REDIS_URL"} & os.environ.keys()
    for name in sorted(names, key=lambda name: (name not in str(error), name)):
        if str(_try_settings(without=name)) != str(error):
            return name
    raise error


def _finding(name: str, error: Exception) -> Finding:
    if isinstance(error, UserError):
        return fault(f"relylab can't start with this {name}.", str(error))
    # The error itself may quote a password.
    remedy = "Correct it."
    if name.endswith("_URL"):
        remedy += " In a password, write characters such as @ / ? # as %40 %2F %3F %23."
    return fault(f"{name} can't be read, so relylab can't start.", remedy)


def _use_stored_key() -> Finding | None:
    file = settings.HOME / "secret-key"
    try:
        settings.SECRET_KEY = file.read_text().strip() or settings.SECRET_KEY
    except (FileNotFoundError, NotADirectoryError):
        pass  # the server would make a new one too
    except (OSError, UnicodeError):
        return fault(
            f"{file} can't be read, so relylab can't start.",
            "Use the account that owns it. If it is damaged, put back a copy.",
        )
    return None
