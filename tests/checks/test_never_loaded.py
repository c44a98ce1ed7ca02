"""`never-loaded`, and an agent's settings that do not parse."""

import shutil

import pytest

from fusty.model import Level
from support.scanned import fields, hits, scan
from support.world import write

RULE = ".claude/rules/orders.md"
SKILL = ".agents/skills/release/SKILL.md"


def with_rule(world, globs, files=()):
    project = world.project()
    rule = f"---\npaths: {globs}\n---\nRound to cents.\n"
    world.commit(project, {RULE: rule, "server/orders/total.py": "total = 0\n", **dict(files)})
    return project


def test_a_rule_whose_files_were_deleted_has_no_fix(world):
    project = with_rule(world, '["server/**/*.{py,pyi}"]')
    assert scan(world, project).findings == []
    shutil.rmtree(project / "server")
    (finding,) = scan(world, project).findings
    assert (finding.path, finding.evidence, finding.fixes) == (RULE, "server/orders/total.py once did", ())


@pytest.mark.parametrize(
    ("globs", "afterwards"),
    [
        pytest.param('["mobile/**"]', {}, id="it never matched"),
        pytest.param('["server/**", "*.md"]', {}, id="another glob matches"),
        pytest.param('["server/**"]', {"server/new.py": ""}, id="a new file matches"),
        pytest.param('["server/**"]', {".gitignore": "server/\n"}, id="its files are generated now"),
    ],
)
def test_a_rule_that_may_yet_load(world, globs, afterwards):
    project = with_rule(world, globs)
    shutil.rmtree(project / "server")
    assert hits(world, "never-loaded", write(project, afterwards)) == []


def test_an_agent_that_gets_no_instructions_is_only_listed(world):
    world.settings('agents = ["claude", "codex", "gemini"]')
    (finding,) = scan(world, {"CLAUDE.md": "Be brief.\n"}).findings
    assert (finding.level, finding.message) == (
        Level.INFO,
        "None of this project's instructions reach Codex and Gemini.",
    )


def test_settings_that_do_not_parse_are_one_finding_and_their_limit_is_not_raised(world):
    write(world.home, {".codex/config.toml": "model = \n", ".codex/AGENTS.md": "Be brief.\n"})
    project = world.project({"AGENTS.md": "A line of forty characters, or near it.\n" * 900})
    found = world.json("why", cwd=project)["findings"]
    assert [finding["path"] for finding in found if finding["check"] == "malformed"] == [
        str(world.home / ".codex/config.toml")
    ]
    assert [finding["fixes"] for finding in found if finding["check"] == "truncated"] == [[]]


@pytest.mark.parametrize(
    ("agent", "header", "mended"),
    [
        ("codex", "\ufeff---\nname: a\ndescription: Cut.", "---\nname: a\ndescription: Cut."),
        ("copilot", "---\nname: a\ndescription: Use when: x\n  or y", '---\nname: a\ndescription: "Use when: x or y"'),
        ("opencode", "---\nname: a\ndescription: Fix #1 first", '---\nname: a\ndescription: "Fix #1 first"'),
        ("opencode", "---\ndescription: Cut.", "---\nname: release\ndescription: Cut."),
    ],
    ids=["byte-order mark", "colon", "hash", "no name"],
)
def test_a_skills_header_is_mended_and_keeps_its_line_ends(world, agent, header, mended):
    def saved(text):
        return f"{text}\n---\nSteps.\n".replace("\n", "\r\n").encode()

    world.settings(f'agents = ["{agent}"]')
    project = world.project({"AGENTS.md": "Be brief.\n", SKILL: saved(header)})
    world.run("fix", "--yes", cwd=project)
    assert (project / SKILL).read_bytes() == saved(mended)
    assert hits(world, "never-loaded", project) == []


def test_a_skill_that_two_agents_lose_is_one_finding_that_names_both(world):
    world.settings('agents = ["codex", "opencode"]')
    (hit,) = hits(world, "never-loaded", {"AGENTS.md": "Be brief.\n", SKILL: "Steps.\n"})
    assert hit.message.startswith(f"{SKILL} never loads in Codex and OpenCode: ")


def test_a_readme_among_rules_is_for_people(world):
    files = {
        ".cursor/rules/README.md": "Our rules.\n",
        ".cursor/rules/style.md": "---\nalwaysApply: true\n---\nTabs.\n",
    }
    assert fields(hits(world, "never-loaded", files), "path") == [".cursor/rules/style.md"]


