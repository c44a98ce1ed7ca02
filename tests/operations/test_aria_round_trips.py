"""What an audit writes is what ARIA itself reads, and what a person would have written."""

import pytest

from fusty.agents.claude import project_folder_name
from support import samples
from support.audited import TODAY, Audit
from support.terminal import Terminal
from support.world import append, write

LOG = "logs/knowledge-audit-log.md"
DEEP = "guides/web/forms.md"
RULES = "rules/user-rules.md"
DECISION = "**Decision:** Use queues.\n**Why:** Cron drifts.\n**Alternatives considered:** A daemon."
EXTRACTION = "**Content:** Do not mock the clock. It hides drift.\n**Source:** A review."


@pytest.fixture
def audit(world):
    return Audit(world)


def file_entry(audit, heading, body, backlog="insights"):
    append(audit.folder / f"intake/{backlog}-backlog.md", f"\n### 2026-12-10 — {heading}\n{body}\n")


def promote(name, to, **details):
    return {"action": "promote", "entries": [name], "to": to, **details}


def memory_of(world, project):
    return world.home / ".claude/projects" / project_folder_name(project) / "memory"


def headings(text):
    return [line for line in text.split("\n") if line.startswith("### ")]


# Rules


@pytest.mark.parametrize(
    ("before", "number"),
    [
        (None, 1),
        ("# Mine\n\n## Rules\n\n*(None yet. Write `### U1. <rule>` here.)*\n", 1),
        ("# Mine\r\n\r\n### U1. A\r\n\r\n### U7. B [RETIRED]\r\n\r\n```\r\n### U30. Example\r\n```", 8),
    ],
)
def test_promoted_rules_get_the_next_numbers_and_the_placeholder_goes(audit, before, number):
    write(audit.folder, {RULES: before} if before else {})
    file_entry(audit, "cross — Copy first — always", "**Why:** It is safe.", "rules")
    audit.apply(promote("always", "rule"), {"action": "merge", "entries": ["note 0"], "into": RULES})
    rules = audit.read(RULES)
    assert f"\n\n### U{number}. Copy first — always\n\n**Why:** It is safe.\n\n### U{number + 1}. note 0\n" in rules
    assert "None yet" not in rules
    assert "2026-12-10" not in rules


@pytest.mark.parametrize(
    ("text", "heading"),
    [
        ("Body.", "### U2. note 0"),
        ("## Mine\nBody.", "### U2. Mine"),
        ("### U5. Mine\nBody.", "### U5. Mine"),
        ("### U1. Mine\nBody.", "### U2. Mine"),
        ("### 404: retry\nBody.", "### U2. 404: retry"),
    ],
)
def test_a_rule_in_the_plans_own_words_is_numbered_once(audit, text, heading):
    write(audit.folder, {RULES: "### U1. First\n"})
    audit.apply(promote("note 0", "rule", text=text))
    assert audit.read(RULES) == f"### U1. First\n\n{heading}\n\nBody.\n"


def test_a_projects_rules_are_numbered_only_if_they_were(audit):
    write(audit.folder, {"projects/p/rules/working-rules.md": "### 3. Old\n"})
    audit.apply(promote("note 0", "rule", project="p"), promote("note 1", "rule", project="q"))
    assert headings(audit.read("projects/p/rules/working-rules.md")) == ["### 3. Old", "### 4. note 0"]
    assert headings(audit.read("projects/q/rules/working-rules.md")) == ["### note 1"]


# The index


def test_the_tags_in_use_are_known_from_the_first_index_and_stay_matched(world, audit):
    world.run("reindex", audit.folder, "--yes", *TODAY)
    assert "## Known Tags\n\nnote, style\n" in audit.read("index.md")
    audit.apply({"action": "tags", "known": ["api"], "rename": {"style": "prose"}})
    index = audit.read("index.md")
    assert headings(index.partition("## Tag Index")[2]) == ["### note", "### prose"]
    assert "Other Tags" not in index


def test_making_one_tag_known_in_an_index_without_a_list_keeps_the_others_matched(audit):
    write(audit.folder, {"index.md": "# Index\n\n## Tag Index\n\n### style\n- guides/notes.md — Notes\n"})
    audit.apply({"action": "tags", "known": ["note"]})
    assert "Other Tags" not in audit.read("index.md")


# ADRs


@pytest.mark.parametrize(
    ("project", "present", "number"),
    [
        (None, [], "2026-001"),
        (None, ["2026-001", "2026-004", "2025-019", "007"], "2026-005"),
        (None, ["2025-019", "2026-03-01"], "2026-001"),
        (None, ["0012"], "0013"),
        ("p", [], "001"),
        ("p", ["009"], "010"),
        ("p", ["2026-002"], "2026-003"),
    ],
)
def test_an_adr_continues_its_folders_numbering(audit, project, present, number):
    folder = f"projects/{project}/decisions" if project else "decisions"
    write(audit.folder, {f"{folder}/{name}-old.md": samples.aria_note(name) for name in present})
    audit.apply(promote("note 0", "adr", project=project))
    assert "## Context\n\nnote 0\n\n## Decision\n\n- " in audit.read(f"{folder}/{number}-note-0.md")


