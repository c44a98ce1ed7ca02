import json
import subprocess
from pathlib import Path

import jsonschema
import pytest

from support import needs, packages, samples
from support.samples import kb, note
from support.world import FUSTY, write

OVERGROWN = samples.ctx(40) | {"CLAUDE.md": samples.sections(3) + "[x](x.md)\n\nSee `src/a.py`\n", "src/a.py": "a"}


@pytest.fixture
def project(world):
    world.commit(
        project := world.project(),
        OVERGROWN | {f"kb/{n}": t for n, t in kb(note("a", "component")).items()},
        "2026-01-01",
    )
    return project


def since(world, project):
    world.commit(project)
    done = world.run("check", "--ci", "--since", "HEAD~", "--format", "json", cwd=project, expect=(0, 1))
    found = [finding["check"] for finding in json.loads(done.stdout)["findings"] if finding["level"] != "info"]
    assert done.returncode == bool(found)
    return found


def test_an_unrelated_commit_passes_in_a_project_that_is_overgrown_and_ageing(world, project):
    assert since(world, write(project, {"src/b.py": ""})) == []
    assert {"too-many-entries", "unverified", "broken-link"} <= {
        finding["check"] for finding in world.findings(project)
    }


def test_deleting_claude_md_fails_unless_the_team_says_it_was_meant(world, project):
    (project / "CLAUDE.md").unlink()
    assert since(world, project) == ["knowledge-lost"]
    write(project, {".fusty.toml": '[[ignore]]\ncheck = "knowledge-lost"\npath = "CLAUDE.md"\n'})
    world.run("check", "--ci", "--since", "HEAD~", cwd=project)


def test_what_is_worse_or_new_fails_and_what_is_better_passes(world, project):
    assert since(world, write(project, samples.ctx(41))) == ["too-many-entries"]
    assert since(world, write(project, samples.ctx(35))) == []
    write(project, {".context/LEARNINGS.md": samples.themed_log(35)})
    assert world.json("split", "--yes", cwd=project)["change"]
    assert since(world, project) == []
    (project / "src/a.py").unlink()
    assert since(world, project) == ["dead-path"]
    (project / "CLAUDE.md").rename(project / "AGENTS.md")
    assert since(world, project) == []


def test_ci_reads_nothing_of_the_persons_own(world, project):
    world.settings("broken = [")
    write(world.home, {".claude/CLAUDE.md": "x" * 50000})
    assert "heavy-context" not in world.run("check", "--ci", cwd=project, expect=1).stdout
    assert not world.state.exists()


def test_an_unknown_commit_says_to_fetch(world, project):
    assert "fetch" in world.run("check", "--since", "origin/main", cwd=project, expect=2).stderr


def test_names_and_text_cannot_become_workflow_commands(world):
    project = world.project(kb(**{"a,b:c\n::error::x.md": note("a", body="[[100% ##[error]]] [[b%0A]]")}))
    lines = world.run("check", "--format", "github", cwd=project, expect=1).stdout.splitlines()
    assert lines
    assert all(line.startswith("::warning file=a%2Cb%3Ac%0A%3A%3Aerror%3A%3Ax.md,line=7,") for line in lines)
    assert "b%250A" in lines[-1]
    assert "##[" not in "".join(lines)


def test_sarif_validates_against_the_published_schema(world, project):
    schema = needs.ORIGINAL_ENVIRONMENT.get("FUSTY_SARIF_SCHEMA")
    needs.require(schema, "needs the SARIF 2.1.0 schema: set FUSTY_SARIF_SCHEMA to a copy")
    log = json.loads(world.run("check", "--format", "sarif", cwd=write(project, {"kb/é b.md": "x"}), expect=1).stdout)
    jsonschema.validate(log, json.loads(Path(schema).read_text(encoding="utf-8-sig")))
    locations = [
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for result in log["runs"][0]["results"]
    ]
    assert {".context/LEARNINGS.md", "kb/%C3%A9%20b.md"} <= set(locations)


def test_the_hook_runs_under_real_pre_commit(world):
    commit = world.commit(source := packages.checkout(world.folder / "fusty"))
    config = f"repos:\n- repo: {source}\n  rev: {commit}\n  hooks:\n  - id: fusty\n"
    world.git(project := world.project(OVERGROWN | {".pre-commit-config.yaml": config}), "init", "-q")
    world.env |= packages.NETWORK
    subprocess.run(
        [Path(FUSTY).with_name("pre-commit"), "install", "-t", "pre-commit", "-t", "post-checkout"],
        cwd=project,
        env=world.env,
        check=True,
        capture_output=True,
    )
    world.commit(project)
    world.commit(project, {"src/b.py": ""})
    (project / "CLAUDE.md").unlink()
    world.git(project, "checkout", "-b", "side")
    with pytest.raises(AssertionError, match="knowledge-lost"):
        world.commit(project)


def test_sarif_has_what_github_reads_and_no_global_root(world, project):
    write(world.home, {".claude/CLAUDE.md": "[gone](gone.md)\n" + samples.sections(90)})
    assert any(finding["root"] == f"{world.home}/.claude" for finding in world.json("check", cwd=project)["findings"])

    [run] = json.loads(world.run("check", "--format", "sarif", cwd=project, expect=1).stdout)["runs"]

    uris = [result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for result in run["results"]]
    hashes = {result["partialFingerprints"]["primaryLocationLineHash"] for result in run["results"]}
    assert [uri for uri in uris if uri.startswith("..")] == []
    assert len(hashes) == len(uris)
    assert all(rule["fullDescription"]["text"] for rule in run["tool"]["driver"]["rules"])
