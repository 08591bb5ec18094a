"""Someone at the door, and the app on their phone."""

import hmac
import re
from base64 import b32decode

from django.db import connection
from django.test import Client
from django.utils import timezone

from core import audit
from tests.support.teams import PASSWORD

KEY = b"12345678901234567890"
CODE_PAGE, OWN_PAGE, SET_UP = (
    "/admin/login/code/",
    "/admin/two-factor/",
    "/admin/two-factor/set-up/",
)


def app_code(key=KEY, steps_ahead=0):
    """Worked out from RFC 4226 here, apart from the library that the site uses."""
    step = int(timezone.now().timestamp()) // 30 + steps_ahead
    digest = hmac.digest(key, step.to_bytes(8), "sha1")
    start = digest[-1] % 16
    return f"{int.from_bytes(digest[start : start + 4]) % 2**31 % 10**6:06}"


def key_on(html):
    return b32decode(re.search(r'id="key">(.+?)<', html)[1].replace(" ", ""))


def codes_on(html):
    return re.findall(r"<li>(\w{6}-\w{6}-\w{6})</li>", html)


def history(user):
    return [str(deed) for deed in audit.history(user).reverse()]


def whole_database():
    with connection.cursor() as cursor:
        tables = connection.introspection.django_table_names()
        return repr(
            [(cursor.execute(f"SELECT * FROM {each}"), cursor.fetchall()) for each in tables]
        )


class Visitor(Client):
    def __init__(self, address="192.0.2.1"):
        super().__init__(REMOTE_ADDR=address)

    def give_password(self, name="ann", password=PASSWORD, query=""):
        return self.post(f"/admin/login/{query}", {"username": name, "password": password})

    def mistype(self, times, name="ann"):
        return [self.give_password(name, "wrong").status_code for _ in range(times)]

    def give_code(self, code):
        return self.post(CODE_PAGE, {"code": code})

    def sign_in(self, code):
        self.give_password()
        self.give_code(code)
        return self

    @property
    def is_in(self):
        return self.get("/admin/password_change/done/").status_code == 200
