"""`fusty fix`: what it chooses, what it refuses, and what it says. operations/test_fix.py has each fix's bytes."""

import codecs
import json
import re

import pytest

from support import samples
from support.terminal import Terminal
from support.world import tree

GUIDE = "# Guide\n\nRoutes are in `src/app.py`.\n\nModels are in `src/db.py`.\n\nSee [the plan](plan.md).\n"
RENAMED = GUIDE.replace("app.py", "server.py").replace("db.py", "store.py")
DECISIONS = ".context/DECISIONS.md"
HIDDEN = "# Decisions\n\n<!--\n## [2026-01-05-120000] Use tabs\n-->\n"
UNHIDDEN = "# Decisions\n\n<!--\n-->\n\n## [2026-01-05-120000] Use tabs\n"

RENAME = {"name": "rename", "label": "use the new name", "safe": True}
UNHIDE = {"name": "unhide", "label": "move out of hiding", "safe": True}
UNLINK = {"name": "unlink", "label": "unlink, keeping the words", "safe": False}


def after_two_renames(world, files):
    project = world.project()
    world.commit(project, {"src/app.py": "routes\n", "src/db.py": "models\n", **files})
    world.rename(project, {"src/app.py": "src/server.py", "src/db.py": "src/store.py"})
    return project


@pytest.fixture
def project(world):
    """Three findings with a safe fix, a broken link whose fix is not safe, and a file too long for any fix."""
    return after_two_renames(world, samples.ctx(convention_lines=201) | {"CLAUDE.md": GUIDE, DECISIONS: HIDDEN})


def changed_by(world, project, *arguments, **options):
    """Run fusty in a project, and return the new text of each file that it changed."""
    before = tree(project)
    world.run(*arguments, cwd=project, **options)
    after = tree(project)
    assert after.keys() == before.keys()
    return {name: data.decode() for name, data in after.items() if data != before[name]}


def refusal(world, project, *arguments, status=2, **options):
    """Return the message of a command that must fail and change nothing."""
    before = tree(project)
    done = world.run(*arguments, cwd=project, expect=status, **options)
    assert tree(project) == before
    return done.stderr


def ids(world, project, check):
    return [finding["id"] for finding in world.findings(project, check)]


def plan(*items):
    return json.dumps({"items": [{"action": "fix", **item} for item in items]})


def test_with_no_names_it_makes_the_safe_fixes_as_one_change_that_one_undo_reverts(world, project):
    before = tree(project)
    assert changed_by(world, project, "fix", "--yes") == {"CLAUDE.md": RENAMED, DECISIONS: UNHIDDEN}
    world.run("undo", "--yes", cwd=project)
    assert tree(project) == before


def test_it_lists_what_it_leaves_for_the_person_to_decide(world, project):
    (link,) = ids(world, project, "broken-link")
    said = world.run("fix", "--yes", cwd=project).stderr.splitlines()
    assert said[-2] == "Left for you to decide, with `fusty fix ID` or in `fusty review`: 1 finding."
    assert said[-1].startswith(f"  {link}  CLAUDE.md:7")
    assert said[-1].endswith("Fix: unlink, keeping the words.")


def test_a_second_run_changes_nothing_and_says_so(world, project):
    world.run("fix", "--yes", cwd=project)
    assert "Nothing here has a safe fix." in refusal(world, project, "fix", "--yes", status=0)


def test_a_healthy_project_needs_no_attention_and_no_terminal(world):
    assert world.run("fix", cwd=world.project(samples.ctx())).stderr == "Nothing needs attention.\n"


@pytest.mark.parametrize(
    ("checks", "expected"),
    [
        (["dead-path"], {"CLAUDE.md": RENAMED}),
        (["hidden-entries"], {DECISIONS: UNHIDDEN}),
        (["hidden-entries", "dead-path", "dead-path"], {"CLAUDE.md": RENAMED, DECISIONS: UNHIDDEN}),
        (["broken-link"], {}),
        (["stranded-memory"], {}),
    ],
)
def test_naming_a_check_takes_its_safe_fixes_and_no_others(world, project, checks, expected):
    assert changed_by(world, project, "fix", *checks, "--yes") == expected


