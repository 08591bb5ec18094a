"""Setting up a model, from the admin and the command line, and what becomes of keys and calls."""

import json
import logging
import subprocess
import sys
from zipfile import ZipFile

import click
import pytest
from click.testing import CliRunner
from django.utils import timezone

from config.cli.llm.choosing import model_options
from core.models import Deed, Job, Secret
from core.redaction import redact
from core.teams import delete_shared
from operations.backup.saving import save
from operations.doctor.language_models import language_models
from relylab.errors import UserError
from stimuli.llm import local, providers
from stimuli.llm.asking import Asker
from stimuli.llm.chat import Prompt
from stimuli.llm.endpoint import Endpoint
from stimuli.llm.forms import ModelChoiceForm
from stimuli.llm.models import Call, Inquiry, Provider
from stimuli.llm.providers import endpoint_of, save_provider
from stimuli.llm.records import calls_response, inquiries_about
from stimuli.models import Bank
from tests.mocks.chat import Said, running_chat
from tests.operations.backup.sites import lose_everything
from tests.operations.doctor.said import levels, said
from tests.support.jobs import perform_all, question
from tests.support.teams import client_of, researcher

pytestmark = pytest.mark.django_db

KEY = "canary-key"  # of no telling shape, so that only its value gives it away
PAGES = "/admin/llm/provider/"


@pytest.fixture
def chat():
    with running_chat(lambda asked: Said("B", first_token={"A": 0.1, "B": 0.9})) as chat:
        yield chat


@pytest.fixture
def without_torch(monkeypatch):
    monkeypatch.setattr(local, "find_spec", lambda package: None)


def fields(url, **more):
    usual = {"at_once": 4, "timeout": 60, "cap_field": "max_tokens"}
    return {"name": "lab", "endpoint": url, "model": "m", **usual, **more}


def added(url, **more):
    save_provider(provider := Provider(**fields(url, **more)), key=KEY)
    return provider


def new_bank(name):
    return Bank.objects.create(name=name, imported_at=timezone.now())


def tried(client):
    page = client.post(f"{PAGES}{Provider.objects.get().pk}/try/").url
    perform_all()
    return client.get(page).text


def test_an_administrator_adds_a_model_and_tries_it(admin_client, chat):
    assert "There are none yet" in admin_client.get(PAGES).text
    page = admin_client.post(f"{PAGES}add/", fields(f"{chat.url}/", key=KEY), follow=True).text
    assert "Try it" in page
    assert chat.url in admin_client.get(PAGES).text
    assert "It gives log-probabilities" in tried(admin_client)
    assert chat.keys == {KEY}
    chat.respond = lambda asked: "<b>B</b>"
    page = tried(admin_client)
    assert "gives no log-probabilities" in page
    assert "&lt;b&gt;B" in page
    deed = Deed.objects.get(name="lab")
    assert (deed.who, deed.text[-13:]) == ("admin", "Stored a key.")


def test_a_key_never_follows_a_model_to_another_address(admin_client, chat):
    page = f"{PAGES}{added(chat.url).pk}/change/"

    def stored():
        found = endpoint_of(Provider.objects.get())
        return found.url, found.key

    admin_client.post(page, fields(chat.url, model="newer"))
    assert stored() == (chat.url, KEY)
    assert "Enter it again" in admin_client.post(page, fields(f"{chat.url}2")).text
    assert stored() == (chat.url, KEY)
    admin_client.post(page, fields(f"{chat.url}2", key="another"))
    assert stored() == (f"{chat.url}2", "another")
    admin_client.post(page, fields(chat.url, remove_key="on"))
    assert stored() == (chat.url, "")


def test_no_right_short_of_an_administrators_is_enough(chat):
    provider, client = added(chat.url), client_of(researcher("ada"))
    pages = ["", "add/", *(f"{provider.pk}/{page}/" for page in ("change", "delete", "try"))]
    for page in pages:
        assert client.post(PAGES + page, fields(chat.url, post="yes")).status_code in (403, 404)
    assert "Language models" not in client.get("/admin/").text


def test_deleting_a_model_deletes_its_key(admin_client, chat):
    page = f"{PAGES}{added(chat.url).pk}/delete/"
    assert "live assistant" in admin_client.get(page).text
    admin_client.post(page, {"post": "yes"})
    assert (Provider.objects.count(), Secret.objects.count()) == (0, 0)


