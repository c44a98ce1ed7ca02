"""What every format promises, whatever its files look like. A new format needs only an entry in `SAMPLES`."""

import codecs
import contextlib
from collections import Counter
from datetime import date, datetime
from operator import attrgetter
from typing import NamedTuple

import pytest
from msgspec.structs import replace

from fusty.edits.draft import Draft
from fusty.errors import FustyError
from fusty.formats import FORMATS
from fusty.formats.base import Format
from fusty.formats.editor import Part, UnsupportedEdit
from fusty.model import Root, Shape
from fusty.operations import entry_edits
from fusty.operations.changing import Changer
from fusty.operations.consolidate import MergeProposal, consolidate
from fusty.operations.session import Session
from fusty.operations.split import Splitter
from fusty.settings.schema import Limits
from fusty.system.locations import Locations
from support import samples
from support.samples import note, prose
from support.world import tree, write

TODAY = date(2026, 12, 25)
NOW = datetime(2026, 12, 25, 12)


class Sample(NamedTuple):
    format: str
    files: dict[str, str]
    root: str  # where it should be found in the project
    file: str  # the one whose entries are edited
    shape: Shape  # of those entries
    parents: list[str]  # of each of them
    edits: str  # those that the format allows on them


LESSONS = [samples.lesson(number) for number in range(3)]
PARTS = [f"### {prose(number, 2)}\n\n{prose((number, 1))}\n\n" for number in range(3)]
UNDERLINED = "".join(f"{prose(number, 2)}\n---\n\n{prose((number, 1))}\n\n" for number in range(3))
CATEGORIES = "".join(
    f"## {name}\n\n" + "".join(f"- {prose((name, number))}\n" for number in range(5)) + "\n"
    for name in ("Build", "Deploy")
)
ROWS = "".join(f"D{number} | {prose(number)}\n" for number in range(3))
RECORD = "# {0}\n\n## Status\n\nAccepted\n\n## Decision\n\n{1}\n"
SAMPLES = {
    "ctx": Sample(
        format="ctx",
        files=samples.ctx(),
        root=".context",
        file=".context/LEARNINGS.md",
        shape=Shape.SECTION,
        parents=["", "", ""],
        edits="archive split consolidate",
    ),
    "aria backlog": Sample(
        format="aria",
        files=samples.aria(entries=3),
        root="",
        file="intake/insights-backlog.md",
        shape=Shape.SECTION,
        parents=["", "", ""],
        edits="archive",
    ),
    "aria note": Sample(
        format="aria",
        files=samples.aria() | {f"guides/{name}.md": samples.aria_note(name) for name in "ab"},
        root="",
        file="guides/a.md",
        shape=Shape.FILE,
        parents=[""],
        edits="archive verify",
    ),
    "playbook": Sample(
        format="playbook",
        files={".devt/learning-playbook.md": samples.playbook(*LESSONS[:2], f"## Deploy\n{LESSONS[2]}")},
        root=".devt/learning-playbook.md",
        file=".devt/learning-playbook.md",
        shape=Shape.SECTION,
        parents=["", "", "Deploy"],
        edits="archive verify",
    ),
    "pyrite": Sample(
        format="pyrite",
        files=samples.kb(note("a"), note("b")),
        root="",
        file="a.md",
        shape=Shape.FILE,
        parents=[""],
        edits="archive verify",
    ),
    "instructions": Sample(
        format="agent",
        files={"AGENTS.md": f"# Build\n\n## Tools\n{prose(1)}\n\n# Deploy\n{prose(2)}\n\n## Tools\n{prose(3)}\n"},
        root="",
        file="AGENTS.md",
        shape=Shape.SECTION,
        parents=["", "Build", "", "Deploy"],
        edits="archive split",
    ),
    "side file of instructions": Sample(
        format="agent",
        files={"AGENTS.md": f"# Guide\n\n{prose(1)}\n", "docs/agent-topics/build.md": "".join(PARTS)},
        root="",
        file="docs/agent-topics/build.md",
        shape=Shape.SECTION,
        parents=["", "", ""],
        edits="archive split",
    ),
    "memory": Sample(
        format="agent",
        files={f".claude/agent-memory/a/{name}.md": note(name) for name in ("ports", "tone")},
        root="",
        file=".claude/agent-memory/a/ports.md",
        shape=Shape.FILE,
        parents=[""],
        edits="archive verify",
    ),
    "underlined instructions": Sample(
        format="agent",
        files={"AGENTS.md": UNDERLINED},
        root="",
        file="AGENTS.md",
        shape=Shape.SECTION,
        parents=["", "", ""],
        edits="archive split",
    ),
    "memory index with categories": Sample(
        format="agent",
        files={".claude/agent-memory/a/MEMORY.md": CATEGORIES},
        root="",
        file=".claude/agent-memory/a/MEMORY.md",
        shape=Shape.BULLET,
        parents=["Build"] * 5 + ["Deploy"] * 5,
        edits="archive split",
    ),
    "underlined log": Sample(
        format="log",
        files={"lessons.md": f"Lessons\n=======\n\n{UNDERLINED}"},
        root="lessons.md",
        file="lessons.md",
        shape=Shape.SECTION,
        parents=["", "", ""],
        edits="archive split consolidate",
    ),
    "log of bullets in categories": Sample(
        format="log",
        files={"lessons.md": f"# Lessons\n\n{CATEGORIES}"},
        root="lessons.md",
        file="lessons.md",
        shape=Shape.BULLET,
        parents=["Build"] * 5 + ["Deploy"] * 5,
        edits="archive split consolidate",
    ),
    "log of rows": Sample(
        format="log",
        files={"decisions.md": f"# Decisions\n\nid | decision\n--- | ---\n{ROWS}"},
        root="decisions.md",
        file="decisions.md",
        shape=Shape.ROW,
        parents=["", "", ""],
        edits="archive split",
    ),
    "topic file of a log": Sample(
        format="log",
        files={"lessons.md": "- [Data](lessons/data.md)\n", "lessons/data.md": "".join(PARTS)},
        root="lessons.md",
        file="lessons/data.md",
        shape=Shape.SECTION,
        parents=["", "", ""],
        edits="archive split consolidate",
    ),
    "log of sections": Sample(
        format="log",
        files={"docs/lessons.md": f"# Lessons\n\n## Build\n\n{PARTS[0]}{PARTS[1]}## Deploy\n\n{PARTS[2]}"},
        root="docs/lessons.md",
        file="docs/lessons.md",
        shape=Shape.SECTION,
        parents=["Build", "Build", "Deploy"],
        edits="archive split consolidate",
    ),
    "log of bullets": Sample(
        format="log",
        files={"lessons.md": "# Lessons\n\n" + "".join(f"- {prose(n)}\n  {prose(-n - 1)}\n" for n in range(3))},
        root="lessons.md",
        file="lessons.md",
        shape=Shape.BULLET,
        parents=["", "", ""],
        edits="archive split consolidate",
    ),
    "decision records": Sample(
        format="markdown",
        files={f"docs/adr/000{n}-a.md": RECORD.format(prose(n, 2), prose(-n)) for n in (1, 2)},
        root="docs/adr",
        file="docs/adr/0001-a.md",
        shape=Shape.FILE,
        parents=[""],
        edits="archive verify",
    ),
    "memory bank": Sample(
        format="markdown",
        files={f"memory-bank/{name}.md": note(name) for name in "ab"},
        root="memory-bank",
        file="memory-bank/a.md",
        shape=Shape.FILE,
        parents=[""],
        edits="archive verify",
    ),
    "code map": Sample(
        format="codemap",
        files={"CODEMAP.md": f"# Map\n\nLast updated: 2026-12-01\n\n{prose(1)}\n"},
        root="",
        file="CODEMAP.md",
        shape=Shape.FILE,
        parents=[""],
        edits="",
    ),
}
ENCODINGS = {
    "utf-8": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "stray bytes": lambda text: text.encode().replace(b"a ", b"a\xe9 "),
}


