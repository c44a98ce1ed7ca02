import json
import os

import jsonschema
import pytest

from fusty.agents.claude import project_folder_name
from support import samples
from support.audited import TODAY, Audit
from support.world import append, tree, write

AUDIT = "archive/audit-2026-12-25"
TRANSCRIPT = "\n".join(
    json.dumps({"message": {"role": role, "content": content}})
    for role, content in (
        ("user", "Why is it slow?"),
        ("assistant", [{"type": "tool_use", "input": "noise"}, {"type": "text", "text": "The index."}]),
    )
)


@pytest.fixture
def audit(world):
    return Audit(world)


def test_the_worksheet_has_every_section_with_a_zero_line_where_empty(world):
    text = world.run("audit", world.copy("aria/populated"), *TODAY).stdout
    assert text.count("\n## ") == 26
    assert "## Clippings (0)\n\n0: none." in text
    assert "- Backlog: 22 entries" in text


def test_ideas_come_stale_first_with_their_bundles_and_real_destinations(audit):
    stale, fresh = audit.sheet()["ideas"]
    assert "STALE" in stale["summary"]
    assert "STALE" not in fresh["summary"]
    assert "/ticket" in stale["facts"]["hint"]
    assert stale["facts"]["destinations"] == ["tracker", "adr", "rule", "roadmap", "backlog", "bundle"]
    assert stale["facts"]["bundle"] == [stale["id"], fresh["id"]]


def test_the_worksheet_lists_what_needs_judgement(world, audit):
    block = "<!-- shared-block: loader -->\n{}\n<!-- /shared-block: loader -->\n"
    write(world.home / ".claude", {"plans/a.md": "", f"projects/{project_folder_name(audit.project)}/memory/m.md": "x"})
    write(world.home / ".claude/skills", {f"{name}/SKILL.md": block.format(name) for name in ("distill", "stitch")})
    files = {
        "intake/extraction-backlog.md": "---\n"
        + "".join(f"### 2026-12-01 — Deploy retry {n}\nIt should retry deploys.\n" for n in "ab"),
        "intake/subagent-captures/2026-12-01_abcd1234_general_purpose_ef567890.md": TRANSCRIPT,
        "guides/more.md": samples.aria_note("More", "note, style, styles"),
        "guides/bare.md": samples.aria_note("Bare", day="2026-01-01"),
        "index.md": "## Skill Connections\n| /distill | guides/bare.md | uses |\n",
    }
    write(audit.folder, files)
    sheet = audit.sheet("--digest")
    counts = {
        "misfiled": 2,
        "connections": 1,
        "tags": 2,
        "memory": 1,
        "plans": 1,
        "shared-blocks": 1,
        "skill-drift": 1,
        "stale": 1,
    }
    assert {key: len(sheet[key]) for key in counts} == counts
    assert sheet["themes"]
    (capture,) = sheet["subagent-captures"]
    assert capture["text"] == "user: Why is it slow?\nassistant: The index."
    assert capture["facts"]["agent_type"] == "general_purpose"


def test_promotions_write_their_files_links_index_and_log(world, audit):
    related = [{"path": "guides/notes.md", "why": "extends it"}]
    items = [
        {
            "action": "promote",
            "entries": ["note 0"],
            "to": "adr",
            "project": "demo",
            "tags": ["api"],
            "related": related,
        },
        {"action": "promote", "entries": ["note 1"], "to": "memory", "title": "Be brief", "text": "Say less."},
        {"action": "defer", "id": "note 2"},
    ]
    jsonschema.validate({"items": items}, json.loads(world.run("apply", "--schema").stdout))
    audit.apply(*items, themes="brevity")
    assert "## Related\n- [notes.md](../../../guides/notes.md) — extends it" in audit.read(
        "projects/demo/decisions/001-note-0.md"
    )
    assert "](../projects/demo/decisions/001-note-0.md)" in audit.read("guides/notes.md")
    assert "### api\n- projects/demo/decisions/001-note-0.md — note 0" in audit.read("index.md")
    memory = world.home / ".claude/projects" / project_folder_name(audit.project) / "memory"
    assert (memory / "MEMORY.md").read_text() == "- [Be brief](feedback_be_brief.md) — Say less.\n"
    assert "entry_count: 2" in audit.read("archive/backlog-cleared-insights-*.md")
    log = audit.read("logs/knowledge-audit-log.md")
    assert (
        "## Last Audit\n- **Date:** 2026-12-25 (2nd pass)\n"
        "- **Trigger:** count=3 threshold=20 days=106 cadence=7 — days\n" in log
    )
    assert "## Previous Audits\n\n- **Date:** 2026-09-10\n" in log
    assert "brevity" in log
    result = world.check(audit.folder)
    assert result["roots"][0]["counts"]["backlog"] == 1
    assert {finding["check"] for finding in result["findings"]} == {"stale-ideas", "config-audit-due"}
    assert not (world.home / "knowledge").exists()