def test_a_skill_is_not_moved_away_from_its_other_files(world):
    deep = ".claude/skills/group/release"
    skill = "---\nname: release\ndescription: Cut a release.\n---\nRun cut.sh.\n"
    files = {"CLAUDE.md": "Be brief.\n", f"{deep}/SKILL.md": skill, f"{deep}/cut.sh": ""}
    assert fields(scan(world, files).findings, "check", "fixes") == [("never-loaded", ())]


def test_a_misplaced_skill_that_the_instructions_point_to_is_listed_and_not_moved(world):
    skill = "---\nname: release\ndescription: Cut a release.\n---\nSteps.\n"
    files = {"CLAUDE.md": "To release, read `.claude/skills/release.md`.\n", ".claude/skills/release.md": skill}
    assert fields(scan(world, files).findings, "check", "level", "fixes") == [("never-loaded", Level.INFO, ())]


def test_a_skill_that_two_agents_reach_by_different_links_is_renamed_once(world):
    world.settings('agents = ["claude", "codex"]')
    skill = "---\nname: release\ndescription: Cut a release.\n---\nSteps.\n"
    project = world.project({"AGENTS.md": "Be brief.\n", ".agents/skills/release/skill.md": skill})
    (project / ".claude").mkdir()
    (project / ".claude/skills").symlink_to("../.agents/skills")
    world.run("fix", "--yes", cwd=project)
    assert [path.name for path in (project / SKILL).parent.iterdir()] == ["SKILL.md"]


@pytest.mark.parametrize(
    ("agent", "path", "text", "key"),
    [
        ("codex", ".agents/skills/a/skill.md", "---\nname: a\ndescription: Cut.\n---\nSteps.\n", "wrong-place"),
        ("codex", SKILL, "Steps.\n", "bad-header"),
        ("claude", ".claude/skills/a/SKILL.md", "Steps.\n", "junk-description"),
    ],
)
def test_the_nudge_names_the_kind_of_flaw(world, agent, path, text, key):
    world.settings(f'agents = ["{agent}"]')
    assert fields(hits(world, "never-loaded", {"AGENTS.md": "Be brief.\n", path: text}), "wording_key") == [key]


def test_a_comment_above_a_header_is_never_deleted(world):
    skill = "<!-- Copyright 2026 -->\n---\nname: a\ndescription: Cut.\n---\nSteps.\n"
    world.settings('agents = ["codex"]')
    project = world.project({"AGENTS.md": "Be brief.\n", SKILL: skill})
    assert len(hits(world, "never-loaded", project)) == 1
    world.run("fix", "--yes", cwd=project)
    assert "Copyright" in (project / SKILL).read_text()


@pytest.mark.parametrize(
    ("path", "header", "fixes"),
    [
        pytest.param(".cursor/rules/a.md", "", [("always", False)], id="it would be manual"),
        pytest.param(".cursor/rules/a.md", "---\ntitle: A\n---\n", [("always", False)], id="an idle header"),
        pytest.param(".cursor/rules/a.md", "---\nglobs: src/**\n---\n", [("move", True)], id="it keeps its scope"),
        pytest.param(".claude/rules/a.mdc", "---\nglobs: src/**\n---\n", [], id="it would lose its scope"),
        pytest.param(".claude/rules/a.mdc", "---\nalwaysApply: true\n---\n", [("move", True)], id="it has no scope"),
    ],
)
def test_renaming_a_rule_is_safe_only_if_it_then_loads_as_was_meant(world, path, header, fixes):
    world.settings('agents = ["claude", "cursor"]')
    (finding,) = scan(world, {"AGENTS.md": "Be brief.\n", path: f"{header}Use tabs.\n"}).findings
    assert fields(finding.fixes, "name", "safe") == fixes


@pytest.mark.parametrize(("prompt", "fixes"), [(".claude/skills/triage.md", []), ("other.md", ["move"])])
def test_a_file_that_a_workflow_names_is_not_moved_from_under_it(world, prompt, fixes):
    skill = "---\nname: triage\ndescription: Triage.\n---\nThis is .claude/skills/triage.md.\n"
    project = world.project()
    workflow = {".github/workflows/triage.yml": f"run: agent --prompt {prompt}\n"}
    world.commit(project, {"CLAUDE.md": "Be brief.\n", ".claude/skills/triage.md": skill, **workflow})
    (finding,) = scan(world, project).findings
    assert fields(finding.fixes, "name") == fixes
