"""What a newcomer downloads, as Chromium counts it on the wire. `pytest -rP` shows the figures."""

import pytest

from experiments.presets import preset_designs
from tests.browser.participant import Participant

MOST_BYTES = 100_000


def heaviest_presets():
    """What is fetched depends on a study's kinds of step, their parts, and its consent's length."""
    designs = sorted(preset_designs(), key=lambda each: len(each.steps[0].paradigm.settings.text))
    return sorted({needs(each): each.slug for each in designs}.values())


def needs(design):
    return frozenset(name for s in design.steps for name in (s.type, *s.paradigm.parts({})))


@pytest.mark.parametrize("preset", heaviest_presets())
def test_the_first_load_is_small_and_its_modules_come_in_one_wave(site, new_context, preset):
    slug = f"first-load-{preset}"
    site.cli("study", "new", preset, "--slug", slug)
    site.cli("study", "open", slug)
    page, requests = new_context().new_page(), []
    page.on("request", lambda request: requests.append(request))
    query = "?participant=someone"
    if preset == "expert-panel":  # which only an expert's own link opens
        query = "?" + site.cli("panel", "links", slug).splitlines()[0].partition("?")[2]
    Participant(page, site.url).enter_by(f"/s/{slug}/{query}")

    total, fetched = 0, []
    for request in requests:
        sizes = request.sizes()
        if sizes["responseBodySize"] > 0 or request.method == "POST":  # else from the cache
            total += sizes["responseHeadersSize"] + sizes["responseBodySize"]
            fetched.append(f"{request.url.removeprefix(site.url)} {sizes['responseBodySize']}")
    print(f"{preset}: {total:,} bytes in {len(fetched)} requests", *fetched, sep="\n  ")
    assert 20_000 < total < MOST_BYTES

    named = page.eval_on_selector_all("link, script", "all => all.map(e => e.href ?? e.src)")
    for request in requests:
        if request.url.endswith((".js", ".css")):
            assert request.url in named
            assert request.response().headers["content-encoding"] == "gzip"
