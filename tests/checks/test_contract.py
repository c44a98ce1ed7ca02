"""What every check must do. A new one is tested as soon as it is registered."""

import json
import re
import shutil
import tomllib
from datetime import date
from string import Template

import pytest

from fusty.checks.registry import CHECKS, Hit
from fusty.checks.runner import complete
from fusty.delivery.wording import Wording
from fusty.formats import FORMATS
from fusty.operations.project_status import line_alone
from fusty.report import manual
from fusty.system.locations import Locations, shipped
from support import examples
from support.scanned import TODAY, snapshots
from support.world import write

PLACEHOLDERS = {"size", "value", "limit", "unit", "agent", "file", "line", "place", "id"}
SHIPPED_WORDING = tomllib.loads(shipped("nudges/wording.toml").read_text("utf-8"))
# The keys under [lines] in the first release. People have them in their own wording.toml, so none may go.
RELEASED_KEYS = """
    age-unknown archive-candidate audit-due audit-overdue audit-recommended audit-suggested broken-link code-drift
    codemap-coverage codemap-stale config-audit-due dead-path decayed-lesson done-but-referenced duplicate-id
    duplicate-instruction file-too-large finished-tasks heavy-context hidden-entries lesson-needs-review lost-across
    lost-entries lost-lines malformed missing missing-structure near-limit never-audited never-config-audited orphan
    overlapping-entries pending-captures playbook-size settings shadowed-instructions stale-ideas stale-index
    stale-status stranded-memory superseded-design too-many-sections truncated unreadable unverified
"""
FIXES = [(check.name, fix.name) for check in CHECKS.values() for fix in check.fixes]


@pytest.fixture(params=CHECKS)
def check(request):
    return CHECKS[request.param]


def run_rule(check, roots, today=TODAY):
    return [hit for snapshot in roots for hit in check.rule(snapshot, snapshot.settings.values, today)]


def reported(world, name, project):
    return world.json("why", name, cwd=project)["findings"]


def test_it_has_a_docstring_a_remedy_and_a_section_in_the_manual(check):
    assert re.fullmatch(r"[A-Z].+\.", check.description)
    assert re.fullmatch(r"[A-Z].+\.", check.remedy)
    assert re.search(rf"^Formats: .*\b{check.level}\b", manual.sections()[check.name], re.MULTILINE | re.DOTALL)


def test_its_wording_uses_only_the_allowed_placeholders(check):
    assert check.wording
    for sentence in check.wording.values():
        assert sentence.text
        for template in (Template(sentence.text), Template(sentence.plural)):
            assert template.is_valid()
            assert set(template.get_identifiers()) <= PLACEHOLDERS


def test_its_wording_keys_are_its_own(check):
    others = [other for other in CHECKS.values() if other is not check]
    taken = {*SHIPPED_WORDING["lines"], *(key for other in others for key in (other.name, *other.wording))}
    assert taken & check.wording.keys() == set()


def test_its_topic_has_a_title_and_advice(check):
    assert SHIPPED_WORDING["titles"][check.topic]
    for sentence in check.wording.values():
        assert SHIPPED_WORDING["advice"][sentence.advice or check.topic]


def reworded(world, key):
    write(world.settings_file.parent, {"wording.toml": f'[lines]\n{key} = "In my words."\n'})
    return Wording(Locations(world.env))


@pytest.mark.parametrize("key", RELEASED_KEYS.split())
def test_a_wording_key_of_the_first_release_can_still_be_overridden(world, key):
    (owner,) = (check for check in CHECKS.values() if key in check.wording)
    (snapshot,) = snapshots(world, {"CLAUDE.md": ""})
    hit = Hit(path="CLAUDE.md", message="Found.", wording_key=key)
    (held,) = complete(owner, [hit], snapshot.root, snapshot.settings)
    assert reworded(world, key).text(line_alone(held.finding)) == "In my words."


def test_the_line_about_a_dead_daemon_can_still_be_overridden(world):
    assert reworded(world, "down").down().texts == ("In my words.",)


def declared_roots(world):
    """Return a project that declares an empty root of each format, in a folder with that format's name."""
    project = world.project()
    settings = ""
    for name, format in FORMATS.items():
        (project / name).mkdir()
        path = f"{name}/empty.md" if format.traits.is_single_file else name
        if format.traits.is_single_file:
            (project / path).touch()
        settings += f'[[roots]]\npath = "{path}"\nformat = "{name}"\n'
    return write(project, {".fusty.toml": settings})


def test_it_finds_nothing_in_an_empty_root_of_any_format(world, check):
    roots = snapshots(world, declared_roots(world))
    assert {snapshot.root.format for snapshot in roots} == set(FORMATS)
    # An ARIA folder has parts that it must not lack.
    assert bool(run_rule(check, roots)) == (check.name == "missing-structure")


@pytest.mark.parametrize("fate", ["removed", "a link to itself"])
def test_it_finds_nothing_of_its_own_in_a_root_that_cannot_be_read(world, check, fate):
    project = declared_roots(world)
    for name in FORMATS:
        shutil.rmtree(project / name)
        if fate == "a link to itself":
            (project / name).symlink_to(name)
    roots = snapshots(world, project)
    assert {snapshot.root.format for snapshot in roots} == set(FORMATS)
    assert len(run_rule(check, roots)) == (len(FORMATS) if check.name == "unreadable" else 0)


def stamps(world):
    """Return when each file and folder last changed, git's own included, apart from fusty's cache."""
    cache = world.home / ".cache"
    paths = (path for path in world.folder.rglob("*") if path != world.home and not path.is_relative_to(cache))
    return {path: path.lstat().st_ctime_ns for path in paths}


def test_its_rule_writes_nothing(world, check):
    project = examples.make_reported(world, check.name)
    roots = snapshots(world, project, former_paths=[world.folder / "app"])
    before = stamps(world)

    found = run_rule(check, roots, date.today())

    assert stamps(world) == before
    assert bool(found) == (check.name not in ("knowledge-lost", "rule-changed", "review-due"))  # from history


def test_its_bad_example_is_reported_and_its_good_one_is_not(world, check):
    project = examples.make_reported(world, check.name)
    assert reported(world, check.name, project)
    examples.make_fine(world, check.name, project)
    assert reported(world, check.name, project) == []


@pytest.mark.parametrize("name", dict(FIXES))
def test_the_fix_that_a_checks_example_is_offered_makes_its_finding_go_away(world, name):
    project = examples.make_reported(world, name)
    (finding,) = reported(world, name, project)
    (fix,) = finding["fixes"]
    plan = {"items": [{"action": "fix", "id": finding["id"], "name": fix["name"]}]}
    world.run("apply", "-", "--yes", cwd=project, input=json.dumps(plan))
    assert reported(world, name, project) == []
