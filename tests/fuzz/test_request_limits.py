"""Requests that would fill the disk, or that once crashed Django."""

import io
import os

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import MULTIPART_CONTENT
from django.urls import reverse

from stimuli.uploads import find_upload, keep_upload

pytestmark = pytest.mark.django_db
UPLOAD = "/admin/stimuli/bank/add/"


class Unread(io.BytesIO):
    def read(self, *_):
        raise AssertionError("the body was read")


def announce(client, path, size, kind=MULTIPART_CONTENT):
    about = {"REQUEST_METHOD": "POST", "CONTENT_TYPE": kind, "CONTENT_LENGTH": str(size)}
    return client.request(PATH_INFO=path, **about, **{"wsgi.input": Unread()})


@pytest.mark.parametrize("path", ["/admin/login/", "/withdraw/", "/s/a/start", "/join/a/", UPLOAD])
def test_a_strangers_large_form_is_refused_unread(client, path):
    assert "at most 2,621,440 bytes" in announce(client, path, 2_621_441).text


def test_a_researchers_form_has_limits_too(admin_client):
    assert "at most 1,001 MB" in announce(admin_client, UPLOAD, 1_001_000_001).text
    typed = announce(admin_client, UPLOAD, 3_000_000, "application/x-www-form-urlencoded")
    assert typed.status_code == announce(admin_client, "/withdraw/", 3_000_000).status_code == 413


def test_a_researcher_can_upload_more_than_a_stranger(admin_client):
    file = SimpleUploadedFile("items.csv", b"x" * 3_000_000)
    assert (
        admin_client.post(reverse("admin:stimuli_bank_upload"), {"file": file}).status_code == 302
    )


def test_only_the_latest_ten_uploads_wait(settings, tmp_path):
    settings.HOME = tmp_path
    others = keep_upload(SimpleUploadedFile("a.csv", b"a"), user_id=2)
    os.utime(others.path, (0, 0))
    kept = []
    for second in range(1, 13):
        kept.append(keep_upload(SimpleUploadedFile("a.csv", b"a"), user_id=1))
        os.utime(kept[-1].path, (second, second))
    assert [bool(find_upload(each.key, user_id=1)) for each in kept] == [False] * 2 + [True] * 10
    assert others.path.exists()


@pytest.mark.parametrize("parameter", ["charset=hex", "charset=undefined", "a*=nothing''%41"])
def test_the_server_ignores_a_requests_own_codec(site, parameter):
    kind = f"application/x-www-form-urlencoded; {parameter}"
    assert site.request("GET", "/s/nowhere/back/?ticket=%41", content_type=kind).status == 403
