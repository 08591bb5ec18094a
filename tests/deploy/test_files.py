"""What only a Docker engine would carry out, read from the files."""

import os
import re
import shutil
import subprocess
import tomllib

import pytest

from config import database_password
from tests.conftest import ROOT
from tests.deploy.stack import read_services

OURS = ("web", "worker", "beat")


def test_compose(tmp_path):
    services = read_services(tmp_path, RELYLAB_DOMAIN="study.example.org")
    assert [name for name, each in services.items() if "ports" in each] == ["caddy"]
    assert services["web"]["environment"]["RELYLAB_URL"] == "https://study.example.org"

    def waits(name, other):
        return services[name]["depends_on"][other]["condition"].removeprefix("service_")

    assert waits("postgres", "secrets") == "completed_successfully"
    assert waits("web", "postgres") == waits("worker", "web") == waits("beat", "web") == "healthy"
    for name in services.keys() - {"secrets"}:
        assert services[name]["restart"] == "unless-stopped"

    made_for_the_user = re.search(r"install --directory .*", (ROOT / "Dockerfile").read_text())[0]
    for name in OURS:
        mounted = {
            each["target"] if isinstance(each, dict) else each.split(":")[1]
            for each in services[name]["volumes"]
        }
        paths = [each for each in services[name]["environment"].values() if each]
        assert {"/" + each.split("/")[1] for each in paths if each[0] == "/"} == mounted
        assert mounted <= set(made_for_the_user.split())


def test_with_no_domain_the_site_is_at_localhost(tmp_path):
    services = read_services(tmp_path)
    assert services["web"]["environment"]["RELYLAB_URL"] == "https://localhost"
    assert services["caddy"]["environment"]["RELYLAB_DOMAIN"] == "localhost"


def test_the_image_is_built_from_the_whole_package_and_no_more():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    needed = project["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]
    lines = (ROOT / ".dockerignore").read_text().splitlines()
    assert "*" in lines
    assert {line[1:] for line in lines if line.startswith("!")} == {
        *(*needed, project["project"]["readme"], "pyproject.toml", "constraints.txt")
    }


def test_the_database_password_is_made_once(tmp_path):
    def make(name):
        database_password.main(tmp_path / name)
        assert (tmp_path / name / "pgpass").stat().st_mode & 0o077 == 0
        return (tmp_path / name / "pgpass").read_text()

    assert make("one") == make("one") != make("another")


@pytest.fixture
def start(tmp_path):
    """Runs deploy/start in a fresh copy, with a `docker` that only notes what it was asked."""
    shutil.copytree(ROOT / "deploy", tmp_path / "deploy")
    (tmp_path / "docker").write_text('#!/bin/sh\necho "$@" >>asked\n')
    (tmp_path / "docker").chmod(0o755)
    environment = {"PATH": f"{tmp_path}{os.pathsep}{os.defpath}"}
    return lambda *words: subprocess.run(
        [tmp_path / "deploy/start", *words], env=environment, capture_output=True, text=True
    )


def test_starting_remembers_the_domain(start, tmp_path):
    (tmp_path / ".env").write_text("RELYLAB_LOG_LEVEL=info")
    for words in (["study.example.org"], []):
        assert "https://study.example.org/admin/" in start(*words).stdout
    assert "This site is study.example.org" in start("other.example.org").stderr
    assert (tmp_path / "asked").read_text().count("compose up --build --detach --wait") == 2
    assert (tmp_path / ".env").read_text().split() == [
        "RELYLAB_LOG_LEVEL=info",
        "RELYLAB_DOMAIN=study.example.org",
    ]


@pytest.mark.parametrize("words", [[], ["https://study.example.org"], ["a b"], ["--help"]])
def test_starting_needs_a_bare_name(start, tmp_path, words):
    assert "Give the site's name alone" in start(*words).stderr
    assert not (tmp_path / ".env").exists()


def test_the_docs_list_every_variable():
    def named_in(*files):
        return {name for file in files for name in re.findall(r"RELYLAB_\w+", file.read_text())}

    page, compose = ROOT / "docs/deploying.md", ROOT / "docker-compose.yml"
    assert named_in(*ROOT.glob("config/settings/*.py")) <= named_in(page)
    from_env_file = re.findall(r"(?m)\$\{(RELYLAB_\w+)|(RELYLAB_\w+):$", compose.read_text())
    assert set(re.findall(r"`(\w+)` \*", page.read_text())) == set(map("".join, from_env_file))
