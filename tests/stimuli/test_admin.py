import io

import openpyxl
import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from stimuli.banks import bank_items, bank_names, get_bank, install_starter_bank

pytestmark = pytest.mark.django_db


def upload(client, *rows, **fields):
    content = "\r\n".join(["question;A;B;answer", *rows, ""]).encode("cp1252")
    data = {"file": SimpleUploadedFile("items.csv", content), "name": "quiz", **fields}
    return client.post(reverse("admin:stimuli_bank_add"), data, follow=True)


def test_an_upload_shows_its_notes_and_its_items_as_text(admin_client):  # F20
    page = upload(admin_client, "<i>Café</i>?;<u>oui</u>;non;A")

    assert bank_items("quiz")[0].question == "<i>Café</i>?"
    assertContains(page, "its encoding is a guess: cp1252")
    assertContains(page, "&lt;i&gt;Café&lt;/i&gt;?")
    assertNotContains(page, "<u>oui")


def test_a_bad_upload_lists_its_rows_and_keeps_what_was_typed(admin_client):
    page = upload(admin_client, "Fine?;x;y;A", "Bad?;x;y;<i>", description="From my notes")

    assertContains(page, "line 3: the answer &#x27;&lt;i&gt;&#x27; is none of the options")
    assertContains(page, "From my notes")
    assert bank_names() == []


def test_the_form_settles_numbered_answers(admin_client):
    upload(admin_client, "Which?;x;y;1", answers_as="from-0")
    assert bank_items("quiz")[0].answer == "B"


def test_the_overrides_unfold_when_an_error_recommends_one(admin_client):
    unfolded = '<details id="overrides" class="mb-4" open>'
    assertNotContains(admin_client.get(reverse("admin:stimuli_bank_add")), unfolded)

    page = upload(admin_client, file=SimpleUploadedFile("a.csv", b"question,Correct\nTwo?,2\n"))
    assertContains(page, "--map &quot;answer=Correct&quot;")
    assertContains(page, "Columns (--map)")
    assertContains(page, unfolded)


def test_the_form_overrides_how_text_is_read(admin_client):
    content = "a:b:c:d\nquestion:Correct:AI says:ai_conf\nCafé?:oui:non:4\n".encode("mac_roman")
    upload(
        admin_client,
        file=SimpleUploadedFile("items.csv", content),
        mapping='--map "answer=Correct"\r\n\r\nai_answer = AI says',
        confidence_scale="1-7",
        header_row="2",
        encoding="mac_roman",
        separator=":",
    )
    [item] = bank_items("quiz")
    assert (item.question, item.answer, item.ai_answer) == ("Café?", "oui", "non")
    assert item.ai_confidence == 0.5


def test_the_form_chooses_a_sheet(admin_client):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for title in ["Main", "Practice"]:
        sheet = book.create_sheet(title)
        sheet.append(["question", "answer"])
        sheet.append([f"{title}?", "yes"])
    book.save(saved)
    upload(admin_client, file=SimpleUploadedFile("a.xlsx", saved.getvalue()), sheet="Practice")
    assert bank_items("quiz")[0].question == "Practice?"


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ({"mapping": "Correct"}, "should be ROLE=COLUMN"),
        ({"confidence_scale": "7"}, "should be LOW-HIGH"),
        ({"encoding": "klingon"}, "klingon&#x27;"),
    ],
)
def test_a_bad_override_is_explained(admin_client, override, message):
    assertContains(upload(admin_client, "Fine?;x;y;A", **override), message)
    assert bank_names() == []


def test_a_bank_is_replaced_only_on_request(admin_client):
    upload(admin_client, "Old?;x;y;A")
    assertContains(upload(admin_client, "New?;x;y;A"), "already a bank of this name")
    assert bank_items("quiz")[0].question == "Old?"
    assertContains(upload(admin_client, "New?;x;y;A", replace="on"), "Replaced the bank")
    assert bank_items("quiz")[0].question == "New?"


def test_adding_and_replacing_each_need_their_permission(client, admin_client, django_user_model):
    user = django_user_model.objects.create_user("assistant", is_staff=True)
    client.force_login(user)
    assert upload(client, "Old?;x;y;A").status_code == 403

    user.user_permissions.set(Permission.objects.filter(codename__in=["add_bank", "view_bank"]))
    upload(admin_client, "Old?;x;y;A")
    upload(client, "New?;x;y;A", replace="on")
    assert bank_items("quiz")[0].question == "Old?"

    upload(client, "Old?;x;y;A", name="own")
    upload(client, "New?;x;y;A", name="own", replace="on")
    assert bank_items("own")[0].question == "New?"


def test_banks_are_listed_with_their_sizes_and_their_items_paged(admin_client):
    bank = get_bank(install_starter_bank())
    assertContains(admin_client.get(reverse("admin:stimuli_bank_changelist")), ">60<")

    page = admin_client.get(reverse("admin:stimuli_bank_change", args=[bank.pk]), {"page": 3})
    assertContains(page, "<article", count=10)
    assertContains(page, "literature-10")


def test_a_bank_can_be_described_and_deleted(admin_client):
    bank = get_bank(install_starter_bank())
    admin_client.post(reverse("admin:stimuli_bank_change", args=[bank.pk]), {"description": "Mine"})
    assert get_bank("starter").description == "Mine"

    address = reverse("admin:stimuli_bank_delete", args=[bank.pk])
    assertContains(admin_client.get(address), "Items: 60")
    admin_client.post(address, {"post": "yes"})
    assert bank_names() == []
