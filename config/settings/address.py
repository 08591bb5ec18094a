"""Where people reach this site, and the proxies that they come through."""

import os
import re
from ipaddress import ip_network

from relylab.errors import UserError

# Without it, the site answers on any name, as a lab room needs.
PUBLIC_URL = os.environ.get("RELYLAB_URL", "").strip().rstrip("/")
ALLOWED_HOSTS = ["*"]
_path = ""
if PUBLIC_URL:
    _public = re.fullmatch(
        r"(https?)://([-\w.]+|\[[\da-f:.]+\])(:\d+)?((?:/[-\w~][-\w~.]*)*)",
        PUBLIC_URL,
        re.ASCII | re.IGNORECASE,
    )
    if not _public:
        raise UserError(
            "RELYLAB_URL should be an address such as https://study.example.org or "
            "https://example.org/lab/relylab, in plain ASCII and with no query."
        )
    _scheme, _host, _port, _path = _public.groups("")
    _scheme, _host = _scheme.lower(), _host.lower()
    if (_scheme, _port) in (("http", ":80"), ("https", ":443")):
        _port = ""  # as browsers write an Origin
    PUBLIC_URL = f"{_scheme}://{_host}{_port}{_path}"
    ALLOWED_HOSTS = [_host, "localhost", "127.0.0.1", "[::1]"]
    CSRF_TRUSTED_ORIGINS = [f"{_scheme}://{_host}{_port}"]
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _scheme == "https"

STATIC_URL = f"{_path}/static/"
if _path:
    FORCE_SCRIPT_NAME = _path
    # The host's other sites shouldn't get our cookies, and theirs may have Django's usual names.
    SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = f"{_path}/"
    SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "relylab-sessionid", "relylab-csrftoken"
    # The cookie for messages can't be given a path.
    MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

# Only these are believed when they say who a request is from, and whether it came over TLS.
try:
    PROXIES = [
        str(ip_network(each, strict=False))
        for each in (os.environ.get("RELYLAB_PROXIES") or "127.0.0.1 ::1").replace(",", " ").split()
    ]
except ValueError as error:
    raise UserError(
        f"RELYLAB_PROXIES: {error}. List your proxies' addresses, such as 10.1.2.3, 10.1.4.0/24."
    ) from error
