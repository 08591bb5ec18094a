"""The paradigms of docs/adding-a-paradigm.md, as a package of its own."""

import json
import subprocess
import sys
import tomllib

from tests.browser.participant import Participant
from tests.mocks.chat import running_chat
from tests.support.chats import add_provider
from tests.support.docs import code_blocks
from tests.support.site import running_site

PAGE = "adding-a-paradigm.md"


def install_example(folder):
    """Lay the package out as pip would."""
    module, with_an_effect, test = code_blocks(PAGE, "python")
    project = tomllib.loads(code_blocks(PAGE, "toml")[0])["project"]
    [(group, points)] = project["entry-points"].items()
    files = {
        "rating.py": module,
        "rating.js": code_blocks(PAGE, "js")[0],
        "rewording.py": with_an_effect,
        "rewording.js": code_blocks(PAGE, "js")[1],
        "conforms.py": f"{test}\ntest_rating_conforms()",
        "rating-1.dist-info/METADATA": "Name: rating\nVersion: 1",
        "rating-1.dist-info/entry_points.txt": (
            f"[{group}]\nrating = {points['rating']}\nrewording = rewording:Rewording"
        ),
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def test_a_labs_own_paradigm_conforms_plays_exports_and_is_analysed(
    new_context, tmp_path, monkeypatch
):
    package = tmp_path / "package"
    install_example(package)
    monkeypatch.setenv("PYTHONPATH", str(package))
    monkeypatch.syspath_prepend(package)
    subprocess.run([sys.executable, package / "conforms.py"], check=True)

    with running_site(tmp_path) as site:
        slug = site.open_study({"type": "rating", "bank": "starter", "adviser": "ai", "trials": 2})
        Participant(new_context().new_page(), site.url).enter(slug).finish()
        assert [row["judged_probability"] for row in site.rows(slug)] == ["0.5", "0.5"]
        results = json.loads(site.cli("analyze", "--study", slug, "--json"))
        assert results["overall"]["metrics"]["judged_brier"]["value"] == 0.25
        assert "3 completed" in site.cli("bots", slug, "-n", 3)

        with running_chat(lambda asked: "It is likely.") as model:
            step = {"type": "rewording", "provider": site.call(add_provider, model.url)}
            person = Participant(new_context().new_page(), site.url).enter(site.open_study(step))
            person.page.get_by_label("Your sentence").fill("It is not unlikely.")
            person.press()
            person.sees("It is likely.")
