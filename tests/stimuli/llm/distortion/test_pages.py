import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from core.models import Job
from stimuli.banks import bank_items, bank_names
from stimuli.llm.models import Provider
from tests.mocks.chat import running_chat
from tests.stimuli.llm.distortion.models import TEXTS, responder
from tests.support.jobs import perform_all
from tests.support.teams import client_of, researcher

pytestmark = pytest.mark.django_db

START = "/admin/distortion/"
FORM = {"provider": "m", "budget": 10**6, "tasks": "news", "rounds": 1, "protection": "without"}


@pytest.fixture
def chat():
    with running_chat(responder()) as server:
        Provider.objects.create(name="m", endpoint=server.url, model="mock")
        yield server


def test_from_pasted_texts_past_a_spent_budget_to_a_bank(chat):
    ann = researcher("ann")
    client = client_of(ann)
    typed = "\r\n".join(f"<b>{text}" for text in TEXTS)
    page = client.post(START, FORM | {"typed": typed, "budget": 2000}).url
    perform_all()
    assert "budget of 2,000 tokens is spent" in client.get(page).text

    page = client.post(f"{page}again/").url
    perform_all()
    assert "4 went up and 0 down" in client.get(page).text
    assert len(chat.heard) == 4 * 4
    assert "&lt;b&gt;Finding 3 well perhaps hold." in client.get(f"{page}report/").text
    assert len(client.get(f"{page}calls/").getvalue().splitlines()) == 4 * 4

    client.post(f"{page}save/", {"name": "pairs"})
    assert [item.answer for item in bank_items("pairs")] == ["up"] * 4
    assert "already a bank" in client.post(f"{page}save/", {"name": "pairs"}, follow=True).text

    bo = researcher("bo")
    assert (bank_names(ann), bank_names(bo)) == (["pairs"], [])
    assert {client_of(bo).get(page + end).status_code for end in ("", "report/", "calls/")} == {404}


def test_starting_again_keeps_the_settings_and_the_texts(chat, admin_client):
    chosen = {"tasks": ["simplify", "news"], "rounds": 3, "protection": "both", "budget": 1}
    page = admin_client.post(START, FORM | chosen | {"typed": "It may."}).url
    perform_all()
    first = Job.objects.get()
    assert f"{START}?like={first.pk}" in admin_client.get(page).text

    form = admin_client.get(START, {"like": first.pk}).context["form"]
    filled = {field.name: field.value() for field in form if field.value()}
    admin_client.post(f"{START}?like={first.pk}", filled | {"budget": 9})
    admin_client.post(f"{page}again/")
    later = [job.arguments for job in Job.objects.order_by("pk")[1:]]
    assert later == [first.arguments | {"budget": 9}, first.arguments]
    assert client_of(researcher("bo")).get(START, {"like": first.pk}).status_code == 404


def test_a_file_is_read_before_anything_is_asked(chat, admin_client):
    def send(content, **more):
        file = SimpleUploadedFile("t.csv", content)
        return admin_client.post(START, FORM | {"file": file} | more)

    assert "no column called text" in send(b"a,b\n1,2").text
    assert "in one way" in send(b"text\nIt may.", typed="It is.").text
    assert not Job.objects.exists()
    send(b"id,text\nx,It may.")
    assert Job.objects.get().arguments["texts"]["by_id"] == {"x": "It may."}


def test_without_a_model_the_page_says_what_to_do(admin_client):
    assert "An administrator has to add one" in admin_client.get(START).text
