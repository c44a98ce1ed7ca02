import json
import re
import subprocess
import tomllib
from pathlib import Path

import msgspec
import pytest

from fusty.checks.registry import CHECKS
from fusty.cli import COMMANDS
from fusty.report import manual
from fusty.settings.schema import Settings
from support.needs import REPOSITORY
from support.world import FUSTY

PAGES = [REPOSITORY / "README.md", *(REPOSITORY / "docs").glob("*.md")]


@pytest.mark.parametrize("name", CHECKS)
def test_each_checks_bad_example_is_reported_and_its_good_one_is_not(world, name):
    start = re.search(r"```sh\n(.*?)```", manual.sections()["Checks"], re.DOTALL)[1]
    bad, good = re.search(r"```sh\n# reported(.*?\n)# fine\n(.*?)```", manual.sections()[name], re.DOTALL).groups()
    look = f"fusty why {name} --format json >{world.folder}"
    identity = {f"GIT_{role}_{part}": "test" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
    env = world.env | identity | {"PATH": f"{Path(FUSTY).parent}:{world.env['PATH']}"}
    script = f"{start}#{bad}{look}/bad.json\n{good}{look}/good.json"
    done = subprocess.run(["sh", "-ec", script], cwd=world.project(), env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    before, after = (json.loads((world.folder / f"{which}.json").read_text())["findings"] for which in ("bad", "good"))
    assert before
    assert not after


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


def test_the_architecture_page_names_every_part_of_the_package():
    parts = {path.stem for path in (REPOSITORY / "daemon/fusty").iterdir() if not path.name.startswith("_")}
    assert set(re.findall(r"^\| `(\w+)(?:/|\.py)`", (REPOSITORY / "docs/architecture.md").read_text(), re.M)) == parts
