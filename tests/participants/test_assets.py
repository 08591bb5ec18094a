"""Participants' scripts and styles: compressed, kept for good, and never of two editions."""

import gzip
import re
import shutil

import pytest
from asgiref.sync import async_to_sync
from asgiref.testing import ApplicationCommunicator

from participants import assets
from participants.assets_first import assets_first
from tests.conftest import ROOT
from tests.support.database import Person, opened

pytestmark = pytest.mark.django_db

GZIP = {"Accept-Encoding": "gzip, deflate, br"}
RUN_JS = (ROOT / "static/participant/run.js").read_bytes()


def addresses(client, run):
    return set(re.findall(r'"(/static/[^"]+)"', client.get(run.get_absolute_url()).text))


@pytest.fixture
def upgrade(settings, tmp_path):
    """Change one module, and read the files again as a new process would."""

    def change():
        shutil.copytree(ROOT / "static/participant", tmp_path / "static/participant")
        with (tmp_path / "static/participant/clock.js").open("a") as file:
            file.write("// new")
        settings.ASSETS = tmp_path
        assets._read.cache_clear()

    yield change
    assets._read.cache_clear()


def test_an_upgrade_moves_every_address_and_the_old_ones_get_nothing_new(client, upgrade):
    run = Person(opened()).run
    old = addresses(client, run)
    assert len(old) > 20
    upgrade()
    new = addresses(client, run)
    assert not old & new
    for response in map(client.get, new):
        assert (response.status_code, "immutable" in response["Cache-Control"]) == (200, True)
    for response in map(client.get, old):
        assert (response.status_code, response["Cache-Control"]) == (404, "no-store")


def test_the_run_page_is_compressed_and_holds_no_secret(client):
    study = opened()
    one, other = (Person(study, name).run.get_absolute_url() for name in ("one", "other"))
    response = client.get(f"{one}?guess=1", headers=GZIP)
    assert response["Content-Encoding"] == "gzip"
    assert gzip.decompress(response.content) == client.get(other).content
    # This one repeats its query, beside the browser's mark.
    assert "Content-Encoding" not in client.get("/s/study/?participant=one", headers=GZIP)


def test_only_a_run_from_mturk_may_post_to_another_site(client, settings):
    settings.MTURK_ORIGINS = ["http://turk.test"]
    opened()
    for query, allowed in {
        "participant": "'self'",
        "workerId": "'self' https: http://turk.test",
    }.items():
        response = client.post(f"/s/study/start?{query}=W1", follow=True)
        assert f"form-action {allowed}" in response["Content-Security-Policy"].split("; ")


@pytest.mark.parametrize("encoding", ["gzip", "identity"])
def test_the_server_answers_as_django_does_without_calling_it(client, encoding):
    address = assets.current().address("participant/run.js")

    @async_to_sync
    async def fetch():
        headers = [(b"accept-encoding", encoding.encode())]
        scope = {"type": "http", "method": "GET", "path": address, "headers": headers}
        server = ApplicationCommunicator(assets_first(None), scope)
        return await server.receive_output(60), await server.receive_output(60)

    start, end = fetch()
    assert (gzip.decompress(end["body"]) if encoding == "gzip" else end["body"]) == RUN_JS
    djangos = client.get(address, headers={"Accept-Encoding": encoding})
    assert djangos.content == end["body"]
    assert {(name.decode(), value.decode()) for name, value in start["headers"]} <= {
        (name.lower(), value) for name, value in djangos.items()
    }


def test_the_addresses_without_an_edition_still_work(client):
    assert client.get("/static/participant/run.js").getvalue() == RUN_JS
    consent = (ROOT / "experiments/paradigms/consent.js").read_bytes()
    assert client.get("/paradigms/consent.js").content == consent
    assert client.get("/paradigms/consent.css").status_code == 404
