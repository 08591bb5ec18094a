"""The docs' examples work, and their links lead somewhere."""

import re

import pytest

from experiments.conformance import SAMPLE_BANK
from experiments.studyfile.check import find_problems
from experiments.studyfile.reader import read_study
from tests.conftest import ROOT
from tests.support.docs import code_blocks


def test_the_settings_page_is_current(cli):
    assert (ROOT / "docs" / "settings.md").read_text() == cli("study", "settings").stdout


@pytest.mark.parametrize(
    "text", code_blocks("study-files.md", "yaml"), ids=lambda text: text.split()[3]
)
def test_the_example_studies_pass_their_check(text):
    assert find_problems(read_study(text, "example"), {"starter": SAMPLE_BANK}).listed() == []


def test_links_between_pages():
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    links = [
        (page, link)
        for page in pages
        for link in re.findall(r"\]\((?!http)(.+?)\)", page.read_text())
    ]
    assert links
    for page, link in links:
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), f"{page.name} links to {link}"
        if anchor:
            headings = re.findall(r"(?m)^#+ (.+)", target.read_text())
            assert anchor in [
                re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
            ]
