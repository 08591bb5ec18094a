"""Someone who has never programmed follows the tutorial, from signing in to the report."""

import csv
import io
import re
from zipfile import ZipFile

from playwright.sync_api import expect

from tests.browser.researcher import PHONE, audit
from tests.browser.walk import DESKTOP, FOLDER, Walk

SPREADSHEET = (FOLDER / "places.csv").read_bytes()
ITEMS = {
    row["ID"]: row
    for row in csv.DictReader(io.StringIO(SPREADSHEET.decode("cp1252")), delimiter=";")
}
PICTURES = re.findall(r"\(tutorial/(\w+)\.webp\)", FOLDER.with_suffix(".md").read_text())


class ScriptlessBots(Walk):
    """A job's page must also get to its end with JavaScript off."""

    def run_bots(self):
        signed_in = self.page.context.storage_state()
        self.inspect(self.page)
        browser = self.page.context.browser
        with browser.new_context(java_script_enabled=False, storage_state=signed_in) as context:
            scriptless = Walk(context.new_page(), self.visitor, self.picture)
            scriptless.page.goto(self.page.url)
            scriptless.run_bots()
            self.page.goto(scriptless.page.url)


def test_the_example_is_a_file_as_excel_saves_it_in_much_of_europe():
    assert SPREADSHEET.count(b"\r\n") == SPREADSHEET.count(b"\n") == 17
    assert b"K\xf6ln (Cologne)?;Rhine;Elbe;Danube;A;A;0,94;" in SPREADSHEET


def test_the_tutorial_shows_every_picture_that_is_kept():
    assert sorted(PICTURES) == sorted(file.stem for file in FOLDER.glob("*.webp"))


def test_from_a_windows_file_to_the_report(site, new_context, axe_source, tmp_path):
    def inspect(page):
        if "/login/" not in page.url:  # which is all django-unfold's
            page.set_viewport_size(PHONE)
            audit(page, axe_source)
            page.set_viewport_size(DESKTOP)

    password = re.search(r"\w{5}-\w{5}-\w{5}", site.cli("admin", "newcomer"))[0]
    page, taken = new_context(viewport=DESKTOP).new_page(), []

    def picture(name, *parts):
        taken.append(name)
        for part in parts:
            expect(part.first).to_be_visible()

    walk = ScriptlessBots(page, new_context().new_page(), picture, inspect)
    walk.take(f"{site.url}/admin/", "newcomer", password)

    assert taken == PICTURES
    check_the_export(walk)
    check_the_reports(walk, new_context().new_page(), tmp_path)
    check_that_new_runs_outdate_a_report(walk, site)
    check_that_an_item_can_be_edited(walk)


def trials(download):
    with ZipFile(download.path()) as archive:
        [name] = [name for name in archive.namelist() if name.endswith("trials.csv")]
        return list(csv.DictReader(io.StringIO(archive.read(name).decode("utf-8-sig"))))


def check_the_export(walk):
    rows = [row for row in trials(walk.export) if row["attention"] == "false"]
    assert [row["block"] for row in rows] == ["practice"] * 2 + ["main"] * 4
    assert walk.answers == [
        (ITEMS[row["item"]]["Question"], row[stage])
        for row in rows
        for stage in ("initial", "final")
    ]
    for row in rows:
        item = ITEMS[row["item"]]
        assert not row["item"].isascii()
        assert (row["truth"], row["advice"]) == (item["Solution"], item["AI pick"])
        assert float(row["advice_confidence"]) == float(item["Sureness"].replace(",", "."))
        assert (row["participant"], float(row["final_confidence"])) == (walk.pseudonym, 1)
        assert row["condition"] == f"{row['display']}/{row['reasons']}"

    walk.follow("Overview")
    export = walk.card("Export")
    export.get_by_role("combobox", name="Source").select_option("simulated")
    bots = trials(walk.fetch(export.get_by_role("button", name="Download with its codebook")))
    shown = {
        (row["display"], row["reasons"]): (
            bool(row["advice_confidence_shown"]),
            row["explanation_shown"] == "true",
        )
        for row in bots
        if row["attention"] == "false"
    }
    assert shown == {
        ("hidden", "absent"): (False, False),
        ("hidden", "given"): (False, True),
        ("shown", "absent"): (True, False),
        ("shown", "given"): (True, True),
    }


def check_the_reports(walk, reader, folder):
    walk.report.save_as(folder / "report.html")
    reader.goto((folder / "report.html").as_uri())
    expect(reader.get_by_role("heading", level=1)).to_have_text("Report: first-study")
    expect(reader.get_by_role("banner")).to_contain_text("4 trials from 1 participant")
    expect(reader.get_by_text("SIMULATED DATA")).to_have_count(0)

    assert walk.rehearsal.suggested_filename == "first-study-simulated-report.html"
    walk.rehearsal.save_as(folder / "rehearsal.html")
    reader.goto((folder / "rehearsal.html").as_uri())
    walk.page.get_by_role("link", name="Simulated runs, by reasons").click()
    for page in (reader, walk.page):
        expect(page.get_by_text("SIMULATED DATA").first).to_be_visible()
        page.wait_for_load_state()
        assert page.locator("img").first.evaluate("image => image.naturalWidth") > 0
        with page.expect_download() as figure:
            page.locator("a[download$='.pdf']").first.click()
        assert figure.value.path().read_bytes().startswith(b"%PDF")
    walk.page.go_back()


def check_that_new_runs_outdate_a_report(walk, site):
    site.cli("bots", "first-study", "-n", 1)
    walk.page.reload()
    listed = walk.page.get_by_role("listitem").filter(has_text="Simulated runs, by reasons")
    expect(listed).to_contain_text("New data since")


def check_that_an_item_can_be_edited(walk):
    page = walk.page
    walk.go_to("Banks")
    page.get_by_role("link", name="places", exact=True).click()  # the list is django-unfold's
    page.get_by_label("Search the items").fill("zürich")
    walk.press("Search", exact=True)
    expect(page.get_by_role("article")).to_have_count(1)
    walk.leave_by(page.get_by_role("link", name="Edit Zürich"))
    page.get_by_label("AI's answer").select_option("C")
    walk.press("Save the item")
    expect(page.get_by_text("Right on 12 of the 16 items")).to_be_visible()
    expect(page.get_by_role("article")).to_have_count(1)
