"""A researcher turns their own workbook into a study of tabular explanations, by clicks alone."""

import re

import openpyxl
from playwright.sync_api import expect

from tests.browser.participant import Participant
from tests.browser.researcher import PHONE, Researcher, audit

DESKTOP = {"width": 1280, "height": 900}
QUESTION = "Will this house sell within a month?"
HELP = "Heated rooms <b>only</b>."
HOUSES = 8


def write_workbook(path):
    """As a classifier's results are saved: no ids, no questions, and classes as 0 and 1."""
    book = openpyxl.Workbook()
    features = ["Plot", "asking_price", "Floor area", "Rent", "Garden"]
    book.active.append([*features, "Agent", "label", "prediction", "confidence", "SHAP"])
    for n in range(HOUSES):
        sold = n % 2
        said = sold if n % 4 else 1 - sold
        bars = f"asking_price: +0.{n + 30} | Floor area: -0.12"
        cells = [f"{n:03}", 250_000 + 1000 * n, 80 + n, 1200.25, None if n else "yes"]
        book.active.append([*cells, f"Secret agent {n}", sold, said, 0.6 + n / 100, bars])
        book.active.cell(n + 2, 2).number_format = '"$"#,##0'
        book.active.cell(n + 2, 9).number_format = "0%"
    book.save(path)


class Builder(Researcher):
    def upload(self, path):
        page = self.page
        self.follow("Upload a bank")
        page.locator("input[type=file]").set_input_files(path)
        self.press("Upload and check")
        expect(page.get_by_role("alert")).to_contain_text("write one “Question for every item”")
        options = page.get_by_label("Options for every item")
        expect(options).to_have_value("0\n1")
        page.get_by_label("SHAP").select_option(label="AI's explanation: bars")
        self.fill("Question for every item", QUESTION)
        options.fill("1 = Sells\n0 = Stays on the market")
        self.press("Use this wording")
        expect(page.get_by_role("article").first).to_contain_text("B. Stays on the market ✓")
        self.press(f"Import {HOUSES} items")
        expect(page.get_by_text(f"Right on 6 of the {HOUSES} items")).to_be_visible()

    def start_from_the_gallery(self):
        self.go_to("Home")
        self.follow("New study")
        self.page.locator("input[value='tabular-explanations']").check()
        self.fill("Short name*", "own-cases")
        self.page.get_by_role("combobox", name="Questions").select_option("houses")
        self.press("Create the study")
        expect(self.page.get_by_text("The profile table shows the bank's")).to_be_visible()

    def word_the_table(self):
        page = self.page
        self.follow("Build")
        self.follow("Trials with advice main")
        page.locator("summary", has_text="Profile table").click()
        self.fill("Columns to show, column 2, Label", "Price")
        self.fill("Columns to show, column 3, Unit", "m²")
        self.fill("Columns to show, column 3, Help", HELP)
        self.fill("Columns to show, column 4, Unit", "£")
        page.get_by_role("button", name="Remove Columns to show, column 6").click()
        expect(page.get_by_label("Columns to show, column 6, Column")).to_have_count(0)
        self.press("Save", exact=True)

    def launch(self):
        self.follow("Launch")
        self.press("Open the study")


def someone_with_both(site, new_context):
    """Each of the first five gets another condition, and only one has confidence and bars."""
    context = new_context(viewport=PHONE)
    for number in range(5):
        person, headings = Participant(context.new_page(), site.url), set()
        person.enter("own-cases", f"visitor-{number}")
        while not person.page.get_by_role("radio").count():
            headings.add(person.heading)
            person.press()
        if {"The AI's confidence", "The AI's reasons"} <= headings:
            return person
    raise AssertionError("Nobody was told of both the confidence and the bars.")


def test_from_a_workbook_to_a_participant_who_sees_the_profile_and_the_bars(
    site, new_context, axe_source, tmp_path
):
    def inspect(page):
        if re.search(r"/bank/upload/.+", page.url):
            page.set_viewport_size(PHONE)
            audit(page, axe_source)
            page.set_viewport_size(DESKTOP)

    write_workbook(tmp_path / "houses.xlsx")
    password = re.search(r"\w{5}-\w{5}-\w{5}", site.cli("admin", "estate-agent"))[0]
    researcher = Builder(new_context(viewport=DESKTOP).new_page(), inspect)
    researcher.sign_in(f"{site.url}/admin/", "estate-agent", password)
    researcher.upload(tmp_path / "houses.xlsx")
    researcher.start_from_the_gallery()
    researcher.word_the_table()
    researcher.launch()

    person = someone_with_both(site, new_context)
    page, replies = person.page, []
    page.on("response", lambda reply: reply.url.endswith("/act") and replies.append(reply))
    for answer in ("It lowers them", "How likely it is to be right"):
        page.get_by_role("radio", name=answer).check()
    person.press()
    check_a_case(person, axe_source)
    assert person.finish()
    assert replies
    assert not any("Secret agent" in reply.text() for reply in replies)

    rows = [row for row in site.rows("own-cases") if row["attention"] == "false"]
    assert len({row["item"] for row in rows}) == len(rows) == HOUSES
    for row in rows:
        n = int(row["item_Plot"])
        assert (row["truth"], row["item_asking_price"]) == ("BA"[n % 2], str(250_000 + 1000 * n))
        assert row["profile_shown"] == "Plot | asking_price | Floor area | Rent | Garden"
        assert row["explanation_shown"] == "true"


def check_a_case(person, axe_source):
    page = person.page
    person.sees(QUESTION)
    table = page.get_by_role("table", name="Details of this case")
    n = int(table.get_by_role("cell").first.inner_text())
    expect(table.get_by_role("rowheader")).to_contain_text(["Plot", "Price", "Floor area"])
    values = [
        f"{n:03}",
        f"${250 + n},000",
        f"{80 + n} m²",
        "£1,200.25",
        "Not given" if n else "yes",
    ]
    expect(table.get_by_role("cell")).to_have_text(values)

    about = table.get_by_role("button", name="About Floor area", expanded=False)
    expect(table.get_by_text(HELP)).to_be_hidden()
    about.press("Enter")
    expect(table.get_by_text(HELP)).to_be_visible()
    person.audit(axe_source)

    person.choose("A")
    with person.advancing():
        page.locator("form button").click()
    advice = page.locator(".advice")
    expect(advice).to_contain_text(f"{60 + n}%")
    expect(advice.locator(".feature")).to_have_text(["Price", "Floor area"])
    assert all(bar.bounding_box()["width"] > 5 for bar in advice.locator(".weight > *").all())
    expect(table.get_by_role("cell")).to_have_text(values)
    person.audit(axe_source)
