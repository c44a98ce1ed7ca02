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
    assert text in page.texts["h2"]
    assert text in page.texts["h3"]
    assert any(code.startswith(f"{text}.md:") for code in page.texts["code"])
    assert any(text in message for message in page.texts["p"])


@pytest.mark.parametrize(("name", "shown"), [("a\x1b", r"a\x1b"), ("a\u202e", r"a\u202e"), ("a\udcff", r"a\udcff")])
def test_controls_direction_overrides_and_stray_bytes_are_spelt_out(world, name, shown):
    page = report(world, world.project(samples.ctx(), name=name))

    assert shown in page.texts["h2"]


def test_the_policy_allows_the_pages_own_script_and_nothing_from_the_network(world):
    page = report(world, world.project(samples.ctx()))
    (script,) = page.texts["script"]
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-{digest}'"

    assert {"http-equiv": "Content-Security-Policy", "content": policy} in page.attributes


def test_two_paths_in_one_project_each_give_their_own_rows(world):
    project = world.project(samples.ctx(learnings=31) | {"CLAUDE.md": "Be brief.\n"})

    page = report(world, project / ".context", project / "CLAUDE.md")

    assert page.texts["a"] == ["LEARNINGS.md has 31 entries (recommended: ≤30)."]


@pytest.mark.parametrize(("characters", "css_class", "width"), [(500, "light", "50.00%"), (2000, "heavy", "100.00%")])
def test_a_load_is_drawn_against_its_limit(world, characters, css_class, width):
    world.settings("[limits]\ncontext_characters = 1000\n")
    project = write(world.project(), {"CLAUDE.md": "x" * characters})

    page = report(world, project)

    assert {"class": css_class, "style": f"width:{width}", "title": f"{characters:,} characters"} in page.attributes
