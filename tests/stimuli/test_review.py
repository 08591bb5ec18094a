import io
import os
import time
import zipfile

import PIL.Image
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from stimuli.banks import bank_items, bank_names, get_bank
from stimuli.uploads import KEPT_SECONDS

pytestmark = pytest.mark.django_db

GERMAN = "Frage;Lösung;KI\r\nWo liegt <b>Köln</b>?;am Rhein;an der Elbe\r\n".encode("cp1252")
PLAIN = b"question,answer\nTwo?,2\n"


def upload(client, content, name="items.csv"):
    file = SimpleUploadedFile(name, content)
    return client.post(reverse("admin:stimuli_bank_upload"), {"file": file}, follow=True)


def send(page, roles=None, **fields):
    """Submit a review page as it stands, but for these columns' roles and these fields."""
    review = page.context["review"]
    data = {"shown": review.signature, "name": "quiz"}
    for field in review.columns or []:
        data[field.name] = (roles or {}).get(field.label, field.value())
    return page.client.post(page.request["PATH_INFO"], data | fields, follow=True)


def waiting(uploads):
    return [path.name for path in uploads.glob("*/*/*")]


def test_a_file_with_other_names_is_mapped_and_then_confirmed(admin_client, uploads):
    page = upload(admin_client, GERMAN)
    for text in ["Windows, Western European", "Semicolons", "am Rhein", "holds the right answer"]:
        assertContains(page, text)
    assertNotContains(page, 'name="confirm"')
    assertNotContains(page, "--encoding")

    page = send(page, {"Frage": "question", "Lösung": "answer", "KI": "ai_answer"})
    assertContains(page, "Import 1 item")
    assertNotContains(page, "<b>Köln")
    assert bank_names() == []

    assertContains(send(page, confirm=""), "Imported 1 item")
    [item] = bank_items("quiz")
    assert (item.answer, item.ai_answer) == ("am Rhein", "an der Elbe")
    assert get_bank("quiz").description == "Imported from items.csv."
    assert waiting(uploads) == []
    assertContains(send(page, confirm=""), "was imported or discarded")


def test_a_reading_that_was_not_shown_is_not_imported(admin_client):
    page = upload(admin_client, b"question,answer,topic\nTwo?,2,sums\n")
    page = send(page, {"topic": ""}, confirm="", description="Typed")
    assertContains(page, "Not imported yet")
    assertContains(page, "Typed")
    assert bank_names() == []

    send(page, confirm="")
    assert [(item.topic, item.extra) for item in bank_items("quiz")] == [("", {"topic": "sums"})]


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"B": "A"}, "“A” has this role too"),
        ({"B": "C"}, "No column is option B"),
        ({"B": "options"}, "columns of their own too"),
        ({"B": "nonsense"}, "Select a valid choice"),
        ({"B": ""}, "line 2: there is only one option"),
    ],
)
def test_roles_that_cannot_work_are_explained(admin_client, roles, message):
    page = upload(admin_client, b"question,A,B,answer\nWhich?,x,y,A\n")
    assertContains(send(page, roles, confirm=""), message)
    assert bank_names() == []


@pytest.mark.parametrize(
    ("content", "message", "remedy"),
    [
        (b"question,A,B,answer\nQ?,x,y,1\n", "“Numbers from 0”", {"answers_as": "from-0"}),
        (b"question,answer,ai_conf\nQ?,no,4\n", "1-7 under", {"confidence_scale": "1-7"}),
        (b"question:answer\nQ?:no\n", "Choose the column", {"separator": ":"}),
        (b"a,b\nquestion,answer\nQ?,no\n", "Choose the column", {"header_row": 2}),
        (b"stem,prompt,answer\nQ?,R?,no\n", "Choose the column", {"roles": {"stem": "question"}}),
    ],
)
def test_what_stops_a_file_is_settled_on_the_page(admin_client, content, message, remedy):
    page = upload(admin_client, content)
    assertContains(page, message)
    send(send(page, **remedy), confirm="", **remedy)
    assert bank_items("quiz")[0].question == "Q?"


@pytest.mark.parametrize("name", ["a.pdf", "a.zip", "a.xlsx"])
def test_an_unreadable_file_reaches_the_page_and_can_be_discarded(admin_client, uploads, name):
    page = upload(admin_client, b"PK\x03\x04 and no more", name)
    assert page.context["review"].problems[0].startswith(name)
    send(page, discard="")
    assert waiting(uploads) == []


def test_a_zips_images_are_shown_but_stored_only_when_confirmed(admin_client, media_root):
    picture, packed = io.BytesIO(), io.BytesIO()
    PIL.Image.new("RGB", (4, 4), "red").save(picture, "PNG")
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("items.csv", "image,answer\nred.png,red\n")
        archive.writestr("red.png", picture.getvalue())

    page = upload(admin_client, packed.getvalue(), "bank.zip")
    assertContains(page, 'src="data:image/png')
    assert list(media_root.iterdir()) == []
    send(page, confirm="")
    assert (media_root / bank_items("quiz")[0].image).read_bytes() == picture.getvalue()


def test_an_upload_is_its_uploaders_alone(admin_client, staff, uploads):
    page = upload(admin_client, PLAIN)
    page.client = staff("add_bank")
    assertNotContains(page.client.get(page.request["PATH_INFO"], follow=True), "Two?")
    send(page, confirm="")
    send(page, discard="")
    assert (bank_names(), waiting(uploads)) == ([], ["items.csv"])
    assert upload(staff("view_bank"), PLAIN).status_code == 403


def test_replacing_needs_the_tick_and_the_permission(admin_client, staff):
    send(upload(admin_client, PLAIN), confirm="")
    newer = b"question,answer\nThree?,3\n"
    refused = send(upload(staff("add_bank"), newer), confirm="", replace="on")
    assertContains(refused, "already a bank of this name")

    page = upload(admin_client, newer)
    assertContains(send(page, confirm=""), "already a bank of this name")
    assert bank_items("quiz")[0].answer == "2"
    send(page, confirm="", replace="on")
    assert bank_items("quiz")[0].answer == "3"


def test_abandoned_uploads_are_tidied_away(admin_client, uploads):
    upload(admin_client, PLAIN, "old.csv")
    upload(admin_client, PLAIN, "new.csv")
    [old] = uploads.glob("*/*/old.csv")
    os.utime(old.parent, (0, time.time() - KEPT_SECONDS - 1))
    admin_client.get(reverse("admin:stimuli_bank_changelist"))
    assert waiting(uploads) == ["new.csv"]