def test_the_commands_add_list_try_and_remove(cli, chat, monkeypatch):
    add = ("llm", "provider", "add", "lab", "--model", "m", "--endpoint")
    monkeypatch.setenv("RELYLAB_LLM_KEY", KEY)
    assert "with its key" in cli(*add, chat.url, "--most-tokens", 500).stdout
    monkeypatch.delenv("RELYLAB_LLM_KEY")
    assert "--replace" in cli(*add, chat.url).stderr
    [listed] = json.loads(cli("llm", "provider", "list", "--json").stdout)
    assert (listed["has_key"], listed["most_tokens"]) == (True, 500)
    assert json.loads(cli("llm", "provider", "try", "lab", "--json").stdout)["log_probabilities"]
    assert chat.keys == {KEY}
    assert "with no key" in cli(*add, f"{chat.url}2", "--replace").stdout
    assert "is not a chat endpoint" in cli("llm", "provider", "try", "lab").stderr
    assert "Did you mean 'lab'" in cli("llm", "provider", "remove", "labs").stderr
    cli("llm", "provider", "remove", "lab")
    assert "none yet" in cli("llm", "provider", "list").stdout
    assert "valid “slug”" in cli(*add[:3], "a b", *add[4:], chat.url).stderr


def test_a_budget_is_held_to_the_administrators_limit(chat):
    added(chat.url, most_tokens=500)
    assert ModelChoiceForm({"provider": "lab", "budget": 500}).is_valid()
    assert "limited lab to 500" in str(ModelChoiceForm({"provider": "lab", "budget": 501}).errors)


@click.command()
@model_options()
@model_options("judge")
def command(chosen, judge):
    for each in filter(None, [chosen, judge]):
        with each.asker("test") as ask:
            ask([Prompt.of("Which?", max_tokens=1)], "Asking")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("", "Name a model"),
        ("--model m", "Name a model"),
        ("--local", "--local needs --model"),
        ("--provider lab --model m", "has its own model"),
        ("--provider lab --local", "don't go together"),
        ("--local --model m --at-once 2", "don't apply"),
        ("--provider lab --judge-model m", "--judge-provider NAME"),
    ],
)
def test_flags_that_do_not_go_together(flags, words):
    result = CliRunner().invoke(command, flags)
    assert result.exit_code == 2
    assert words in result.stderr


def test_a_command_says_what_it_spent_and_a_judge_gets_no_key_but_its_own(chat):
    with running_chat() as other:
        flags = f"--endpoint {chat.url} --model m --judge-endpoint {other.url} --judge-model j"
        result = CliRunner().invoke(command, flags, env={"RELYLAB_LLM_KEY": KEY})
    assert (chat.keys, other.keys, result.stdout) == ({KEY}, {""}, "")
    assert "m: 1 asked, for 2 tokens, and 0 from the cache" in result.stderr


def test_every_call_can_be_read_back(cli, chat):
    bank = new_bank("quiz")
    ask = Asker(Endpoint(chat.url, "m"), purpose="advice", subject=bank)
    ask([Prompt.of("Line\u2028\0", max_tokens=3, temperature=0.5)], "")
    [line] = cli("llm", "calls", "--bank", "quiz").stdout.splitlines()
    call = json.loads(line)
    assert call["model"] == {"endpoint": chat.url, "model": "m"}
    assert call["prompt"] == chat.heard[0]["messages"]
    assert call["settings"].items() >= {"temperature": 0.5, "seed": chat.heard[0]["seed"]}.items()
    assert json.loads(call["reply"]["raw"])["choices"][0]["message"]["content"] == "B"
    assert cli("llm", "calls", ask.inquiry.pk).stdout == f"{line}\n"
    download = calls_response(inquiries_about(bank), by=None, subject=bank)
    assert download.getvalue().decode() == f"{line}\n"
    assert "advice (bank quiz), by m: 1 calls" in cli("llm", "calls").stdout
    assert "has the number 999999" in cli("llm", "calls", 999999).stderr


