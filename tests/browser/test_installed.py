"""The product as a user installs it, away from the checkout."""

import os
import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from tests.browser.participant import Participant
from tests.conftest import ROOT
from tests.support.site import Server

pytestmark = pytest.mark.installs

USERS_SCRIPT = """
import sys
import config, relylab
assert config.MINE and "site-packages" in relylab.__file__
print(relylab.analyze("trials.csv").overall.participants, "django" in sys.modules)
"""


def run(*command, **how):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **how).stdout


def repository(folder):
    """The working tree as a repository of its own, with whatever git would not ignore."""
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in filter(None, listed.split("\0")):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    author = [
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.org",
        "-c",
        "commit.gpgsign=false",
    ]
    for command in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Copy"]):
        run("git", *command, cwd=folder)
    return folder


def installed_files(environment):
    [record] = environment.glob("lib/*/site-packages/relylab-*.dist-info/RECORD")
    return {line for line in record.read_text().splitlines() if "direct_url.json" not in line}


def test_an_installed_copy_serves_the_demo_beside_a_users_own_modules(new_context, tmp_path):
    venv.create(tmp_path / "env", with_pip=True)
    python, command = tmp_path / "env/bin/python", tmp_path / "env/bin/relylab"
    install = [python, "-m", "pip", "install", "-q", "--no-compile", "-c", ROOT / "constraints.txt"]
    source = repository(tmp_path / "source")
    run(*install, f"git+{source.as_uri()}")
    from_git = installed_files(tmp_path / "env")

    run(sys.executable, "-m", "build", "--outdir", source / "dist", source)
    run(*install, "--force-reinstall", "--no-deps", *(source / "dist").glob("*.whl"))
    assert installed_files(tmp_path / "env") == from_git  # every name, and every hash
    shutil.rmtree(source)
    packages = run(python, "-m", "pip", "freeze").lower()
    assert "django==" in packages
    assert not re.search("torch|transformers|huggingface", packages)

    folder = tmp_path / "my project"
    folder.mkdir()
    (folder / "config.py").write_text("MINE = True")
    (folder / "analysis.py").write_text(USERS_SCRIPT)
    ours = ("RELYLAB_HOME", "DATABASE_URL", "DJANGO_SETTINGS_MODULE", "PYTHONPATH")
    environment = {name: value for name, value in os.environ.items() if name not in ours}

    server = Server(folder, environment, command, ["--demo"])
    server.start()
    try:
        printed = dict(re.findall(r"(?m)^  ([\w ]+): +(\S+)$", server.greeting))
        page = new_context().new_page()
        page.goto(printed["Take part"])
        page.click("button")
        assert len(Participant(page, server.url).ready().finish()) == 8

        page.goto(printed["Admin"])
        page.get_by_label("Username").fill(printed["Username"])
        page.locator("[name=password]").fill(printed["Password"])
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Your studies").click()
        page.get_by_role("link", name="Answering questions with an AI").click()
        page.get_by_role("link", name="See the results").last.click()
        page.get_by_text("40 participants").wait_for()
    finally:
        server.kill()

    there = {"cwd": folder, "env": environment}
    run(command, "export", "demo", "--out", "trials.csv", **there)
    assert run(python, "analysis.py", **there) == "1 False\n"
    assert Path(folder, "relylab-data").is_dir()
