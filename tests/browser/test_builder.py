"""What the builder's script adds to its plain forms."""

import re

from playwright.sync_api import expect

from tests.browser.walk import Walk


def test_an_adviser_redraws_and_typed_work_outlasts_a_lost_connection(site, new_context):
    site.cli("study", "new", "judge-advisor", "--slug", "built-in-a-browser")
    page = new_context().new_page()
    password = re.search(r"\w{5}-\w{5}-\w{5}", site.cli("admin", "builder"))[0]
    Walk(page, visitor=None, picture=None).sign_in(f"{site.url}/admin/", "builder", password)
    page.get_by_role("link", name="Studies").first.click()
    page.get_by_role("row", name="built-in-a-browser").get_by_role("link").click()
    page.get_by_role("link", name="Build", exact=True).click()
    page.get_by_role("link", name="Recorded in the bank").click()

    page.get_by_role("combobox", name="Kind of adviser").select_option(label="Simulated")
    accuracy = page.get_by_role("textbox", name="Kind of adviser, Accuracy")
    accuracy.fill("0.6")
    expect(page.locator("#pictures")).to_contain_text("60%")
    page.get_by_role("combobox", name="Calibration").select_option(label="Shifted")
    expect(page.locator("#pictures")).to_contain_text("Overconfident")

    page.context.set_offline(True)
    accuracy.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Your work is still here")
    page.context.set_offline(False)
    accuracy.press("Enter")

    expect(page.get_by_text("Updated the study")).to_be_visible()
    dumped = site.cli("study", "dump", "built-in-a-browser")
    assert "ai: {kind: simulated, accuracy: 0.6, calibration: shifted}" in dumped
