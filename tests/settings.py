"""The product's settings, pointed away from any real data that the shell names."""

import atexit
import os
import shutil
import tempfile

_home = tempfile.mkdtemp(prefix="relylab-test-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)

for _name in [name for name in os.environ if name.startswith("RELYLAB_") or name == "REDIS_URL"]:
    del os.environ[_name]
os.environ["RELYLAB_HOME"] = _home
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
# So that a test which forgets its mock can't reach a real service.
for _name in ("PROLIFIC_API", "PROLIFIC_APP", "MTURK_ORIGINS", "SONA_ORIGINS"):
    os.environ[f"RELYLAB_{_name}"] = "http://127.0.0.1:9"

from config.settings import *  # noqa: E402, F403
from config.settings import DATABASES  # noqa: E402

if not os.environ["DATABASE_URL"]:
    # A file, as in real use: an in-memory database locks differently between threads.
    DATABASES["default"]["TEST"] = {"NAME": f"{_home}/test.sqlite3"}

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or each test's client first lists every static file