@pytest.mark.parametrize(("check", "expected"), [("dead-path", {"CLAUDE.md": RENAMED}), ("broken-link", {})])
def test_the_id_of_a_nudges_line_takes_the_safe_fixes_of_all_its_findings(world, project, check, expected):
    line_id = re.search(rf"{check} \[(\w{{8}})\]", world.run("why", cwd=project).stdout)[1]
    assert line_id not in ids(world, project, check)
    assert changed_by(world, project, "fix", line_id, "--yes") == expected


def test_a_findings_id_takes_that_finding_alone(world, project):
    _, models = ids(world, project, "dead-path")
    assert changed_by(world, project, "fix", models, "--yes") == {"CLAUDE.md": GUIDE.replace("db.py", "store.py")}


def test_a_findings_id_takes_a_fix_that_is_not_safe_beside_others_in_its_file(world, project):
    (link,) = ids(world, project, "broken-link")
    expected = RENAMED.replace("[the plan](plan.md)", "the plan")
    assert changed_by(world, project, "fix", link, "dead-path", "--yes") == {"CLAUDE.md": expected}


def test_two_paths_on_one_line_are_both_renamed(world):
    project = after_two_renames(world, {"CLAUDE.md": "Read `src/app.py`, `src/db.py` and `src/app.py` again.\n"})
    expected = "Read `src/server.py`, `src/store.py` and `src/server.py` again.\n"
    assert changed_by(world, project, "fix", "--yes") == {"CLAUDE.md": expected}


def test_two_links_on_one_line_are_both_unlinked(world):
    project = world.project({"CLAUDE.md": "See [one](a.md), [this file](CLAUDE.md) and [two](b.md).\n"})
    changed = changed_by(world, project, "fix", *ids(world, project, "broken-link"), "--yes")
    assert changed == {"CLAUDE.md": "See one, [this file](CLAUDE.md) and two.\n"}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("dead-paths", "`dead-path`"),
        ("0123abcd", "no finding here has the id 0123abcd"),
        ("too-many-lines", "the check `too-many-lines` has no fix"),
    ],
)
def test_one_name_that_leads_to_no_fix_refuses_the_whole_command(world, project, name, message):
    assert message in refusal(world, project, "fix", "hidden-entries", name, "--yes")


def test_a_finding_with_no_fix_is_refused_with_its_remedy(world, project):
    (finding,) = ids(world, project, "too-many-lines")
    said = refusal(world, project, "fix", finding, "--yes")
    assert f"the finding {finding} (too-many-lines) has no fix" in said
    assert "`fusty split .context/CONVENTIONS.md`" in said


def test_a_deleted_path_has_no_fix_though_its_check_has_one(world):
    project = world.project()
    world.commit(project, {"CLAUDE.md": GUIDE, "src/db.py": "models\n"})
    (project / "src/db.py").unlink()
    world.commit(project)
    (deleted,) = ids(world, project, "dead-path")
    assert f"the finding {deleted} (dead-path) has no fix" in refusal(world, project, "fix", deleted, "--yes")


@pytest.mark.parametrize(
    ("new_name", "written_on", "reason"),
    [
        ("src/store.py", "2026-12-20", "the line was written long after the path went"),
        ("src/the store.py", "2026-11-03", "the space in it could break a command"),
        ("archive/db.py", "2026-11-03", "the new file may be an archived copy"),
    ],
)
def test_a_renamed_path_with_no_fix_is_refused_with_the_reason(world, new_name, written_on, reason):
    project = world.project()
    world.commit(project, {"src/db.py": "models\n", "src/app.py": "routes\n"}, day="2026-11-01")
    (project / "src/db.py").unlink()
    world.commit(project, {new_name: "models\n"}, day="2026-11-02")
    world.commit(project, {"CLAUDE.md": GUIDE}, day=written_on)
    (renamed,) = ids(world, project, "dead-path")
    said = refusal(world, project, "fix", renamed, "--yes")
    assert f'If "{new_name}" is meant, write it yourself. fusty does not, because {reason}' in said