def test_untracked_ideas_are_archived_whole_and_counted_in_the_manifest(audit):
    bodies = [path.read_text().partition("\n\n")[2] for path in sorted(audit.folder.glob("intake/ideas/2*"))]
    audit.apply({"action": "reject", "id": "warm cache job", "reason": "no: never"})
    assert "the Motivation section" in audit.apply(
        {"action": "route", "id": "warm cache metrics", "to": "roadmap", "text": "Later."}
    )
    assert "### 2026-12-25 — warm cache metrics\n\nLater." in (audit.project / "docs/ROADMAP.md").read_text()
    first, second = (path.read_text() for path in sorted(audit.folder.glob(f"{AUDIT}/2*")))
    assert bodies[0] in first
    assert 'dismissal-reason: "no: never"' in first
    assert bodies[1] in second
    assert "demoted-to:" in second
    assert "ideas_touched: 2\nmoved_to_destination: 0\narchived: 2\n  - dismissal (rejected): 1\n" in audit.read(
        f"{AUDIT}/MANIFEST.md"
    )
    assert audit.read("logs/knowledge-audit-log.md").count("- **Date:** 2026-12-25") == 1


def test_an_untracked_clipping_graduates_and_a_cleared_capture_stays_in_the_journal(world, audit):
    capture = "intake/pre-compact-captures/2026-12-01_abcd1234.md"
    world.commit(audit.folder)
    write(
        audit.folder, {"intake/clippings/a.md": "Saved.\n", "intake/clippings/b.png": b"\x89PNG\0", capture: TRANSCRIPT}
    )
    mined = [{"to": "insights", "title": "Index it", "text": "## Why\nIt was slow."}]
    audit.apply(
        {"action": "graduate", "path": "intake/clippings/a.md", "tags": ["web"]},
        {"action": "graduate", "path": "intake/clippings/b.png", "text": "A chart."},
        {"action": "ledger-clear", "path": capture, "disposition": "approved", "mined": mined},
    )
    assert audit.read("references/sources/a.md") == "---\nLast updated: 2026-12-25\ntags: [web]\n---\nSaved.\n"
    assert (audit.folder / "references/sources/b.png").read_bytes() == b"\x89PNG\0"
    assert len(audit.sheet()["insights"]) == 4
    assert "removed_count: 2" in audit.read(f"{AUDIT}/clippings/REMOVED.md")
    assert "session abcd1234 | disposition: approved" in audit.read(f"{AUDIT}/pre-compact-captures/REMOVED.md")
    assert TRANSCRIPT.encode() in tree(world.state / "journal").values()


def test_a_cross_project_pattern_is_stubbed_or_declined_for_good(audit):
    write(
        audit.folder,
        {
            f"projects/{p}/patterns/{name}.md": samples.aria_note(f"{name} {p}")
            for p in "pq"
            for name in ("sync", "retry")
        },
    )
    retry, sync = audit.sheet()["promotions"]
    audit.apply(
        {"action": "stub-and-reference", "id": sync["id"], "title": "Sync"}, {"action": "decline", "id": retry["id"]}
    )
    assert "originally_at:" in audit.read("approaches/sync.md")
    assert samples.prose("sync q") in audit.read("approaches/sync.md")
    assert "](../../../approaches/sync.md)" in audit.read("projects/p/patterns/sync.md")
    assert audit.sheet()["promotions"] == []


