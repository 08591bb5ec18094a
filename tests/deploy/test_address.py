"""RELYLAB_URL and RELYLAB_PROXIES, from the environment to what a view is told."""

import asyncio
import runpy

import pytest

from config import sub_path
from config.cli.serve import server_config
from relylab.errors import UserError


@pytest.fixture
def read(monkeypatch):
    def read(**variables):
        for name in ("URL", "PROXIES"):
            monkeypatch.setenv(f"RELYLAB_{name}", variables.get(name, ""))
        return runpy.run_path("config/settings/address.py")

    return read


def seen_through(wrap, **scope):
    async def application(scope, receive, send):
        seen.update(scope)

    seen = {}
    asyncio.run(wrap(application)({"type": "http", **scope}, None, None))
    return seen


def test_an_address_is_read_as_a_browser_would_write_it(read):
    found = read(URL="HTTPS://Uni.Example:443/~Lab/relylab/")
    assert found["PUBLIC_URL"] == "https://uni.example/~Lab/relylab"
    assert found["CSRF_TRUSTED_ORIGINS"] == ["https://uni.example"]
    assert found["SESSION_COOKIE_PATH"] == "/~Lab/relylab/"
    assert "FORCE_SCRIPT_NAME" not in read(URL="http://[::1]:8000/")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("URL", "study.example.org"), ("URL", "ftp://a.example"), ("URL", "https://")],
        *[("URL", f"https://a.example/{path}") for path in ("?a=b", "a b", "..", "/a")],
        *[("PROXIES", "*"), ("PROXIES", "proxy.example.org"), ("PROXIES", "10.0.0.0/33")],
    ],
)
def test_a_mistake_is_named(read, name, value):
    with pytest.raises(UserError, match=f"RELYLAB_{name}"):
        read(**{name: value})


@pytest.mark.parametrize(
    ("proxies", "peer", "forwarded", "expected"),
    [
        ("", "127.0.0.1", "203.0.113.9", ("203.0.113.9", "https")),
        ("", "::1", "192.0.2.1, 203.0.113.9", ("203.0.113.9", "https")),
        ("", "10.0.0.5", "203.0.113.9", ("10.0.0.5", "http")),
        (
            "10.0.0.5, 10.1.0.0/16",
            "10.0.0.5",
            "192.0.2.1, 203.0.113.9, 10.1.2.3",
            ("203.0.113.9", "https"),
        ),
        ("10.0.0.5", "127.0.0.1", "203.0.113.9", ("127.0.0.1", "http")),
    ],
)
def test_only_our_proxies_are_believed(read, settings, proxies, peer, forwarded, expected):
    def as_served(application):
        config = server_config(application)
        config.load()
        return config.loaded_app

    settings.PROXIES = read(PROXIES=proxies)["PROXIES"]
    headers = [(b"x-forwarded-for", forwarded.encode()), (b"x-forwarded-proto", b"https")]
    seen = seen_through(as_served, client=(peer, 1), scheme="http", headers=headers)
    assert (seen["client"][0], seen["scheme"]) == expected


@pytest.mark.parametrize(
    ("path", "inner"),
    [
        *[("/lab/r/a/act", "/r/a/act"), ("/r/a/act", "/r/a/act"), ("/lab", "/")],
        *[("/label/", "/label/"), ("/lab/lab/", "/lab/")],
    ],
)
def test_the_sub_path_comes_off_once_if_it_is_there(path, inner):
    assert seen_through(lambda each: sub_path.under("/lab", each), path=path)["path"] == inner