def test_a_wrong_name_in_a_plan_refuses_all_of_it_and_lists_the_right_ones(world, project):
    routes, models = ids(world, project, "dead-path")
    said = refusal(world, project, "apply", "-", "--yes", input=plan({"id": routes}, {"id": models, "name": "unlink"}))
    assert f"item 2 (fix): the finding {models} has no fix called `unlink`" in said
    assert "`rename`" in said


def test_an_unknown_id_in_a_plan_is_refused(world, project):
    said = refusal(world, project, "apply", "-", "--yes", input=plan({"id": "0123abcd"}))
    assert "item 1 (fix): no finding here has the id 0123abcd" in said


def test_a_plan_needs_no_name_for_a_findings_only_fix(world, project):
    (link,) = ids(world, project, "broken-link")
    changed = changed_by(world, project, "apply", "-", "--yes", input=plan({"id": link}))
    assert changed == {"CLAUDE.md": GUIDE.replace("[the plan](plan.md)", "the plan")}


def test_a_dry_run_shows_the_diff_and_changes_nothing_even_with_yes(world, project):
    before = tree(project)
    shown = world.run("fix", "--dry-run", "--yes", cwd=project).stdout.splitlines()
    assert "-Routes are in `src/app.py`." in shown
    assert "+Routes are in `src/server.py`." in shown
    assert tree(project) == before


def test_with_no_terminal_and_no_yes_it_refuses(world, project):
    assert "Pass --yes" in refusal(world, project, "fix", status=1, input="y\n")


@pytest.mark.parametrize(("answer", "expected"), [("y", RENAMED), ("n", GUIDE)], ids=["yes", "no"])
def test_at_a_terminal_it_asks_once(world, project, answer, expected):
    terminal = Terminal(world, "fix", cwd=project)
    terminal.press(f"{answer}\n", after="Fix 3 findings?")
    terminal.finish()
    assert (project / "CLAUDE.md").read_text() == expected


def test_its_json_names_the_change_the_files_and_the_findings(world, project):
    result = world.json("fix", "--yes", cwd=project, expect=0)
    assert result.keys() == {"version", "applied", "change", "changes", "notes", "findings", "undecided"}
    assert result["applied"] is True
    assert {change["path"] for change in result["changes"]} == {str(project / "CLAUDE.md"), str(project / DECISIONS)}
    made = sorted((finding["check"], finding["fix"]) for finding in result["findings"])
    assert made == [("dead-path", "rename"), ("dead-path", "rename"), ("hidden-entries", "unhide")]
    assert [finding["check"] for finding in result["undecided"]] == ["broken-link"]
    assert changed_by(world, project, "undo", result["change"], "--yes") == {"CLAUDE.md": GUIDE, DECISIONS: HIDDEN}


def test_the_json_of_a_dry_run_has_the_files_and_no_change(world, project):
    result = world.json("fix", "--dry-run", cwd=project, expect=0)
    assert result["applied"] is False
    assert result["change"] is None
    assert len(result["changes"]) == 2


@pytest.mark.parametrize("command", ["check", "why", "status"])
def test_each_finding_lists_its_fixes_in_json(world, project, command):
    world.watch(project)
    fixes = {finding["check"]: finding["fixes"] for finding in world.json(command, cwd=project)["findings"]}
    assert fixes == {"dead-path": [RENAME], "hidden-entries": [UNHIDE], "broken-link": [UNLINK], "too-many-lines": []}