def test_an_empty_plan_writes_the_log_and_removes_the_never_audited_marker(audit):
    write(audit.folder, {"logs/knowledge-audit-log.md": samples.audit_log("(no audits yet)")})
    audit.apply()
    log = audit.read("logs/knowledge-audit-log.md")
    assert "no audits yet" not in log
    assert "\n- **Date:** 2026-12-25 (1st pass)\n" in log
    assert "- **Result:** 3 backlog entries and 2 ideas deferred\n" in log


def test_reindex_keeps_the_sections_that_take_judgement(world, audit):
    kept = "## Entities\n### Stripe\n- guides/notes.md\n"
    write(
        audit.folder,
        {"index.md": f"# Knowledge Index\nLast rebuilt: 2026-01-01\n\n## Known Tags\nnote\n\n{kept}- guides/gone.md\n"},
    )
    world.run("reindex", audit.folder, "--yes", *TODAY)
    row = "- guides/notes.md — Notes"
    expected = f"## Known Tags\nnote\n\n## Tag Index\n\n### note\n{row}\n\n## Other Tags\n\n### style\n{row}\n\n{kept}"
    assert audit.read("index.md") == f"# Knowledge Index\n\nLast rebuilt: 2026-12-25\n\n{expected}"


@pytest.mark.parametrize(
    ("item", "said"),
    [
        ({"action": "shred", "id": "x"}, "item 2"),
        ({"action": "reject", "id": "note 1"}, "`reason`"),
        ({"action": "reject", "id": "nothing", "reason": "x"}, "no entry"),
        ({"action": "reject", "id": "note 0", "reason": "twice"}, "twice"),
        ({"action": "route", "id": "warm cache job", "to": "todo"}, "no TODO.md"),
        ({"action": "promote", "entries": ["warm cache job"], "to": "note"}, "Route it"),
        ({"action": "promote", "entries": ["note 1"], "to": "note", "project": "../../x"}, "project"),
        ({"action": "merge", "entries": ["note 1"], "into": "guides/../../../demo/CLAUDE.md"}, "not a note"),
        ({"action": "ledger-clear", "path": "../../demo/CLAUDE.md"}, "not a capture"),
        ({"action": "ledger-clear", "path": "intake/subagent-captures/a.md"}, "needs a review"),
    ],
)
def test_one_bad_item_refuses_the_whole_plan_and_is_named(world, audit, item, said):
    before = tree(write(audit.folder, {"intake/subagent-captures/a.md": "x"})), tree(audit.project)
    error = audit.apply({"action": "reject", "id": "note 0", "reason": "fine"}, item, expect=2)
    assert said in error
    assert "item 2" in error
    assert (tree(audit.folder), tree(audit.project)) == before


def test_an_outdated_plan_is_refused(audit):
    first = audit.sheet()["insights"][0]
    append(audit.folder / "intake/insights-backlog.md", "more\n")
    plan = {key: value for key, value in audit.plan.items() if key != "items"}
    assert "changed since the plan" in audit.apply(
        {"action": "reject", "id": first["id"], "reason": "x"}, expect=2, **plan
    )


def test_apply_takes_consolidation_and_split_plans(world):
    project = world.project(samples.ctx() | {".context/LEARNINGS.md": samples.overlapping()})
    proposal = world.json("consolidate", "--dry-run", cwd=project)
    merge = {
        "action": "consolidate",
        "entries": [e["id"] for e in proposal["groups"][0]["entries"]],
        "title": "Uploads",
        "text": "- Retry.",
    }
    plan = {
        "files": proposal["files"],
        "items": [merge, {"action": "split", "entries": [".context/LEARNINGS.md:3"], "title": "../Early"}],
    }
    world.run("apply", write(world.folder, {"plan.json": json.dumps(plan)}) / "plan.json", "--yes", cwd=project)
    assert world.check(project)["roots"][0]["counts"]["learnings"] == 9
    assert os.listdir(project / ".context/learnings") == ["early.md"]
