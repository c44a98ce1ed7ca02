import shutil

import pytest
from playwright.sync_api import sync_playwright

from support import needs, samples
from support.world import write

HOSTILE = "<img src=x onerror=alert(1)></script><script>alert(2)</script>"


def write_report(world):
    """Return the file of a report on a project that has grown and been nudged, a hostile one and an urgent one."""
    project = world.project()
    for month, count in enumerate((10, 20, 31), 1):
        world.commit(project, samples.ctx(count) | {"CLAUDE.md": "x" * 4000}, f"2026-0{month}-01")
    world.hook(world.watch(project))
    write(project, samples.ctx(30))
    notes = [samples.note(f"n{n}", body="[[gone]]") for n in range(4)]
    task = samples.note("x", "task", status="done", title=f'"{HOSTILE}"')
    world.watch(samples.kb(*notes, task), '"><i>kb')
    world.watch(samples.aria(50), "urgent")
    return world.run("report", "-o", world.folder / "report.html").stdout.strip()


@pytest.mark.parametrize(
    ("scheme", "width", "background"), [("light", 1200, "rgb(246, 245, 241)"), ("dark", 360, "rgb(21, 23, 26)")]
)
def test_the_report_works_offline_in_a_real_browser(world, scheme, width, background):
    needs.programs("chromium")
    url = f"file://{write_report(world)}"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(color_scheme=scheme, viewport={"width": width, "height": 800})
        events = []
        for name in ("console", "pageerror", "dialog", "request"):
            page.on(name, lambda event: events.append(getattr(event, "url", event)))
        page.goto(url)

        assert page.locator(".attention .badge").all_inner_texts()[:2] == ["urgent", "notice"]
        assert page.locator("img").count() == 0
        assert HOSTILE in page.text_content("main")
        assert page.locator("figure", has_text="Learnings").locator("path.line").get_attribute("d").count("H") == 4
        assert "≈1,000" in page.inner_text("main")
        assert "cleared" in page.inner_text(".nudges")

        findings = page.locator(".findings", has=page.locator(".filters"))
        findings.locator("[name=check]").select_option("broken-link")
        assert findings.locator("li:visible").count() == 4
        findings.locator("[name=words]").fill("N2.md")
        assert findings.locator("li:visible").count() == 1
        assert findings.locator("output").inner_text() == "1 shown"
        findings.locator("[name=level]").select_option("info")
        assert findings.locator("li:visible").count() == 0

        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == background
        assert events == [url]
