"""Where people reach this site."""

import os
from urllib.parse import urlsplit

# Without it, the site answers on any name, as a lab room needs.
PUBLIC_URL = os.environ.get("RELYLAB_URL", "").rstrip("/")
ALLOWED_HOSTS = ["*"]
if PUBLIC_URL:
    _public = urlsplit(PUBLIC_URL)
    ALLOWED_HOSTS = [_public.hostname or "", "localhost", "127.0.0.1", "[::1]"]
    CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"]
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _public.scheme == "https"

STATIC_URL = "static/"
