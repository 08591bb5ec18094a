"""What an https RELYLAB_URL turns on, behind each kind of proxy."""

import runpy
import sys
from io import StringIO

import pytest
from django.core.management import call_command
from django.test import Client

from relylab.errors import UserError

pytestmark = pytest.mark.django_db

OWN_HOST, SUB_PATH = "https://study.example.org", "https://www.example.org/lab"
PLAIN = {"Host": "study.example.org", "X-Forwarded-Proto": "http"}


@pytest.fixture
def configure(settings, monkeypatch):
    """Take up the settings that this environment would give."""

    def make(url, **environment):
        for name, value in (environment | {"RELYLAB_URL": url}).items():
            monkeypatch.setenv(name, value)
        address = runpy.run_path(sys.modules["config.settings.address"].__file__)
        monkeypatch.setattr("config.settings.address.PUBLIC_URL", address["PUBLIC_URL"])
        values = address | runpy.run_path(sys.modules["config.settings.security"].__file__)
        for name in filter(str.isupper, values):
            setattr(settings, name, values[name])

    return make


@pytest.mark.parametrize(
    ("url", "days", "silenced", "hsts"),
    [
        (OWN_HOST, "", 0, "max-age=15552000; includeSubDomains; preload"),
        (OWN_HOST, "0", 1, None),
        (SUB_PATH, "", 1, None),
        (SUB_PATH, "1", 2, "max-age=86400"),
    ],
)
def test_the_deployment_check_is_clean_and_hsts_spares_a_shared_host(
    configure, url, days, silenced, hsts
):
    configure(url, RELYLAB_HSTS_DAYS=days)
    call_command("check", deploy=True, fail_level="WARNING", stdout=(said := StringIO()))
    assert f"no issues ({silenced} silenced)" in said.getvalue()
    response = Client().get("/healthz", secure=True, headers={"Host": url.split("/")[2]})
    assert response.status_code == 200
    assert response.get("Strict-Transport-Security") == hsts


def test_days_that_are_no_number_are_refused(configure):
    with pytest.raises(UserError, match="RELYLAB_HSTS_DAYS"):
        configure(OWN_HOST, RELYLAB_HSTS_DAYS="a year")


@pytest.mark.parametrize("url", [OWN_HOST, SUB_PATH])
def test_a_plain_visit_is_sent_to_https(configure, url):
    configure(url)
    headers = PLAIN | {"Host": url.split("/")[2]}
    response = Client().get("/s/study/?participant=a%20b", headers=headers)
    assert (response.status_code, response.url) == (302, f"{url}/s/study/?participant=a%20b")


@pytest.mark.parametrize(
    ("path", "headers"),
    [
        pytest.param("/withdraw/", PLAIN | {"X-Forwarded-Proto": "https"}, id="a proxy that says"),
        pytest.param("/withdraw/", {"Host": "study.example.org"}, id="a proxy that doesn't"),
        pytest.param("/withdraw/", PLAIN | {"Sec-Fetch-Mode": "navigate"}, id="a second proxy"),
        pytest.param("/withdraw/", {"Host": "127.0.0.1:8000"}, id="a direct call"),
        pytest.param("/healthz", PLAIN, id="a health check"),
    ],
)
def test_nothing_else_is_redirected(configure, path, headers):
    configure(OWN_HOST)
    assert Client().get(path, headers=headers).status_code == 200


@pytest.mark.parametrize("url", ["", "http://study.example.org"])
def test_a_site_on_plain_http_stays_there(configure, url):
    configure(url)
    assert Client().get("/withdraw/", headers=PLAIN).status_code == 200
    assert "Strict-Transport-Security" not in Client().get("/withdraw/", secure=True, headers=PLAIN)