def test_an_adr_has_a_status_a_date_a_context_and_a_decision(audit):
    file_entry(audit, "demo, shop — Job scheduling", DECISION, "decisions")
    audit.apply(promote("note 0", "adr"), promote("Job scheduling", "adr"))
    assert audit.read("decisions/2026-002-job-scheduling.md") == (
        "---\nLast updated: 2026-12-25\ntags: [demo, shop]\nStatus: Accepted\nDate: 2026-12-10\n---\n\n"
        "# Job scheduling\n\n## Context\n\nCron drifts.\n\n## Decision\n\nUse queues.\n\n"
        "## Alternatives Considered\n\nA daemon.\n"
    )


def test_an_adr_that_the_plan_lays_out_itself_stays_as_written(audit):
    text = "**Status:** Proposed\n\n## Options\n\n**Why:** Speed."
    audit.apply(promote("note 0", "adr", text=text))
    assert audit.read("decisions/*.md").endswith(f"tags: [demo]\n---\n\n# note 0\n\n{text}\n")


# Notes and memories


def test_a_note_has_a_real_title_and_its_content_without_the_label(audit):
    file_entry(audit, "reference — Imported from chat.md", EXTRACTION, "extraction")
    assert "Not in the new text" not in audit.apply(promote("Imported from chat.md", "note"))
    assert audit.read("approaches/do-not-mock-the-clock.md").endswith(
        "tags: []\n---\n\n# Do not mock the clock\n\nDo not mock the clock. It hides drift.\n**Source:** A review.\n"
    )


def test_entries_that_are_joined_or_merged_stand_under_their_titles(audit):
    joined = {"action": "promote", "entries": ["note 0", "note 1"], "to": "note", "title": "Both"}
    audit.apply(joined, {"action": "merge", "entries": ["note 2"], "into": "guides/notes.md"})
    text = audit.read("approaches/both.md") + audit.read("guides/notes.md")
    assert [line for line in text.split("\n") if line.startswith("##")] == ["## note 0", "## note 1", "## note 2"]


@pytest.mark.parametrize(
    ("slots", "details", "kind"),
    [
        ("project", {}, "project"),
        ("demo — reference", {}, "reference"),
        ("demo", {}, "feedback"),
        ("project", {"memory_type": "feedback"}, "feedback"),
    ],
)
def test_a_memory_has_its_entrys_type_and_is_described_by_its_content(world, audit, slots, details, kind):
    file_entry(audit, f"{slots} — Clocks", EXTRACTION, "extraction")
    audit.apply(promote("Clocks", "memory", **details))
    said = "Do not mock the clock. It hides drift."
    memory = memory_of(world, audit.project)
    assert (memory / "MEMORY.md").read_text() == f"- [Clocks]({kind}_clocks.md) — {said}\n"
    assert (memory / f"{kind}_clocks.md").read_text().endswith(f"type: {kind}\n---\n\n{said}\n**Source:** A review.\n")


def test_a_memory_goes_to_the_project_that_the_plan_names_or_says_why_not(world, audit):
    other = world.project({"CLAUDE.md": "x\n"}, "Elsewhere/p")
    said = audit.apply(promote("note 0", "memory", project="p"), promote("note 1", "memory", project="gone"))
    assert (memory_of(world, other) / "feedback_note_0.md").exists()
    assert (memory_of(world, audit.project) / "feedback_note_1.md").exists()
    assert "no folder for `gone`" in said
    assert not (audit.folder / "projects").exists()


def test_a_promoted_memory_keeps_its_heading_as_the_title(world, audit):
    text = "---\nname: tabs\ntype: user\n---\n# Indent with tabs\n\n## Why\nHabit.\n"
    write(memory_of(world, audit.project), {"tabs.md": text})
    audit.apply(promote(audit.sheet()["memory"][0]["id"], "rule"))
    assert audit.read(RULES).endswith("### U1. Indent with tabs\n\n##### Why\nHabit.\n")


# Links


def broken_links(world, audit):
    return [finding["message"] for finding in world.findings(audit.folder, "broken-link")]


