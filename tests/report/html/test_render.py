import base64
import hashlib
from html.parser import HTMLParser

import pytest

from support import samples
from support.world import write

HOSTILE = [
    "<img src=x onerror=alert(1)>",
    '"><i onclick="alert(1)">',
    "' onclick='alert(1)",
    "<!--<script>",
    "&lt;b&gt; &amp;",
    "{{ 7 * 7 }} {% raw %}",
    "`fusty purge`",
]


class Page(HTMLParser):
    """A report, taken apart into its structure and the text of its elements."""

    def __init__(self, html):
        super().__init__()
        self.structure = []
        self.attributes = []
        self.texts = {}  # by the tag that was opened last
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.structure.append((tag, [name for name, _ in attributes]))
        self.attributes.append(dict(attributes))

    def handle_data(self, data):
        if data.strip():
            self.texts.setdefault(self.structure[-1][0], []).append(data)


def report(world, *paths):
    return Page(world.run("report", *paths, "-o", "-").stdout)


def project_with(world, text):
    """Return a project that has the text in its name, in a file's name and in an entry's title."""
    title = "'{}'".format(text.replace("'", "''"))
    task = samples.note("task", "task", status="done", title=title)
    return world.project(samples.kb(task, **{f"{text}.md": samples.note("a", body="[[gone]]")}), name=text)


@pytest.mark.parametrize("text", HOSTILE)
def test_markup_in_titles_and_paths_stays_text(world, text):
    page = report(world, project_with(world, text))

    assert page.structure == report(world, project_with(world, "harmless")).structure
    assert text in page.texts["span"]
    assert text in page.texts["h3"]
    assert any(place.startswith(f"{text}.md:") for place in page.texts["span"])
    assert any(text in message for message in page.texts["p"])


@pytest.mark.parametrize(("name", "shown"), [("a\x1b", r"a\x1b"), ("a\u202e", r"a\u202e"), ("a\udcff", r"a\udcff")])
def test_controls_direction_overrides_and_stray_bytes_are_spelt_out(world, name, shown):
    page = report(world, world.project(samples.ctx(), name=name))

    assert shown in page.texts["span"]


def test_the_policy_allows_the_pages_own_script_and_nothing_from_the_network(world):
    page = report(world, world.project(samples.ctx()))
    (script,) = page.texts["script"]
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-{digest}'"

    assert {"http-equiv": "Content-Security-Policy", "content": policy} in page.attributes


def test_two_paths_in_one_project_share_its_part_of_the_page(world):
    project = world.project(samples.ctx(learnings=31) | {"CLAUDE.md": "Be brief.\n"})

    page = report(world, project / ".context", project / "CLAUDE.md")

    assert [attributes.get("class") for attributes in page.attributes].count("project") == 1
    assert page.texts["output"] == ["1 finding"]
    assert "LEARNINGS.md has 31 entries (recommended: ≤30)." in page.texts["p"]
    assert {".context", "Instructions"} <= set(page.texts["h3"])


def test_a_finding_that_was_accepted_by_itself_is_listed_apart_until_the_command_shown_takes_that_back(world):
    project = world.watch(samples.kb(*(samples.note(name, body=f"[[no-{name}]]") for name in "abc")))
    world.run("accept", world.stored("broken-link")[0]["id"], cwd=project)

    page = report(world, project)

    assert page.texts["output"] == ["3 findings"]
    assert "2 findings" in page.texts["span"]
    assert page.texts["summary"] == ["1 that you snoozed or accepted"]

    command = next(code for code in page.texts["code"] if code.startswith("fusty resume"))
    world.run(*command.split()[1:], cwd=project)

    assert "3 findings" in report(world, project).texts["span"]


def test_a_credential_is_not_copied_into_the_report(world):
    project = world.watch({"CLAUDE.md": "# Rules\n"})
    write(project, {"CLAUDE.md": f"# Rules\n\n## Use {samples.TOKEN}\n\nSee [it]({samples.TOKEN}.md).\n"})
    world.once()

    html = world.run("report", project, "-o", "-").stdout

    assert "holds a GitHub token" in html
    assert "Recent changes" in html
    assert samples.TOKEN_VALUE not in html


@pytest.mark.parametrize(("characters", "css_class", "width"), [(500, "light", "50.00%"), (2000, "heavy", "100.00%")])
def test_a_load_is_drawn_against_its_limit(world, characters, css_class, width):
    world.settings("[limits]\ncontext_characters = 1000\n")
    project = write(world.project(), {"CLAUDE.md": "x" * characters})

    page = report(world, project)

    assert {"class": css_class, "style": f"width:{width}", "title": f"{characters:,} characters"} in page.attributes