def test_check_ends_by_saying_how_many_findings_fix_would_mend(world, project):
    def report():
        return world.run("check", cwd=project, expect=1).stdout

    assert report().endswith("\n`fusty fix` would mend 3 findings.\n")
    world.run("fix", "dead-path", "--yes", cwd=project)
    assert report().endswith("\n`fusty fix` would mend 1 finding.\n")
    world.run("fix", "--yes", cwd=project)
    assert "fusty fix" not in report()


ENCODINGS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "BOM": lambda text: codecs.BOM_UTF8 + text.encode(),
    "UTF-16 LE with CRLF": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "UTF-16 BE": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_fixed_file_keeps_its_encoding_and_its_other_bytes(world, encoding):
    encode = ENCODINGS[encoding]
    ending = "\nCafé ☕ \t\n"
    files = {"CLAUDE.md": encode(GUIDE + ending), "AGENTS.md": "Use tabs.\n", DECISIONS: encode(HIDDEN)}
    project = after_two_renames(world, samples.ctx() | files)
    before = tree(project)
    unsafe = ids(world, project, "broken-link") + ids(world, project, "shadowed-instructions")

    world.run("fix", "dead-path", "hidden-entries", *unsafe, "--yes", cwd=project)

    guide = RENAMED.replace("[the plan](plan.md)", "the plan") + ending + "\n@AGENTS.md\n"
    assert tree(project) == before | {"CLAUDE.md": encode(guide), DECISIONS: encode(UNHIDDEN)}
    world.run("undo", "--yes", cwd=project)
    assert tree(project) == before


@pytest.mark.parametrize("route", ["fix", "review"])
def test_hidden_entries_keep_their_order(world, route):
    hidden = "".join(f"## [2026-01-0{day}-120000] Day {day}\n\nText {day}.\n\n" for day in (4, 3, 2))
    visible = "## [2026-01-01-120000] Day 1\n\nText 1.\n"
    project = world.project(samples.ctx() | {DECISIONS: f"# Decisions\n\n<!--\n{hidden}-->\n\n{visible}"})

    if route == "fix":
        world.run("fix", "--yes", cwd=project)
    else:
        Terminal(world, "review", cwd=project).answer_all(("move out", "yes"))

    assert (project / DECISIONS).read_text() == f"# Decisions\n\n<!--\n\n-->\n\n{hidden}{visible}"


def test_a_link_that_the_change_mended_is_not_left_to_decide(world):
    project = world.project()
    world.commit(project, {"CLAUDE.md": "See `src/a.py`.\n\nOpen [`src/a.py`](src/a.py).\n", "src/a.py": "code\n"})
    world.rename(project, {"src/a.py": "src/b.py"})
    assert "Left for you" not in world.run("fix", "--yes", cwd=project).stdout


def test_a_suggestion_ends_with_its_question_mark(world):
    refusal = world.run("fix", "deadpath", cwd=world.project(samples.ctx()), expect=2).stderr
    assert refusal.endswith("did you mean `dead-path`?\n")


def test_a_plan_takes_the_id_that_why_prints_above_one_finding_and_lists_several(world):
    project = world.project()
    world.commit(project, {"CLAUDE.md": "See `src/a.py`.\n\nSee `src/b.py`.\n", "src/a.py": "a\n", "src/b.py": "b\n"})
    world.rename(project, {"src/a.py": "src/one.py", "src/b.py": "src/two.py"})
    first, second = world.json("why", "dead-path", cwd=project)["findings"]
    plan = json.dumps({"items": [{"action": "fix", "id": first["line_id"]}]})

    refused = world.run("apply", "-", "--yes", cwd=project, input=plan, expect=2).stderr
    assert f"{first['id']}  CLAUDE.md:1\n  {second['id']}  CLAUDE.md:3" in refused

    world.run("fix", first["id"], "--yes", cwd=project)
    assert world.run("show", first["line_id"], cwd=project).stdout.endswith("See `src/b.py`.\n")
    world.run("apply", "-", "--yes", cwd=project, input=plan)
    assert (project / "CLAUDE.md").read_text() == "See `src/one.py`.\n\nSee `src/two.py`.\n"