def split(draft, items):
    splitter = Splitter(draft)
    splitter.move(Part("Topic", tuple(items)))
    splitter.finish()


# Each is given a draft and the entries to edit: the last one, or the last two where it takes several.
EDITS = {
    "archive": lambda draft, items: entry_edits.archive(draft, items[-1], NOW),
    "verify": lambda draft, items: entry_edits.verify(draft, items[-1], TODAY),
    "split": split,
    "consolidate": lambda draft, items: consolidate(draft, MergeProposal("Merged", tuple(items), "All."), NOW),
}
ALLOWED = [(name, edit) for name in SAMPLES for edit in SAMPLES[name].edits.split()]
REFUSED = [(name, edit) for name in SAMPLES for edit in EDITS if (name, edit) not in ALLOWED]
ARCHIVABLE = [name for name, edit in ALLOWED if edit == "archive"]

every_sample = pytest.mark.parametrize("name", SAMPLES)
every_encoding = pytest.mark.parametrize("encoding", ENCODINGS)


class Project:
    """A sample on disk, which is read afresh for each question."""

    def __init__(self, world, name, encoding="utf-8", folder="app"):
        self.sample = SAMPLES[name]
        self.encode = ENCODINGS[encoding]
        self.path = world.project({path: self.encode(text) for path, text in self.sample.files.items()}, folder)
        self._locations = Locations(world.env)

    def _changer(self):
        return Changer(Session(self._locations, on_warning=pytest.fail, progress=no_progress, today=TODAY))

    def snapshots(self):
        found = self._changer().catalogue(self.path).snapshots()
        return [snapshot for snapshot in found if snapshot.root.format == self.sample.format]

    def parsed(self):
        (snapshot,) = self.snapshots()
        return snapshot.parsed

    def entries(self):
        (snapshot,) = self.snapshots()
        return [item for document in snapshot.parsed.documents for item in snapshot.refs(document)]

    def entries_to_edit(self):
        return [item for item in self.entries() if item.file == self.path / self.sample.file]

    def files(self):
        return {path: data for path, data in tree(self.path).items() if data is not None}

    def edit(self, edit, items):
        draft = Draft("Test")
        edit(draft, items)
        self._changer().executor.execute(draft.plan())


