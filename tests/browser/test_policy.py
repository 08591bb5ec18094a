"""The content policy stops what it should, is noticed doing so, and leaves the admin working."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.researcher import PHONE
from tests.config.test_monitor_servers import sign_in
from tests.support.studies import CONSENT

BREACHES = {
    "script-src-elem": "document.body.appendChild(document.createElement('script')).text='ran=1'",
    "script-src-attr": "document.body.setAttribute('onclick', 'ran = 1'); document.body.click()",
    "script-src": "setTimeout('ran = 1')",
    "style-src-attr": "document.body.setAttribute('style', 'color: red')",
}


@pytest.fixture
def admin(site, new_context):
    _, session = site.call(sign_in, site.open_study(CONSENT))
    page = new_context(base_url=site.url).new_page()
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": site.url}])
    return page


def test_inline_code_is_stopped_and_would_fail_a_test(site, new_context, violations):
    page = new_context().new_page()
    for path in ("/withdraw/", "/admin/login/"):
        page.goto(site.url + path)
        for directive, breach in BREACHES.items():
            told = f"{directive} stopped"
            with page.expect_console_message(lambda message, told=told: told in message.text):
                page.evaluate(breach)
            assert told in str(violations)
        assert page.evaluate("typeof ran") == "undefined"
        violations.clear()


def test_playwright_can_wait_under_the_policy(site, new_context):
    page = new_context().new_page()
    page.goto(f"{site.url}/withdraw/")
    page.wait_for_function("() => (window.polls = (window.polls ?? 0) + 1) > 2")


def test_the_admins_frame_works_without_eval(admin):
    admin.goto("/admin/auth/user/")
    sidebar = admin.get_by_role("link", name="Banks")
    admin.locator("[x-on\\:click*=openUserLinks]").click()
    admin.get_by_text("Dark", exact=False).last.click()
    admin.locator("[x-on\\:click^=sidebarDesktopOpen]").click()
    expect(sidebar).to_be_hidden()
    admin.reload()
    expect(admin.locator("html")).to_have_class("dark")
    expect(sidebar).to_be_hidden()

    admin.set_viewport_size(PHONE)
    admin.locator("[x-on\\:click^=sidebarMobileOpen]").last.click()
    expect(sidebar).to_be_visible()

    admin.keyboard.press("Control+k")
    admin.locator("#search-input-command").press_sequentially("Banks")
    admin.locator("#command-results li").first.hover()
    admin.keyboard.press("Enter")
    expect(admin).to_have_url(re.compile("/stimuli/bank/"))


def test_the_admins_lists_and_forms_work_without_eval(admin):
    admin.goto("/admin/auth/user/")
    admin.locator("[name=_selected_action]").first.check()
    run = admin.locator("#changelist-actions button")
    expect(run).to_be_hidden()
    admin.locator("select[name=action]").select_option("delete_selected")
    expect(run).to_be_visible()

    admin.get_by_text("Filters").first.click()
    admin.locator("a[href*='is_superuser__exact=1']").click()
    admin.locator("#result_list tbody a").first.click()
    form = admin.locator("#user_form")
    expect(form).to_have_attribute("action", re.compile(r"/change/\?_changelist_filters="))
    admin.locator("[name=_save]").click()
    expect(admin).to_have_url(re.compile(r"/user/\?is_superuser__exact=1"))


def test_a_page_stored_as_an_image_runs_nothing(site, new_context):
    """No upload gets one there, so this is the second line of defence."""
    name = f"{'0' * 64}.png"
    (media := site.folder / "home/media").mkdir(exist_ok=True)
    (media / name).write_text("<html><script>ran = 1</script>")
    page = new_context().new_page()
    assert page.goto(f"{site.url}/media/{name}").ok
    found = page.evaluate("[typeof ran, document.contentType, origin]")
    assert found == ["undefined", "image/png", "null"]
