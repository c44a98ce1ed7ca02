import json
import re
import tomllib

import msgspec

from fusty.cli import COMMANDS
from fusty.settings.schema import Settings
from support.needs import REPOSITORY

PAGES = [REPOSITORY / "README.md", *(REPOSITORY / "docs").glob("*.md")]


def test_the_commented_defaults_are_the_real_ones():
    written = tomllib.loads((REPOSITORY / "config/default.toml").read_text())
    defaults = json.loads(msgspec.json.encode(Settings()))
    assert written == {
        key: value for key, value in defaults.items() if key not in ("checks", "types", "roots", "ignore")
    }


def test_the_published_plan_schema_is_the_real_one(world):
    assert (REPOSITORY / "docs/plan.schema.json").read_text() == world.run("apply", "--schema").stdout


def test_every_command_that_the_docs_nudges_and_remedies_name_exists():
    texts = [
        path.read_text()
        for path in (*PAGES, *(REPOSITORY / "nudges").rglob("*.*"), *(REPOSITORY / "daemon").rglob("*.py"))
    ]
    named = {name for text in texts for name in re.findall(r"`(?:fusty|@FUSTY@) ([a-z]+)", text)}
    assert named <= {name for section in COMMANDS.values() for name in section}


def test_every_link_between_the_pages_has_a_target():
    for page in PAGES:
        prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else []
            assert not anchor or anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings], (
                anchor
            )


def test_the_readmes_table_lists_every_page():
    table = (REPOSITORY / "README.md").read_text().partition("## Manual")[2]
    assert set(re.findall(r"\(docs/([\w-]+\.md)\)", table)) == {page.name for page in PAGES[1:]}


def test_the_architecture_page_names_every_part_of_the_package():
    parts = {path.stem for path in (REPOSITORY / "daemon/fusty").iterdir() if not path.name.startswith("_")}
    assert set(re.findall(r"^\| `(\w+)(?:/|\.py)`", (REPOSITORY / "docs/architecture.md").read_text(), re.M)) == parts
