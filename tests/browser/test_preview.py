"""A researcher previews a study from a step, at both widths."""

import re

from playwright.sync_api import expect

from tests.browser.researcher import audit
from tests.support.studies import CONSENT, advice


def test_a_preview_goes_on_through_a_change_of_width(site, new_context, axe_source):
    slug = site.open_study(CONSENT, advice(), factors={"group": ["one", "two"]})
    password = re.search(r"\w{5}-\w{5}-\w{5}", site.cli("admin", "previewer"))[0]
    context = new_context()
    page = context.new_page()
    page.goto(f"{site.url}/admin/experiments/study/?q={slug}")
    page.get_by_label("Username").fill("previewer")
    page.locator("[name=password]").fill(password)
    page.keyboard.press("Enter")
    page.locator("#result_list tbody a").first.click()
    page.get_by_role("link", name="Preview", exact=True).click()
    main = page.frame_locator("iframe").locator("main")
    expect(main).to_contain_text("Do you agree?")

    page.get_by_role("link", name="main", exact=True).click()
    page.get_by_role("link", name="two", exact=True).click()
    page.wait_for_url("**condition=two&step=main")
    chosen = main.locator("input[type=radio]").first
    chosen.check()
    assert main.evaluate("innerWidth") > 800
    page.get_by_role("button", name="Phone").click()
    expect(page.locator("iframe")).to_have_css("width", "390px")
    expect(chosen).to_be_checked()
    audit(page, axe_source)

    # The slider's focus ring shows, and draws over none of its labels.
    slider = main.locator("input[type=range]")
    parts = [main.locator(part) for part in (".track", ".reading", ".ends")]
    slider.press("ArrowRight")
    main.locator("button").last.scroll_into_view_if_needed()
    focused = [part.screenshot() for part in parts]
    slider.blur()
    same = [part.screenshot() == before for part, before in zip(parts, focused, strict=True)]
    assert same == [False, True, True]

    page.get_by_role("button", name="Restart").click()
    expect(chosen).not_to_be_checked()
    with context.expect_page() as opened:
        page.get_by_role("button", name="Open in a new tab").click()
    expect(opened.value.locator("input[type=radio]").first).to_be_visible()
    assert site.rows(slug, "participants") == []
