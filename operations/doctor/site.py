"""The site as participants reach it, through the proxy. Only RELYLAB_URL is ever contacted."""

import ssl
from base64 import b64encode
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path
from secrets import token_bytes
from urllib.parse import urlsplit

import httpx
from django.conf import settings
from django.contrib.staticfiles import finders
from django.templatetags.static import static
from django.utils import timezone

from core.addresses import absolute
from operations.doctor.findings import (
    SECONDS_TO_WAIT,
    Finding,
    Findings,
    advice,
    counted,
    fault,
    ok,
    reason,
)

STATIC_FILE = "participant/icon.svg"
SOCKET = "/admin/experiments/study/0/monitor/socket/"
RENEW_WITHIN = timedelta(days=14)


def address() -> Findings:
    parts = urlsplit(settings.PUBLIC_URL)
    remedy = "Put the site behind a proxy that adds TLS, and set RELYLAB_URL to its https address."
    if not settings.PUBLIC_URL:
        yield advice(
            "RELYLAB_URL isn't set, which suits a pilot or a lab room.",
            f"For a public launch: {remedy[0].lower()}{remedy[1:]}",
        )
    elif parts.scheme == "https":
        yield ok(f"{settings.PUBLIC_URL} is encrypted.")
    else:
        yield (advice if _is_local(parts.hostname or "") else fault)(
            f"{settings.PUBLIC_URL} isn't encrypted, so others on the network can read passwords "
            "and responses.",
            remedy,
        )


def _is_local(host: str) -> bool:
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".local", ".localhost", ".internal", ".lan"))


def reachable() -> Findings:
    if not settings.PUBLIC_URL:
        return
    trusted = ssl.create_default_context()  # the system's authorities, or SSL_CERT_FILE's
    with httpx.Client(verify=trusted, trust_env=False, timeout=SECONDS_TO_WAIT) as client:
        try:
            with client.stream("GET", f"{settings.PUBLIC_URL}/healthz") as reply:
                tls = reply.extensions["network_stream"].get_extra_info("ssl_object")
                expiry = _expiry(tls.getpeercert()) if tls else None
                healthy = reply.read() == b"ok\n"
            yield ok("The site answers at its address.") if healthy else _unhealthy(reply)
            if expiry:
                yield expiry
            if healthy:
                yield _static_files(client)
                yield _sockets(client)
        except httpx.HTTPError as error:
            yield _unreachable(error)


def _unreachable(error: httpx.HTTPError) -> Finding:
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        why = reason(error).partition("verify failed: ")[2].partition(" (_ssl")[0].rstrip(".")
        return fault(
            f"The site's certificate isn't trusted ({why}), so browsers will warn people away.",
            "Give the proxy a current certificate for this name, with its whole chain. If your "
            "own authority signed it, name that authority's file in SSL_CERT_FILE.",
        )
    return fault(
        f"{settings.PUBLIC_URL} can't be reached from this computer ({reason(error)}).",
        "Check that the server and the proxy are running, that the name points to the proxy, "
        "and that no firewall is in the way.",
    )


def _unhealthy(reply: httpx.Response) -> Finding:
    if reply.is_redirect:
        remedy = "Set RELYLAB_URL to where people end up, and let them in with no sign-in page."
    elif reply.status_code == httpx.codes.BAD_REQUEST:
        remedy = "Have the proxy pass on the Host header, and give the server this RELYLAB_URL."
    elif reply.is_server_error:
        remedy = "Check that the server and its database are running, and the proxy's port for it."
    else:
        remedy = "Have the proxy send everything under this address to `relylab serve`."
    return fault(
        f"{reply.url} answers with HTTP {reply.status_code}, and not relylab's 'ok'.", remedy
    )


def _expiry(certificate: dict[str, str]) -> Finding:
    start, end = (
        datetime.fromtimestamp(ssl.cert_time_to_seconds(certificate[field]), UTC)
        for field in ("notBefore", "notAfter")
    )
    left = end - timezone.now()
    # Some certificates are meant to last only days, and are renewed with a third of that left.
    if left > min(RENEW_WITHIN, (end - start) / 4):
        return ok(f"The certificate lasts until {end:%Y-%m-%d}.")
    within = counted(left.days + 1, "day")
    return advice(
        f"The certificate expires within {within}, and browsers will then warn people away.",
        "Renew it. If the proxy should do that by itself, its log says why it hasn't.",
    )


def _static_files(client: httpx.Client) -> Finding:
    reply = client.get(absolute(None, static(STATIC_FILE)))
    if reply.content == Path(str(finders.find(STATIC_FILE))).read_bytes():
        return ok("Its scripts and styles are served.")
    return fault(
        f"{reply.url} answers with HTTP {reply.status_code}, and not relylab's file, so "
        "participants would see an empty page.",
        "Have the proxy send /static/ to `relylab serve`, like everything else.",
    )


def _sockets(client: httpx.Client) -> Finding:
    handshake = {
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": b64encode(token_bytes(16)).decode(),
    }
    # The server refuses a stranger's socket with a bare 403. Stripped of its upgrade, the
    # request is sent to sign in; and a proxy's own refusal has a page.
    try:
        reply = client.get(settings.PUBLIC_URL + SOCKET, headers=handshake)
        if reply.status_code == httpx.codes.FORBIDDEN and not reply.content:
            return ok("WebSockets get through.")
    except httpx.HTTPError:
        pass
    return advice(
        "WebSockets don't get through, so the monitor updates only every few seconds.",
        "Have the proxy pass on the Upgrade and Connection headers.",
    )
