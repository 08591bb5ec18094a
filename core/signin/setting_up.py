"""Setting up an app, which is the same while signing in as on the account's own page."""

import secrets
from typing import Any

from django.contrib.auth.models import User
from django.http import HttpRequest
from django.utils.crypto import salted_hmac
from django.utils.safestring import mark_safe

from core.signin import totp, two_factor
from core.signin.forms import AppForm

SEED = "authenticator seed"


def proposed_key(request: HttpRequest, user: User) -> bytes:
    """The same after a reload. The session, which is stored, holds nothing that gives it away."""
    seed = f"{user.pk} {request.session.setdefault(SEED, secrets.token_hex())}"
    return salted_hmac("relylab.totp", seed, algorithm="sha256").digest()[: totp.KEY_BYTES]


def page_context(request: HttpRequest, form: AppForm) -> dict[str, Any]:
    import segno  # no other page needs it

    # The site's name tells two installations apart in the app, where a colon would end the name.
    site = request.get_host().partition(":")[0]
    link = totp.for_scanning(form.key, f"{form.user.username}@{site}")
    picture = segno.make_qr(link).svg_inline(omitsize=True, light="#fff")
    return {
        "form": form,
        "link": link,
        "picture": mark_safe(picture),
        "key": totp.for_typing(form.key),
    }


def finish(request: HttpRequest, form: AppForm) -> list[str]:
    """Returns the recovery codes."""
    del request.session[SEED]
    request.session.cycle_key()  # a copy of this session's cookie is one of the others
    session = request.session.session_key
    return two_factor.turn_on(form.user, key=form.key, step=form.step, session=session)
