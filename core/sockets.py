"""What the admin's WebSockets share: who is at the other end, and a way to the database."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from typing import Any, TypeVar

from asgiref.sync import sync_to_async
from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.db import connection
from django.http import HttpRequest, parse_cookie

from core.addresses import use_sub_path

T = TypeVar("T")
Scope = Mapping[str, Any]

# Threads of their own bound the connections, and keep watchers out of participants' way.
_threads = ThreadPoolExecutor(settings.SOCKET_THREADS, thread_name_prefix="socket")


async def with_database(work: Callable[[], T]) -> T:
    """Do the work off the server's loop, and hold no connection afterwards."""

    def work_and_close() -> T:
        use_sub_path()
        try:
            return work()
        finally:
            connection.close()

    return await sync_to_async(work_and_close, thread_sensitive=False, executor=_threads)()


def from_this_site(scope: Scope) -> bool:
    """Any site's page can open a socket with our cookies, and only its Origin gives it away.

    Channels' own check goes by ALLOWED_HOSTS, which in a lab room allows every name.
    """
    host = _header(scope, b"host")
    ours = [f"http://{host}", f"https://{host}", *settings.CSRF_TRUSTED_ORIGINS]
    return _header(scope, b"origin") in ours


def researcher(scope: Scope) -> User | None:
    """Read afresh at each call, since a socket can outlast its session and its user's rights."""
    key = parse_cookie(_header(scope, b"cookie")).get(settings.SESSION_COOKIE_NAME)
    request = HttpRequest()
    request.session = import_module(settings.SESSION_ENGINE).SessionStore(key)
    user = get_user(request)
    return user if isinstance(user, User) and user.is_active and user.is_staff else None


def _header(scope: Scope, name: bytes) -> str:
    return str(dict(scope["headers"]).get(name, b"").decode("latin-1"))
