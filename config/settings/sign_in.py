"""How researchers sign in."""

SIGN_IN_APPS = ["core.signin"]
SIGN_IN_MIDDLEWARE: list[str] = []

LOGIN_REDIRECT_URL = "admin:index"

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]
