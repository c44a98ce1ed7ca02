"""The report as a person meets it. The tests share one Chromium and one report, and each has a tab of its own."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from fusty.agents.claude.memory import usual_folder
from support import needs, samples
from support.world import World, write

HOSTILE = "<img src=x onerror=alert(1)></script><script>alert(2)</script>"
HOSTILE_NAME = '"><i>kb'
WIDE = 1200
PHONE = 360
HEIGHT = 800
FINISHED_TASKS = 60
LINKING_NOTES = ("adr-on-each-plugin", "plugin-guide", "adr-on-storage", "roadmap")
KB_FINDINGS = FINISHED_TASKS + len(LINKING_NOTES)

# The lowest contrast, by WCAG's formula, between any of the elements' text and its background.
LOWEST_CONTRAST = """elements => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (colour) => {
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    const linear = (share) => (share <= 0.04045 ? share / 12.92 : ((share + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map((byte) => linear(byte / 255));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  return Math.min(...elements.map((element) => {
    const style = getComputedStyle(element);
    const both = [luminance(style.color), luminance(style.backgroundColor)];
    return (Math.max(...both) + 0.05) / (Math.min(...both) + 0.05);
  }));
}"""


def add_shop(world):
    """Add a project that grew over three months and has four things to nudge about."""
    shop = world.project(name="shop")
    for month, count in enumerate((10, 20, 31), 1):
        world.commit(shop, samples.ctx(count, decisions=21, convention_lines=300), f"2026-0{month}-01")
    world.commit(shop, {"CLAUDE.md": "Sign-in is in `src/auth.py`.\n", "src/auth.py": "user = None\n"})
    return world.add(shop)


def add_kb(world):
    """Add a knowledge base with a long list of findings and no history."""
    linking = [samples.note(name, body=f"[[gone]] {samples.prose(name)}") for name in LINKING_NOTES]
    finished = [samples.note(f"task-{number:02}", "task", status="done") for number in range(FINISHED_TASKS)]
    superseded = samples.note("old-way", "adr", status="superseded")
    world.add(world.project(samples.kb(*linking, *finished, superseded), "kb"))


def add_api(world):
    """Add a project of which Codex reads only a part, though the whole is under the recommended size."""
    write(world.home, {".codex/config.toml": ""})
    rules = ("x" * 99 + "\n") * 380
    world.add(world.project({"AGENTS.md": rules, "CLAUDE.md": "@AGENTS.md\n"}, "api"))


def add_app_with_memory(world, name):
    """Add a project that has nothing wrong with it, and return its memory folder."""
    app = world.add(world.project({"AGENTS.md": "Be brief.\n", "CLAUDE.md": "@AGENTS.md\n"}, name))
    return shutil.copytree(needs.REPOSITORY / "examples/shop/memory", usual_folder(world.home / ".claude", app))


@pytest.fixture(scope="module")
def lived_in(tmp_path_factory):
    """A home in which fusty has watched six projects, nudged, been answered, and seen a memory wiped."""
    world = World(tmp_path_factory.mktemp("lived-in").resolve())
    shop = add_shop(world)
    add_kb(world)
    add_api(world)
    add_app_with_memory(world, "a/app")
    memory = add_app_with_memory(world, "b/app")
    task = samples.note("x", "task", status="done", title=f'"{HOSTILE}"')
    world.add(world.project(samples.kb(task), HOSTILE_NAME))
    world.once()
    world.hook(shop)

    write(shop, samples.ctx(learnings=30, decisions=22, convention_lines=300))
    world.run("snooze", "too-many-lines", cwd=shop)
    world.git(shop, "mv", "src/auth.py", "src/login.py")
    for file in memory.iterdir():
        file.unlink()
    world.once()
    yield world
    world.close()


def write_report(world, *paths):
    """Write a report, and return its address."""
    file = world.folder / "report.html"
    world.run("report", *paths, "-o", file)
    return file.as_uri()


@pytest.fixture(scope="module")
def report(lived_in):
    return write_report(lived_in)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    # It ends with this module, since Playwright's event loop would be in the way of any other test's.
    needs.programs("chromium")
    with sync_playwright() as playwright:
        environment = {"HOME": str(tmp_path_factory.mktemp("browser")), "PATH": "/usr/bin:/bin"}
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), env=environment)


@pytest.fixture(scope="module")
def window(browser):
    return browser.new_context()


@pytest.fixture
def visit(window, report):
    """Give a function that opens a report. The test fails if the page logs anything, or asks for any other file."""
    page = window.new_page()
    surprises = []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda surprise: surprises.append(surprise))
    page.on("request", lambda request: request.url.endswith("/report.html") or surprises.append(request.url))

    def visit(address=report, *, width=WIDE, scheme="light"):
        page.set_viewport_size({"width": width, "height": HEIGHT})
        page.emulate_media(color_scheme=scheme)
        page.goto(address)
        return page

    yield visit
    page.close()
    assert surprises == []


def section(page, name):
    return page.locator(".project", has=page.locator("h2 > span").get_by_text(name, exact=True))


def attention_row(page, words):
    return page.locator(".attention a", has_text=words)


def shown_findings(project):
    return project.locator(".finding:visible")


def is_uncovered(element):
    """Whether the middle of an element is on the screen, with nothing over it."""
    return element.evaluate("""element => {
      const box = element.getClientRects()[0];
      return element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
    }""")


def style(element, name, part=None):
    return element.evaluate("(element, [name, part]) => getComputedStyle(element, part)[name]", [name, part])


@pytest.mark.parametrize("width", [WIDE, PHONE])
def test_each_row_that_needs_attention_says_what_to_do_and_looks_like_a_link(visit, width):
    page = visit(width=width)

    rows = page.locator(".attention a:visible").all()
    assert len(rows) == 6
    for row in rows:
        assert row.locator(".step code").first.inner_text().startswith("fusty ")
        assert style(row.locator(".link"), "textDecorationLine") == "underline"
        assert style(row, "content", "::after") == '""'
    expect(attention_row(page, "src/auth.py")).to_contain_text("shop Run fusty fix, which mends it.")


def test_rows_after_the_first_eight_are_a_click_away(visit, world):
    projects = [world.project({"CLAUDE.md": "See [the guide](guide.md).\n"}, f"app{number}") for number in range(10)]
    page = visit(write_report(world, *projects))
    expect(page.locator(".attention a:visible")).to_have_count(8)

    page.get_by_text("2 more").click()

    expect(page.locator(".attention a:visible")).to_have_count(10)


def test_a_wiped_memory_comes_first_as_urgent_with_commands_that_need_no_filling_in(visit, lived_in):
    page = visit()
    (loss,) = lived_in.stored("knowledge-lost")

    first = page.locator(".attention a").first
    expect(first.locator(".badge")).to_have_text("urgent")
    expect(first.locator("b")).to_have_text("b/app")
    expect(first.locator("code")).to_have_text(["fusty restore --lost", f"fusty accept {loss['id']}"])
    expect(section(page, "b/app").locator(".root h3")).to_contain_text(["Instructions", "Memory"])
    expect(section(page, "b/app").locator(".changes")).to_contain_text("Removed prices")


@pytest.mark.parametrize("width", [WIDE, PHONE])
def test_a_row_leads_to_its_findings_under_the_projects_name(visit, width):
    page = visit(width=width)
    kb = section(page, "kb")

    attention_row(page, "could be archived").click()

    assert is_uncovered(kb.locator("h2 > span"))
    assert is_uncovered(kb.locator("[data-check=archive-candidate] .badge"))
    assert is_uncovered(kb.locator(".place", has_text="task-00.md"))


def test_a_row_leads_to_its_findings_even_if_a_filter_hid_them(visit):
    page = visit()
    kb = section(page, "kb")
    kb.get_by_label("Filter by check").select_option("broken-link")

    attention_row(page, "could be archived").click()

    assert is_uncovered(kb.locator(".place", has_text="task-00.md"))
    expect(kb.get_by_label("Filter by check")).to_have_value("")


@pytest.mark.parametrize(
    ("typed", "names"),
    [("plugin adr", ["adr-on-each-plugin"]), ("broken link", LINKING_NOTES), ("Roadmap ", ["roadmap"])],
)
def test_a_filter_keeps_the_rows_that_have_every_word(visit, typed, names):
    kb = section(visit(), "kb")

    kb.get_by_label("Filter by words").fill(typed)

    expect(shown_findings(kb).locator(".place")).to_contain_text([f"{name}.md" for name in sorted(names)])
    expect(shown_findings(kb)).to_have_count(len(names))
    expect(kb.locator("output")).to_have_text(f"{len(names)} of {KB_FINDINGS} findings")


def test_filters_and_rows_agree_after_leaving_the_page_and_going_back(visit):
    page = visit()
    kb = section(page, "kb")
    kb.get_by_label("Filter by check").select_option("broken-link")

    page.goto("about:blank")
    page.go_back()

    expect(kb.get_by_label("Filter by check")).to_have_value("broken-link")
    expect(kb.locator("output")).to_have_text(f"4 of {KB_FINDINGS} findings")
    expect(kb.locator("[data-check=archive-candidate]")).to_be_hidden()


def test_findings_have_the_same_level_in_the_list_as_at_the_top(visit):
    page = visit()
    kb = section(page, "kb")
    expect(attention_row(page, "could be archived").locator(".badge")).to_have_text("notice")

    kb.get_by_label("Filter by level").select_option("notice")

    expect(shown_findings(kb.locator("[data-check=archive-candidate]"))).to_have_count(FINISHED_TASKS)


def test_when_nothing_matches_the_page_says_so_and_offers_to_clear_the_filters(visit):
    kb = section(visit(), "kb")
    kb.get_by_label("Filter by check").select_option("broken-link")

    kb.get_by_label("Filter by words").fill("task-00")

    expect(kb.get_by_text("No findings match")).to_be_visible()
    expect(kb.locator("output")).to_have_text(f"0 of {KB_FINDINGS} findings")

    kb.get_by_role("button", name="Clear the filters").click()

    expect(kb.get_by_text("No findings match")).to_be_hidden()
    expect(kb.locator("output")).to_have_text(f"{KB_FINDINGS} findings")
    expect(kb.locator(".group:visible")).to_have_count(2)


def test_a_long_list_is_part_of_the_page_and_not_in_a_box_that_scrolls(visit):
    page = visit()

    attention_row(page, "could be archived").click()

    expect(shown_findings(section(page, "kb"))).to_have_count(KB_FINDINGS)
    hides_rows = "element => element.scrollHeight > element.clientHeight && element.matches(':has(.finding)')"
    assert not page.locator("main *").evaluate_all(f"elements => elements.some({hides_rows})")


def test_printing_unfolds_every_row(visit):
    page = visit()
    last_task = section(page, "kb").locator(".finding", has_text="task-59.md")
    is_drawn = "element => element.checkVisibility()"
    assert not last_task.evaluate(is_drawn)

    page.emulate_media(media="print")

    assert page.locator(".finding, .attention a").evaluate_all(f"elements => elements.every({is_drawn})")


def test_changing_a_filter_after_scrolling_shows_the_first_rows(visit):
    page = visit()
    kb = section(page, "kb")
    attention_row(page, "could be archived").click()
    kb.locator(".finding").last.scroll_into_view_if_needed()

    kb.get_by_label("Filter by check").select_option("archive-candidate")

    assert is_uncovered(kb.locator(".place", has_text="task-00.md"))
    assert is_uncovered(kb.get_by_label("Filter by check"))


def test_projects_in_folders_of_the_same_name_can_be_told_apart(visit, world):
    first = world.project({"CLAUDE.md": "See [the guide](guide.md).\n"}, "a/app")
    second = world.project({"CLAUDE.md": "See [the plan](plan.md).\n"}, "b/app")

    page = visit(write_report(world, first, second))

    expect(page.locator(".attention b")).to_have_text(["a/app", "b/app"])
    expect(page.locator(".project > h2 > span")).to_have_text(["a/app", "b/app"])
    attention_row(page, "plan.md").click()
    expect(section(page, "b/app").locator(":target")).to_contain_text("plan.md")


@pytest.mark.parametrize(
    ("own_files", "heading"),
    [({}, "Nothing was found"), ({".claude/CLAUDE.md": "Be brief.\n"}, "No project is in this report")],
)
def test_a_report_with_no_project_says_so_and_how_to_add_one(visit, world, own_files, heading):
    write(world.home, own_files)

    page = visit(write_report(world))

    expect(page.locator("h2").first).to_have_text(heading)
    expect(page.get_by_text("fusty add PATH")).to_be_visible()
    expect(page.get_by_text("Nothing needs attention")).to_have_count(1 if own_files else 0)


def test_the_bar_of_an_agent_that_is_cut_off_shows_the_cut(visit):
    chart = section(visit(), "api").locator(".loads")
    whole = chart.locator(".label:text-is('Claude Code') + .track i")
    cut = chart.locator(".label:text-is('Codex') + .track i")

    expect(whole).to_have_class(["light"])
    expect(cut).to_have_class(["heavy", "lost"])
    assert style(cut.first, "backgroundColor") != style(whole, "backgroundColor")
    lost_share = cut.last.bounding_box()["width"] / whole.bounding_box()["width"]
    assert lost_share == pytest.approx((38_000 - 32_768) / 38_000, abs=0.01)
    expect(chart.get_by_text("Codex stops reading AGENTS.md at line 328.")).to_be_visible()


def test_growth_is_drawn_only_where_there_is_a_history(visit):
    page = visit()

    learnings = section(page, "shop").locator(".growth", has_text="Learnings")
    assert learnings.locator("path.line").get_attribute("d").count("H") == 4
    expect(section(page, "kb").locator("svg")).to_have_count(0)
    expect(section(page, "kb").locator(".growth")).to_contain_text("No history yet")


def test_no_caption_runs_into_the_chart_beside_it(visit):
    captions = section(visit(), "shop").locator("figcaption")

    assert captions.evaluate_all("all => Math.max(...all.map(each => each.scrollWidth - each.clientWidth))") == 0


def test_the_chart_of_ages_says_where_they_come_from_and_what_it_leaves_out(visit):
    ages = section(visit(), "kb").locator(".ages")

    expect(ages).to_contain_text("By the entry's own date, or else its file's last commit or edit.")
    expect(ages).to_contain_text("Left out: 1 archived or superseded entry.")


@pytest.mark.parametrize(("scheme", "background"), [("light", "rgb(246, 245, 241)"), ("dark", "rgb(21, 23, 26)")])
def test_every_badge_has_enough_contrast(visit, scheme, background):
    page = visit(scheme=scheme)
    badges = page.locator(".badge")

    assert style(page.locator("body"), "backgroundColor") == background
    kinds = set(badges.evaluate_all("badges => badges.map(badge => badge.classList[1])"))
    assert kinds == {"info", "notice", "warning", "urgent", "snoozed"}
    assert badges.evaluate_all(LOWEST_CONTRAST) >= 4.5


def test_on_a_phone_the_filters_are_large_enough_for_a_finger(visit):
    kb = section(visit(width=PHONE), "kb")
    kb.get_by_label("Filter by words").fill("adr")

    boxes = [control.bounding_box() for control in kb.locator(".filters > *").all()]

    assert len(boxes) == 4
    assert min(min(box["width"], box["height"]) for box in boxes) >= 44


def test_on_a_phone_the_text_takes_the_width_of_the_screen_and_no_more(visit):
    page = visit(width=PHONE)

    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE
    assert shown_findings(page).evaluate_all("rows => Math.min(...rows.map(row => row.offsetWidth))") > PHONE / 2


def test_the_page_counts_projects_and_uses_none_of_our_own_words_for_them(visit):
    page = visit()

    expect(page.locator("header")).to_contain_text("in 6 projects")
    assert not re.search(r"\d (place|root|scope)s?\b", page.inner_text("main"))


def test_the_list_of_projects_has_the_worst_first_and_leads_to_each(visit):
    page = visit()
    listed = page.locator("#projects a")

    expect(listed.locator(".link")).to_have_text(["b/app", "api", "shop", "kb", HOSTILE_NAME, "a/app"])
    expect(listed.first).to_contain_text("1 urgent")
    expect(listed.last).to_contain_text("no findings")
    listed.filter(has_text="shop").click()
    assert is_uncovered(section(page, "shop").locator("h2 > span"))
    assert is_uncovered(section(page, "shop").locator(".findings h3"))


def test_an_answered_row_is_set_aside_and_says_until_when_and_how_to_take_it_back(visit):
    page = visit()
    row = attention_row(page, "CONVENTIONS.md")
    expect(row).to_be_hidden()

    page.get_by_text("1 that you snoozed or accepted").click()

    expect(row).to_contain_text(re.compile(r"You snoozed this until \d{4}-\d\d-\d\d\."))
    expect(row.locator("code")).to_have_text("fusty resume too-many-lines")
    row.click()
    expect(section(page, "shop").locator(":target")).to_contain_text("You snoozed this")


def test_the_table_of_nudges_says_what_became_of_each_line(visit):
    rows = section(visit(), "shop").locator(".nudges tr")

    expect(rows.filter(has_text="LEARNINGS.md has 31").locator(".aside")).to_have_text("gone")
    expect(rows.filter(has_text="DECISIONS.md has 21").locator(".aside")).to_have_text("now 22")
    expect(rows.filter(has_text="CONVENTIONS.md has 300").locator(".aside")).to_have_text("snoozed")


def test_markup_in_a_title_or_a_folders_name_is_shown_and_filtered_as_text(visit):
    page = visit()

    expect(section(page, HOSTILE_NAME).locator(".finding")).to_contain_text(HOSTILE)
    expect(page.locator("img")).to_have_count(0)
    section(page, "kb").get_by_label("Filter by words").fill(HOSTILE)
    expect(section(page, "kb").get_by_text("No findings match")).to_be_visible()


def test_without_scripts_every_finding_can_still_be_read(browser, report):
    with browser.new_context(java_script_enabled=False) as window:
        page = window.new_page()
        page.goto(report)
        kb = section(page, "kb")

        kb.locator("[data-check=archive-candidate] summary").click()

        expect(shown_findings(kb)).to_have_count(KB_FINDINGS)
        expect(kb.locator(".filters")).to_be_hidden()
