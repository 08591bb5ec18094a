"""A researcher uploads a file as Excel saves it in Germany, maps it, and edits an item."""

import re

from playwright.sync_api import expect

from tests.browser.test_report import PHONE, audit

ROWS = [
    "Frage;Lösung;KI;Sicherheit",
    "Welcher Fluss fließt durch Köln?;Rhein;Rhein;0,9",
    "Wo steht die Frauenkirche?;München;Zürich;0,6",
]
ROLES = {
    "Frage": "Question",
    "Lösung": "Right answer",
    "KI": "AI's answer",
    "Sicherheit": "AI's confidence",
}


def test_from_a_windows_file_to_an_edited_item(site, new_context, axe_source, tmp_path):
    file = tmp_path / "Städte.csv"
    file.write_bytes("\r\n".join([*ROWS, ""]).encode("cp1252"))
    password = re.search(r"\w{5}-\w{5}-\w{5}", site.cli("admin", "banker"))[0]
    page = new_context(viewport=PHONE).new_page()
    page.goto(f"{site.url}/admin/stimuli/bank/add/")
    page.get_by_label("Username").fill("banker")
    page.locator("[name=password]").fill(password)
    page.keyboard.press("Enter")

    page.locator("[type=file]").set_input_files(file)
    page.get_by_role("button", name="Upload and check").click()
    expect(page.get_by_role("alert")).to_contain_text("Choose the column that holds the question")
    for column, role in ROLES.items():
        page.get_by_label(column, exact=True).select_option(label=role)
    page.get_by_role("button", name="Use these columns").click()
    expect(page.get_by_role("article")).to_have_count(2)
    audit(page, axe_source)
    page.get_by_role("button", name="Import 2 items").click()

    expect(page.get_by_text("Right on 1 of the 2 items")).to_be_visible()
    page.get_by_label("Search the items").fill("münchen")
    page.keyboard.press("Enter")
    expect(page.get_by_role("article")).to_have_count(1)
    audit(page, axe_source)
    page.get_by_role("link", name="Edit q-").click()
    page.get_by_label("AI's answer").fill("München")
    audit(page, axe_source)
    page.get_by_role("button", name="Save the item").click()
    expect(page.get_by_text("Right on 2 of the 2 items")).to_be_visible()
    expect(page.get_by_role("article")).to_have_count(1)
