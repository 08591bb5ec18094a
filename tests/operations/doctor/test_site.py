"""The site's address, with a real server and with proxies that are set up wrongly."""

import socket
import ssl
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from operations.doctor import site as doctor
from tests.operations.doctor.said import levels, said

HEALTHY = {"/healthz": (200, b"ok\n")}


@contextmanager
def proxy(pages, certificate=None):
    """Yields its address. Any other page is one of its own."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = pages.get(self.path, (403, b"<h1>Forbidden</h1>"))
            self.send_response(status)
            self.send_header("Location", "/sign-in")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http{'s' if certificate else ''}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def write_certificate(file, days_left, days_in_all):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=test")
    end = datetime.now(UTC) + timedelta(days=days_left)
    made = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, end - timedelta(days_in_all), end)
        .add_extension(
            x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False
        )
        .sign(key, hashes.SHA256())
    )
    pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    private = key.private_bytes(pem, form, serialization.NoEncryption())
    file.write_bytes(private + made.public_bytes(pem))


@pytest.mark.parametrize(
    ("url", "level"),
    [
        ("", "advice"),
        ("http://192.168.1.5:8000", "advice"),
        ("http://lab-pc:8000", "advice"),
        ("http://study.example.org", "fault"),
        ("https://example.org/lab", "ok"),
    ],
)
def test_a_public_address_must_be_encrypted(settings, url, level):
    settings.PUBLIC_URL = url
    assert levels(doctor.address) == {level}  # which contacts nothing


def test_a_real_server_passes(settings, site):
    settings.PUBLIC_URL = site.url
    assert levels(doctor.reachable) == {"ok"}
    assert "WebSockets get through" in said(doctor.reachable, "ok")


@pytest.mark.parametrize(
    ("status", "remedy"),
    [(200, "send everything"), (302, "end up"), (400, "Host header"), (502, "are running")],
)
def test_something_else_answers(settings, status, remedy):
    with proxy(
        {"/healthz": (status, b"Welcome"), "/sign-in": (200, b"ok\n")}
    ) as settings.PUBLIC_URL:
        assert remedy in said(doctor.reachable, "fault")


def test_a_proxy_that_passes_neither_files_nor_sockets(settings):
    with proxy(HEALTHY) as settings.PUBLIC_URL:
        assert "/static/participant/icon.svg answers" in said(doctor.reachable, "fault")
        assert "WebSockets don't" in said(doctor.reachable, "advice")


def test_a_site_that_never_answers(settings, monkeypatch):
    monkeypatch.setattr(doctor, "SECONDS_TO_WAIT", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.PUBLIC_URL = f"http://127.0.0.1:{silent.getsockname()[1]}"
        assert "can't be reached" in said(doctor.reachable, "fault")


@pytest.mark.parametrize(
    ("left", "in_all", "trusted", "level", "words"),
    [
        (60, 90, True, "ok", "lasts until"),
        (3, 6, True, "ok", "lasts until"),
        (2.5, 90, True, "advice", "expires within 3 days"),
        (-1, 90, True, "fault", "(certificate has expired)"),
        (60, 90, False, "fault", "isn't trusted (self"),
    ],
)
def test_certificates(settings, monkeypatch, tmp_path, left, in_all, trusted, level, words):
    write_certificate(file := tmp_path / "site.pem", left, in_all)
    if trusted:
        monkeypatch.setenv("SSL_CERT_FILE", str(file))
    with proxy(HEALTHY, file) as settings.PUBLIC_URL:
        assert words in said(doctor.reachable, level)
