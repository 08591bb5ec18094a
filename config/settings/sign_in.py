"""How researchers sign in."""

import os

from relylab.errors import UserError

SIGN_IN_APPS = ["core.signin"]
SIGN_IN_MIDDLEWARE = ["core.signin.middleware.AskToWait"]

_required = os.environ.get("RELYLAB_REQUIRE_TWO_FACTOR", "")
if _required not in ("", "0", "1"):  # "true" must not quietly mean no
    raise UserError(f"RELYLAB_REQUIRE_TWO_FACTOR is '{_required}'. Set it to 1, or to 0.")
REQUIRE_TWO_FACTOR = _required == "1"
if REQUIRE_TWO_FACTOR:
    AUTHENTICATION_BACKENDS = ["core.signin.backends.TwoFactorRequired"]

LOGIN_REDIRECT_URL = "admin:index"

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]