def no_progress(label, steps):
    return contextlib.nullcontext(lambda: None)


def lines_of(data):
    """A file's lines with their ends. Different bytes give different lines."""
    is_utf_16 = data.startswith(codecs.BOM_UTF16)
    return data.decode("utf-16" if is_utf_16 else "utf-8-sig", "surrogateescape").splitlines(keepends=True)


def filled_lines(files):
    return Counter(line.strip() for data in files.values() for line in lines_of(data) if line.strip())


def restore(draft, items):
    entry_edits.restore(draft, items[-1])


def test_every_format_has_a_sample():
    assert {sample.format for sample in SAMPLES.values()} == set(FORMATS)


@every_sample
def test_a_root_is_found_where_it_lies(world, name):
    project = Project(world, name)
    assert project.parsed().root.location == project.path / project.sample.root


@every_sample
def test_no_root_is_found_in_an_empty_folder(world, name):
    project = Project(world, name)
    project.path = world.project(name="empty")
    assert project.snapshots() == []


@every_sample
def test_reading_gives_the_same_twice_and_writes_nothing(world, name):
    project = Project(world, name)
    before = tree(project.path)
    first = project.parsed()
    assert replace(project.parsed(), loading=first.loading) == first  # which holds functions
    assert tree(project.path) == before


def assert_each_file_parses_alone_as_it_was_read(project):
    parsed = project.parsed()
    texts = [parsed.root.absolute(document.path).read_text() for document in parsed.documents]
    project.path.rename(project.path.with_name("gone"))
    for document, text in zip(parsed.documents, texts, strict=True):
        alone = FORMATS[project.sample.format].parse_file(parsed.root, document.path, text)
        assert alone.role == document.role
        assert alone.entries == document.entries
        assert alone.is_archive == document.is_archive
        assert alone.lines == document.lines