def test_calls_go_with_their_bank_unless_other_results_rest_on_them(chat, cli):
    gone, kept = new_bank("gone"), new_bank("kept")
    for bank, texts in ((gone, ["own", "shared"]), (kept, ["shared"])):
        ask = Asker(Endpoint(chat.url, "m"), purpose="advice", subject=bank)
        ask([Prompt.of(text, max_tokens=1) for text in texts], "")
    delete_shared(gone)
    assert Call.objects.get().prompt["messages"][0]["content"] == "shared"
    assert Inquiry.objects.get().calls.count() == 1
    assert "Say which" in cli("llm", "calls", "--delete").stderr
    assert "Deleted 1 " in cli("llm", "calls", "--bank", "kept", "--delete").stdout
    assert (Call.objects.count(), Inquiry.objects.count()) == (0, 0)


@pytest.mark.django_db(transaction=True)
def test_a_key_shows_nowhere_and_outlives_a_restore(
    admin_client, chat, cli, caplog, settings, tmp_path
):
    caplog.set_level(logging.DEBUG)
    settings.HOME, settings.MEDIA_ROOT = tmp_path / "home", tmp_path / "home/media"
    settings.HOME.mkdir()
    shown = [admin_client.post(f"{PAGES}add/", fields("nowhere", key=KEY)).text]
    shown += [admin_client.post(f"{PAGES}add/", fields(chat.url, key=KEY), follow=True).text]
    for status in (401, 403, 500, 200):
        chat.respond = lambda asked, status=status: Said(KEY, status=status, error={"message": KEY})
        question.enqueue(count=1)
        shown += [tried(admin_client), cli("llm", "provider", "try", "lab").output]
    own = f"{PAGES}{Provider.objects.get().pk}"
    for page in (PAGES, f"{own}/history/", f"{own}/delete/", "/admin/history/"):
        shown += [admin_client.get(page).text]
    shown += [cli("llm", "calls", *Inquiry.objects.values_list("pk", flat=True)).output]
    shown += [cli("llm", "provider", "list", "--json").output, caplog.text]
    save(file := tmp_path / "site.zip")
    with ZipFile(file) as backup:  # which has every table
        shown += [backup.read(name).decode() for name in backup.namelist()]
    assert (chat.keys, Call.objects.count(), Job.objects.count()) == ({KEY}, 2, 8)
    assert [text[:200] for text in shown if KEY in text] == []

    lose_everything()
    cli("restore", file)
    assert endpoint_of(Provider.objects.get()).key == KEY
    assert Inquiry.calls.through.objects.count() == 2

    lose_everything()
    settings.SECRET_KEY = "another site's"
    assert "lab: enter the API key again, under Language models" in cli("restore", file).output
    with pytest.raises(UserError, match="An administrator has to mend 'lab'"):
        endpoint_of(Provider.objects.get())


@pytest.mark.parametrize("variable", ["RELYLAB_LLM_KEY", "RELYLAB_LLM_JUDGE_KEY"])
def test_a_commands_key_is_kept_out_of_the_log(monkeypatch, variable):
    assert KEY in redact(f"Bad {KEY}")
    monkeypatch.setenv(variable, KEY)
    assert redact(f"Bad {KEY}") == "Bad …"


def test_the_doctor_looks_at_the_settings_alone(chat, without_torch):
    added(chat.url)
    assert levels(language_models) == {"ok"}
    added("http://gpu.invalid/v1", name="plain")
    Provider.objects.create(name="here", model="m")
    assert "'plain' crosses the network unencrypted" in said(language_models, "advice")
    assert ".[local]" in said(language_models, "fault")
    assert not chat.heard


def test_a_local_model_names_the_extra_that_it_needs(cli, admin_client, without_torch):
    with pytest.raises(UserError, match=r"\.\[local\]"):
        providers.model_of(Provider(model="m"))
    assert ".[local]" in cli("llm", "provider", "add", "x", "--local", "--model", "m").stderr
    assert ".[local]" in admin_client.post(f"{PAGES}add/", fields("")).text


NO_TORCH = """
import sys

class Guard:
    def find_spec(self, name, *_):
        assert name not in ("torch", "transformers", "huggingface_hub"), name

sys.meta_path.insert(0, Guard())
import django
django.setup()
import config.urls
from config.cli import main
from core.jobs.kinds import slow_kinds
assert slow_kinds()
main(["llm", "--help"])
"""


def test_the_site_its_jobs_and_its_commands_load_without_pytorch():
    done = subprocess.run([sys.executable, "-c", NO_TORCH], capture_output=True, text=True)
    assert "provider" in done.stdout, done.stderr