@pytest.mark.parametrize("text", ["", "[g](../../../guides/notes.md#top) [d](../decisions/001-p.md)"])
def test_a_cross_project_promotion_keeps_its_links_working(world, audit, text):
    for project in "pq":
        body = f"[g](../../../guides/notes.md#top) [d](../decisions/001-{project}.md)"
        write(audit.folder / "projects" / project, {f"decisions/001-{project}.md": samples.aria_note(project)})
        write(audit.folder / "projects" / project, {"patterns/sync.md": samples.aria_note("Sync", body=body)})
    (candidate,) = (item for item in audit.sheet()["promotions"] if "Sync" in item["summary"])
    said = audit.apply({"action": "stub-and-reference", "id": candidate["id"], "text": text})
    assert "[g](../guides/notes.md#top) [d](../projects/p/decisions/001-p.md)" in audit.read("approaches/sync.md")
    assert broken_links(world, audit) == []
    assert bool(text) == ("Not in the new text" in said)


@pytest.mark.parametrize(
    ("action", "file", "path"),
    [
        (promote("Linked", "note", project="p"), "projects/p/patterns/linked.md", "../../../guides/notes.md"),
        ({"action": "merge", "entries": ["Linked"], "into": DEEP}, DEEP, "../notes.md"),
        ({"action": "reclassify", "id": "Linked", "to": "ideas"}, "intake/ideas/*-linked.md", "../../guides/notes.md"),
        ({"action": "route", "id": "far", "to": "adr"}, "intake/decisions-backlog.md", "../guides/notes.md"),
        (
            {"action": "route", "id": "far", "to": "roadmap"},
            "../../demo/docs/ROADMAP.md",
            "../../Elsewhere/knowledge/guides/notes.md",
        ),
        ({"action": "graduate", "path": "intake/clippings/c.md"}, "references/sources/c.md", "../../intake/notes/n.md"),
    ],
)
def test_links_are_rebased_wherever_text_moves(audit, action, file, path):
    file_entry(audit, "demo — Linked", "[n](../guides/notes.md) [blank](url)")
    write(audit.folder, samples.idea("far", body="[n](../../guides/notes.md) [blank](url)") | {DEEP: "# Forms\n"})
    write(audit.folder / "intake", {"clippings/c.md": "[n](../notes/n.md) [blank](url)\r\n", "notes/n.md": "x\n"})
    audit.apply(action)
    assert f"[n]({path}) [blank](url)" in audit.read(file)


def test_links_to_a_patterns_sources_follow_them_when_no_stub_is_left(world, audit):
    notes = {
        "projects/p/patterns/sync.md": samples.aria_note("Sync", body="[q](../../q/patterns/sync.md)"),
        "projects/q/patterns/sync.md": samples.aria_note("Sync"),
        "guides/uses.md": samples.aria_note("Uses", body="[p](../projects/p/patterns/sync.md)"),
    }
    write(audit.folder, notes)
    audit.apply({"action": "stub-and-reference", "id": audit.sheet()["promotions"][0]["id"], "sources": "remove"})
    assert "[p](../archive/audit-2026-12-25/sync.md)" in audit.read("guides/uses.md")
    assert "[q](../archive/audit-2026-12-25/sync-2.md)" in audit.read("approaches/sync.md")
    assert broken_links(world, audit) == []


def test_check_sees_a_link_that_was_written_for_a_deeper_folder_but_not_one_to_elsewhere(world, audit):
    body = "[g](../../../guides/notes.md) [d](../decisions/001-p.md) [r](../../shop/README.md)"
    write(audit.folder, {"approaches/sync.md": samples.aria_note("Sync", body=body)})
    targets = sorted(message.split('"')[1] for message in broken_links(world, audit))
    assert targets == ["../../../guides/notes.md", "../decisions/001-p.md"]


# Ideas


@pytest.mark.parametrize(
    "expected",
    [
        "# Roadmap\n\n## Now\n- a\n\n{}\n## Done\n- b\n",
        "# Roadmap\n\n## Later\n- a\n\n{}\n---\n\n## Non-goals\n- c\n\n## ✅ Q3\n\n### Next steps\n",
        "# Roadmap\n\n{}\n## Shipped\n- b\n",
        "# Done\n\n## Next\n\n# Not done\n\n{}",
    ],
)
def test_a_roadmap_item_never_goes_under_a_finished_section(audit, expected):
    roadmap = write(audit.project, {"docs/ROADMAP.md": expected.replace("\n{}", "")}) / "docs/ROADMAP.md"
    audit.apply({"action": "route", "id": "warm cache job", "to": "roadmap", "text": "Soon."})
    assert roadmap.read_text() == expected.format("### 2026-12-25 — warm cache job\n\nSoon.\n")


def test_nor_does_a_task(audit):
    write(audit.project, {"TODO.md": "# Tasks\n\n## Web\n- a\n\n### Completed\n- b\n"})
    audit.apply({"action": "route", "id": "warm cache job", "to": "todo", "text": "Soon."})
    assert "- a\n- [2026-12-25] warm cache job — Soon.\n\n### Completed" in (audit.project / "TODO.md").read_text()


