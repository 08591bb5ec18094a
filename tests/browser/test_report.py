"""A researcher runs bots, makes the report, reads it and takes it away."""

import re

from playwright.sync_api import expect

from tests.support.studies import advice

PHONE = {"width": 375, "height": 700}
PATIENCE_MS = 300_000  # a job gives way to every other test


def audit(page, axe_source):
    """Our part of the page is accessible. The frame around it is django-unfold's."""
    page.evaluate(axe_source)
    found = page.evaluate("axe.run('#content', { rules: { 'target-size': { enabled: true } } })")
    assert [(each["id"], each["nodes"][0]["html"]) for each in found["violations"]] == []
    assert found["passes"]
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_from_a_click_to_the_downloaded_report(site, new_context, axe_source, tmp_path):
    few_figures = advice(flow="with_question", confidence="none")
    slug = site.open_study(few_figures, title="Reported on", factors={"tone": ["calm", "loud"]})
    password = re.search(r"\w{5}-\w{5}-\w{5}", site.cli("admin", "reporter"))[0]
    page = new_context(viewport=PHONE).new_page()
    page.goto(f"{site.url}/admin/experiments/study/?q={slug}")
    page.get_by_label("Username").fill("reporter")
    page.locator("[name=password]").fill(password)
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Reported on").click()
    page.wait_for_url("**/change/**")

    signed_in = page.context.storage_state()
    scriptless = new_context(java_script_enabled=False, storage_state=signed_in).new_page()
    scriptless.goto(page.url)
    scriptless.get_by_role("button", name="Run 20 bots").click()
    scriptless.get_by_text("Added 20 simulated runs").wait_for(timeout=PATIENCE_MS)
    page.goto(scriptless.url)
    audit(page, axe_source)
    page.get_by_role("link", name="See the results").click()

    page.get_by_role("combobox", name="Split by").select_option("tone")
    page.get_by_role("button", name="Make the report").click()
    expect(page.get_by_role("status")).to_contain_text(re.compile("Waiting|Working"))
    audit(page, axe_source)
    page.locator("progress:not([value='0'])").wait_for(timeout=PATIENCE_MS)
    page.get_by_text("The report is ready").wait_for(timeout=PATIENCE_MS)
    audit(page, axe_source)

    with page.expect_download() as report:
        page.get_by_role("link", name="Download as one file").click()
    assert report.value.suggested_filename == f"{slug}-simulated-report.html"
    report.value.save_as(tmp_path / "report.html")

    page.get_by_role("link", name="Open the report").click()
    served = page.url
    for address in (served, (tmp_path / "report.html").as_uri()):
        page.goto(address)
        expect(page.get_by_text("SIMULATED DATA").first).to_be_visible()
        assert page.locator("img").first.evaluate("image => image.naturalWidth") > 0
        with page.expect_download() as figure:
            page.locator("a[download$='.pdf']").first.click()
        assert figure.value.path().read_bytes().startswith(b"%PDF")

    site.cli("bots", slug, "-n", 1)
    page.goto(f"{served}../../change/")
    expect(page.get_by_role("listitem").filter(has_text="Simulated runs, by tone")).to_contain_text(
        "New data since"
    )
    audit(page, axe_source)
