PHONE = {"width": 375, "height": 700}


def audit(page, axe_source):
    """Our part of the page is accessible. The frame around it is django-unfold's."""
    page.evaluate(axe_source)
    # Left to itself, axe copies style sheets inline, against the policy, for a rule that is off.
    options = {"rules": {"target-size": {"enabled": True}}, "preload": {"assets": ["media"]}}
    found = page.evaluate("options => axe.run('#content', options)", options)
    assert [(each["id"], each["nodes"][0]["html"]) for each in found["violations"]] == []
    assert found["passes"]
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


class Researcher:
    """Someone in the admin, who finds things by their roles and labels."""

    def __init__(self, page, inspect):
        """`inspect` is given each page, as it is about to be left."""
        self.page, self.inspect = page, inspect

    def sign_in(self, admin_url, username, password):
        self.page.goto(admin_url)
        self.fill("Username*", username)
        self.fill("Password*", password)
        self.press("Log in")

    def go_to(self, section):
        sidebar = self.page.get_by_role("navigation").get_by_role("listitem")
        self.leave_by(sidebar.get_by_role("link", name=section))

    def follow(self, link):
        self.leave_by(self.page.get_by_role("link", name=link, exact=True))

    def press(self, button, exact=False):
        self.leave_by(self.page.get_by_role("button", name=button, exact=exact))

    def leave_by(self, control):
        control.wait_for()
        self.inspect(self.page)
        with self.page.expect_navigation():
            control.click()

    def fill(self, label, text):
        self.page.get_by_role("textbox", name=label, exact=True).fill(text)

    def fetch(self, control):
        with self.page.expect_download() as download:
            control.click()
        return download.value

    def card(self, title):
        return self.page.get_by_role("heading", name=title, exact=True).locator("../..")

    def panel(self, title):
        return self.page.locator(".panel", has=self.page.get_by_role("heading", name=title))
