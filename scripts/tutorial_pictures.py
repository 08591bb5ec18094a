"""Walk through the tutorial on a throwaway site, and keep its pictures."""

import io
import os
import re
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.browser.walk import DESKTOP, FOLDER, Walk
from tests.support.site import running_site

SHARPNESS = 1.5
MARGIN = 10
EDGES = """element => {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  return [left + scrollX, top + scrollY, right + scrollX, bottom + scrollY];
}"""


def keep(name, *parts):
    """Save the least rectangle that holds all the parts."""
    page = parts[0].page
    # In a window this tall nothing scrolls, so no sticky bar covers a part.
    page.set_viewport_size(DESKTOP | {"height": 2400})
    page.mouse.move(0, 0)
    page.evaluate("document.activeElement.blur()")
    whole = Image.open(io.BytesIO(page.screenshot(animations="disabled", full_page=True)))
    edges = [each.evaluate(EDGES) for part in parts for each in part.all()]
    page.set_viewport_size(DESKTOP)
    left, top, right, bottom = zip(*edges, strict=True)
    box = min(left) - MARGIN, min(top) - MARGIN, max(right) + MARGIN, max(bottom) + MARGIN
    path = FOLDER / f"{name}.webp"
    whole.crop([edge * SHARPNESS for edge in box]).save(path, quality=80, method=6)
    print(f"{path.name}: {path.stat().st_size / 1000:.0f} KB")


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        running_site(Path(folder)) as site,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(
            executable_path=shutil.which(os.environ.get("TEST_CHROMIUM", "chromium")),
            args=["--disable-background-networking"],
        )
        expect.set_options(timeout=30_000)
        page = browser.new_page(viewport=DESKTOP, device_scale_factor=SHARPNESS)
        password = re.search(r"\w{5}-\w{5}-\w{5}", site.cli("admin", "researcher"))[0]
        Walk(page, browser.new_page(), keep).take(f"{site.url}/admin/", "researcher", password)
