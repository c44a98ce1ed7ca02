import tempfile
from datetime import date
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from fusty.model import Scope
from fusty.projects.known_names import known_names
from fusty.projects.scopes import Target
from fusty.reading.cache import UNSETTLED
from fusty.scan import Scanner
from fusty.settings.layers import Config, Layer
from fusty.system.locations import Locations
from fusty.text.source import Source
from support import samples
from support.world import until, write

SEEDED = settings(
    derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
PLACES = (
    *(f".context/{name}.md" for name in ("LEARNINGS", "DECISIONS", "CONVENTIONS", "TASKS", "archive/a", "learnings/a")),
    *(f"notes/{name}.md" for name in ("intake/insights-backlog", "intake/ideas/a", "index", "guides/a", "archive/a")),
    *("notes/logs/knowledge-audit-log.md", ".devt/learning-playbook.md", ".devt/memory/lessons/a.md", "kb/a.md"),
    *("CLAUDE.md", "AGENTS.md", ".cursor/rules/a.mdc", ".claude/agent-memory/a/MEMORY.md", "docs/lessons.md"),
    *("docs/adr/0001-a.md", "memory-bank/a.md", "CODEMAP.md"),
)
SETTINGS = ("kb/kb.yaml", ".fusty.toml", ".adr-dir", "kb/x/__collection.yaml")
LINES = st.sampled_from(
    [
        *("", "", "---", "```", "<!--", "-->", "<!-- INDEX:START -->", "<!-- INDEX:END -->", "# Title", "## Themes"),
        *("## [2026-01-01-120000] One", "## [2026-13-45] Two", "### 2026-01-01 — a — b", "#### 2026-12-30 — c"),
        *("description: a", "- description: b", "importance: 1e999", "confidence: nan", "created_at: 0000-00-00"),
        *(
            "type: component",
            "id: a",
            "status: done",
            "links: [[",
            "tags: {a: [b]}",
            "a: &x [*x]",
            "superseded_by: [[]]",
        ),
        *("- [x] done", "  - [ ] child", "- item", "[[a]] [[b|c]] [d](e.md) [f](%00)", "@a.md `src/a.py`", "> quote"),
        *("- **Date:** 9999-12-31", "Last updated: 1 May 2026", "## Status", "Superseded by ADR-1", "記録 café", "==="),
    ]
)


def scan(world, content, locations=PLACES):
    with tempfile.TemporaryDirectory(dir=world.folder) as folder:
        project = write(Path(folder), samples.ctx() | {"kb/kb.yaml": ""} | dict.fromkeys(locations, content))
        return Scanner(Locations(world.env), Config(Layer(""), known_names()), pytest.fail).scan(
            Target(Scope(project)), date(2026, 12, 25)
        )


@SEEDED
@given(st.lists(LINES.map(lambda line: f"{line}\n".encode()) | st.binary(max_size=12), max_size=25).map(b"".join))
def test_no_bytes_make_a_reader_raise(world, data):
    assert len(scan(world, data, (*PLACES, *SETTINGS)).snapshots) >= 8


@SEEDED
@given(
    st.lists(LINES, min_size=1, max_size=25),
    st.sampled_from(["\n", "\r\n", "\r", " \n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_line_ends_marks_and_trailing_spaces_never_change_a_count(world, lines, end, encoding):
    clean, saved = (
        scan(world, "".join(line + e for line in lines).encode(c)) for e, c in (("\n", "utf-8"), (end, encoding))
    )
    assert [s.parsed.counts for s in saved.snapshots] == [s.parsed.counts for s in clean.snapshots]


@SEEDED
@given(st.binary(max_size=60))
def test_a_source_gives_back_its_bytes_or_refuses(data):
    try:
        source = Source.of(data)
    except UnicodeError:
        assert b"\0" in data or data[:2] in (b"\xff\xfe", b"\xfe\xff")
    else:
        assert source.encode() == data


NOTE = st.tuples(
    st.sampled_from("abcde"),
    st.sampled_from(["", "a", "b", "x"]),
    st.sampled_from(["open", "done"]),
    st.lists(st.sampled_from(["[[a]]", "[[b]]", "[[C]]", "[[x]]", "[d](d.md)", "[p](pic.png)"]), max_size=3),
)


@settings(SEEDED, max_examples=25, phases=[Phase.generate])  # shrinking would take minutes
@given(st.lists(NOTE | st.sampled_from(["pic.png", "a.md", "d.md"]), min_size=5, max_size=25))
def test_a_rescan_after_any_edits_finds_what_a_first_scan_would(steps):
    with tempfile.TemporaryDirectory() as scratch:
        kb, locations = write(Path(scratch, "kb"), samples.kb()), Locations({"HOME": f"{scratch}/home"})
        target, lasting = Target(Scope(kb, "added")), Scanner(locations, Config(Layer(""), known_names()), pytest.fail)
        for step in steps:
            if isinstance(step, tuple):
                file, name, status, links = step
                write(kb, {f"{file}.md": samples.note(name or file, "backlog_item", " ".join(links), status=status)})
            elif (kb / step).exists():
                (kb / step).unlink()
            else:
                (kb / step).touch()
            # A file that has only just changed is always read again, which would hide a stale link.
            until(lambda: UNSETTLED not in lasting.scan(target, date.today()).finder.cache.stamps.values())
            again, first = (
                s.scan(target, date.today())
                for s in (lasting, Scanner(locations, Config(Layer(""), known_names()), pytest.fail))
            )
            assert (again.findings, again.snapshots[0].graph) == (first.findings, first.snapshots[0].graph)