@every_sample
def test_a_file_parses_from_its_text_alone_as_it_is_read(world, name):
    assert_each_file_parses_alone_as_it_was_read(Project(world, name))


@pytest.mark.parametrize(("name", "edit"), ALLOWED)
def test_the_files_that_an_edit_makes_parse_from_their_text_alone_as_they_are_read(world, name, edit):
    project = Project(world, name)
    project.edit(EDITS[edit], project.entries_to_edit()[-2:])
    assert_each_file_parses_alone_as_it_was_read(project)


def test_a_format_with_no_parser_takes_a_file_for_one_note(tmp_path):
    root = Root(tmp_path, "toy", project=tmp_path, boundary=tmp_path)
    document = Format().parse_file(root, "a.txt", "one\ntwo\n")
    assert document.role == "note"
    assert [(entry.shape, entry.line, entry.end) for entry in document.entries] == [(Shape.FILE, 1, 2)]


@every_sample
def test_entries_have_their_shape_and_parent(world, name):
    project = Project(world, name)
    entries = [item.entry for item in project.entries_to_edit()]
    assert {entry.shape for entry in entries} == {project.sample.shape}
    assert [entry.parent for entry in entries] == project.sample.parents


@every_sample
def test_entries_have_unique_ids_and_a_key_unless_they_are_a_file(world, name):
    items = Project(world, name).entries()
    assert len({item.id for item in items}) == len(items)
    assert [bool(item.entry.key) for item in items] == [not item.entry.is_file for item in items]


@every_sample
def test_entries_lie_within_their_file_in_order_and_do_not_overlap(world, name):
    for document in Project(world, name).parsed().documents:
        previous_end = 0
        for entry in document.entries:
            assert entry.path == document.path
            assert previous_end < entry.line <= entry.end <= document.lines
            previous_end = entry.end


@every_sample
def test_ids_survive_an_edit_elsewhere(world, name):
    project = Project(world, name)
    before = project.entries_to_edit()
    lines = project.sample.files[project.sample.file].split("\n")
    is_row = project.sample.shape is Shape.ROW
    lines.insert(0 if is_row else before[0].entry.end, "" if is_row else "  note: one more line")
    write(project.path, {project.sample.file: "\n".join(lines)})
    after = project.entries_to_edit()
    assert after[-1].entry.end == before[-1].entry.end + 1
    assert [item.id for item in after] == [item.id for item in before]


@every_sample
def test_ids_survive_a_move_of_the_project(world, name):
    project = Project(world, name)
    before = [item.id for item in project.entries()]
    project.path = project.path.rename(world.folder / "moved")
    assert [item.id for item in project.entries()] == before


@every_sample
@pytest.mark.parametrize("encoding", [encoding for encoding in ENCODINGS if encoding != "utf-8"])
def test_counts_and_lines_are_the_same_in_every_encoding(world, name, encoding):
    plain = Project(world, name)
    encoded = Project(world, name, encoding, folder="encoded")
    place = attrgetter("entry.path", "entry.line", "entry.end")
    assert encoded.files() != plain.files()
    assert encoded.parsed().counts == plain.parsed().counts
    assert list(map(place, encoded.entries())) == list(map(place, plain.entries()))


@every_sample
def test_each_measure_has_the_value_of_the_setting_that_it_names(world, name):
    limits = Limits(**{field: 1000 + number for number, field in enumerate(Limits.__struct_fields__)})
    settings = {f"limits.{field}": getattr(limits, field) for field in Limits.__struct_fields__}
    parsed = Project(world, name).parsed()
    for measure in parsed.measures(limits):
        assert measure.limit.value == settings[measure.limit.setting]
        assert measure.path in {document.path for document in parsed.documents}


@every_sample
def test_each_trend_gives_the_count_that_it_names(world, name):
    parsed = Project(world, name).parsed()
    for trend in parsed.trends(Limits()):
        count_in = trend.count_in or (lambda text: 1)
        counted = sum(count_in(parsed.root.absolute(path).read_text()) for path in trend.paths)
        assert counted == parsed.counts[trend.count_name]