def test_an_entry_of_two_projects_keeps_both_when_it_is_reclassified(audit):
    file_entry(audit, "demo, shop — Both", "Text.")
    audit.apply({"action": "reclassify", "id": "Both", "to": "rules"})
    assert headings(audit.read("intake/rules-backlog.md")) == ["### 2026-12-10 — demo, shop — Both"]


# The log


def test_the_log_counts_what_still_waits_whether_or_not_the_plan_names_it(audit):
    routed = {"action": "route", "id": "warm cache job", "to": "adr"}
    audit.apply(promote("note 0", "note"), {"action": "defer", "id": "note 1"}, routed)
    assert "- **Result:** 2 backlog entries and 1 idea deferred\n" in audit.read(LOG)


def test_the_log_says_no_new_items_when_nothing_waited(world):
    folder = world.project(samples.aria(0, "2026-09-10"))
    world.run("apply", "-", "--yes", cwd=folder, input='{"items": []}')
    assert "- **Result:** No new items\n" in (folder / LOG).read_text()


# The worksheet


def test_the_templates_labels_make_no_theme(audit):
    said = [samples.prose(number) for number in range(4)] + ["Webhook retries need backoff."] * 2
    for number, content in enumerate(said):
        body = f"**Content:** {content}\n**Source:** The user's remark on the page."
        file_entry(audit, f"feedback — {samples.prose(('title', number), 1)}", body, "extraction")
    write(audit.folder, {"intake/insights-backlog.md": samples.backlog(0)})
    (theme,) = audit.sheet()["themes"]
    assert "webhook" in theme["summary"].lower()
    assert theme["summary"].endswith(": 2 entries")


def test_a_cross_reference_takes_two_words_that_are_neither_labels_nor_a_project(audit):
    notes = {"retry": ("Webhook retries", "queue"), "cms": ("Content source", "content"), "demo": ("Timing", "demo")}
    write(audit.folder, {f"guides/{name}.md": samples.aria_note(*note) for name, note in notes.items()})
    file_entry(audit, "demo — One word", "**Content:** The demo has a webhook with odd timing.\n**Source:** A call.")
    file_entry(audit, "demo — Two words", "Retry from the queue.")
    (reference,) = audit.sheet()["cross-references"]
    assert reference["summary"] == '"Two words" may update or overturn guides/retry.md (queue, retries)'


# At a terminal


def review(world, files, *answers):
    """Run the audit in `review` with these answers, and return the folder."""
    folder = world.project(files)
    editor = write(world.folder, {"editor": '#!/bin/sh\necho "And more." >>"$1"\n'}) / "editor"
    editor.chmod(0o755)
    terminal = Terminal(world, "review", cwd=folder, env={"EDITOR": str(editor)})
    for answer in ("r", *answers, "q"):
        terminal.press(answer)
    terminal.finish()
    return folder


def test_review_offers_a_title_a_text_tags_links_and_a_project_for_an_adr_or_a_rule(world):
    files = samples.aria(20, "2026-09-10") | {"guides/a.md": samples.aria_note("A", "x")}
    details = ("t", "Queues\n", "e", "g", "demo, shop\n", "l", "guides/a.md\n", "shows how\n")
    project = ("j", "../up\n", "shop\n")
    folder = review(world, files, "p", *details, *project, "a", "y", "p", "j", "shop\n", "u", "y")
    adr = (folder / "projects/shop/decisions/001-queues.md").read_text()
    assert "tags: [demo, shop]\n" in adr
    assert adr.endswith("And more.\n\n## Related\n- [a.md](../../../guides/a.md) — shows how\n")
    assert "### note 1\n" in (folder / "projects/shop/rules/working-rules.md").read_text()


def test_enter_at_the_tag_prompt_adds_no_tag(world):
    notes = {f"guides/{name}.md": samples.aria_note(name) for name in "abc"}
    folder = review(world, samples.aria(20, "2026-09-10") | notes, "N", "t", "\n", "t", "demo, shop\n", "y")
    assert (folder / "guides/a.md").read_text() == notes["guides/a.md"]
    assert "tags: [demo, shop]\n" in (folder / "guides/b.md").read_text()


def test_review_asks_what_becomes_of_a_patterns_sources(world):
    notes = {f"projects/{name}/patterns/sync.md": samples.aria_note(f"Sync {name}") for name in "pq"}
    files = samples.aria(20, "2026-09-10") | notes | {"guides/a.md": samples.aria_note("A")}
    folder = review(world, files, "N", "p", "t", "Syncing\n", "k", "y")
    assert "# Syncing\n" in (folder / "approaches/syncing.md").read_text()
    assert {path: (folder / path).read_text() for path in notes} == notes