@pytest.mark.parametrize(("name", "edit"), REFUSED)
def test_an_edit_that_a_format_lacks_is_refused_by_name_with_nothing_changed(world, name, edit):
    project = Project(world, name)
    before = tree(project.path)
    draft = Draft("Test")
    items = project.entries_to_edit()[-2:]
    merges_files = (project.sample.format, edit) == ("agent", "consolidate")  # which no sample of one file shows
    if merges_files and items[0].document.role == "memory" and items[0].entry.is_file:
        refusal = pytest.raises(FustyError, match="a group has 2 to 8 entries")
    elif merges_files or any(SAMPLES[name].format == project.sample.format for name, its in ALLOWED if its == edit):
        # The format has the edit, but for entries of another shape.
        refusal = pytest.raises(FustyError, match="|".join(f'"{item.entry.title}"' for item in items))
    else:
        refusal = pytest.raises(UnsupportedEdit, match=f"`{project.sample.format}` format does not support `{edit}`")
    with refusal:
        EDITS[edit](draft, items)
    assert not draft.plan().writes
    assert tree(project.path) == before


@pytest.mark.parametrize("name", [name for name in SAMPLES if name not in ARCHIVABLE])
def test_a_format_that_cannot_archive_refuses_to_restore_by_name(world, name):
    project = Project(world, name)
    item = project.entries_to_edit()[-1]
    with pytest.raises(UnsupportedEdit, match=f"`{project.sample.format}` format does not support `restore`"):
        entry_edits.editor_of(item).restore(Draft("Test"), item)


@every_encoding
@pytest.mark.parametrize(("name", "edit"), ALLOWED)
def test_an_edit_loses_no_text_and_keeps_the_bytes_that_it_does_not_touch(world, name, edit, encoding):
    project = Project(world, name, encoding)
    items = project.entries_to_edit()
    before = project.files()
    project.edit(EDITS[edit], items[-2:])
    after = project.files()

    assert after != before
    assert not filled_lines(before) - filled_lines(after)
    edited = project.sample.file
    pointer_file = project.sample.root if edit == "split" else ""
    for path in before.keys() - {edited, pointer_file}:
        assert after[path] == before[path]
    for item in items[:-2]:
        untouched = lines_of(before[edited])[item.entry.line - 1 : item.entry.end]
        assert "".join(untouched) in "".join(lines_of(after[edited]))
    if edited in after:
        assert after[edited].startswith(project.encode(""))  # the byte order mark, if there was one


@every_encoding
@pytest.mark.parametrize("name", ARCHIVABLE)
def test_an_archived_entry_is_restored_as_an_active_one_with_all_its_text(world, name, encoding):
    project = Project(world, name, encoding)
    before = project.files()
    items = project.entries_to_edit()
    project.edit(EDITS["archive"], items)
    (archived,) = (item for item in project.entries() if item.entry.lifecycle != "active")
    assert archived.entry.title == items[-1].entry.title

    project.edit(restore, [archived])

    restored = project.entries_to_edit()
    assert {item.id for item in restored} == {item.id for item in items}
    assert {item.entry.lifecycle for item in restored} == {"active"}
    assert archived.id not in {item.id for item in project.entries() if item.document.is_archive}
    edited = project.sample.file
    after = project.files()
    assert not filled_lines({edited: before[edited]}) - filled_lines({edited: after[edited]})
    for path in before.keys() - {edited}:
        assert after[path] == before[path]


@pytest.mark.parametrize("name", [name for name, edit in ALLOWED if edit == "consolidate"])
def test_the_originals_of_a_merged_entry_stand_under_its_group(world, name):
    project = Project(world, name)
    project.edit(EDITS["consolidate"], project.entries_to_edit()[-2:])
    originals = [item.entry for item in project.entries() if item.document.is_archive]
    assert [(entry.parent, entry.superseded_by) for entry in originals] == [("Group: Merged", "Merged")] * 2
