"""ctx: a `.context/` folder of decisions, learnings, conventions and tasks, flat or folded into themes."""

import os
from collections.abc import Iterator

from fusty.formats.common import FieldReader, malformed
from fusty.formats.ctx import parsing
from fusty.formats.ctx.parsing import CtxDocument
from fusty.formats.parsed_root import ParsedRoot
from fusty.model import Root
from fusty.reading.reader import Reader
from fusty.reading.search_folder import SearchFolder
from fusty.settings.layers import Layer
from fusty.text import frontmatter
from fusty.text.frontmatter import Fields

MARKERS = ("CONSTITUTION.md", "TASKS.md", "DECISIONS.md")
_LIMITS = {
    "entry_count_learnings": "learnings",
    "entry_count_decisions": "decisions",
    "convention_line_count": "convention_lines",
    "convention_section_count": "convention_sections",
    "theme_page_byte_ceiling": "file_bytes",
}
_MAIN_FILES = {
    "DECISIONS.md": parsing.entries,
    "LEARNINGS.md": parsing.entries,
    "CONVENTIONS.md": parsing.conventions,
    "CONSTITUTION.md": parsing.conventions,
    "TASKS.md": parsing.tasks,
}
_THEME_FOLDERS = {"decisions": parsing.entries, "learnings": parsing.entries, "conventions": parsing.conventions}


class CtxRoot(ParsedRoot, frozen=True, kw_only=True):
    files: dict[str, CtxDocument]
    themed: bool


def find(search: SearchFolder) -> Iterator[Root]:
    reader = search.reader
    chosen = rc.text("context_dir") if (rc := _rc(reader, "")[1]) else ""
    for folder in dict.fromkeys((chosen or ".context", ".context", "")):
        if not reader.exists(folder):
            continue
        if not reader.inside(folder):
            if folder == ".context":
                yield search.root(folder, "ctx")  # so that it is reported
            elif folder:
                reader.problems.append(
                    malformed(".ctxrc", None, "`context_dir` leads outside the project", "Use `fusty add --as ctx`.")
                )
        elif all(reader.exists(os.path.join(folder, marker)) for marker in MARKERS):
            yield search.root(folder, "ctx")
            return


def _rc(reader: Reader, folder: str) -> tuple[str, Fields | None]:
    for name in (".ctxrc", ".contextrc"):
        if reader.exists(path := os.path.join(folder, name)):
            return path, reader.parse(path, _parse_rc)
    return "", None


def _parse_rc(path: str, text: str) -> Fields:
    return frontmatter.load(text)


def read(reader: Reader) -> ParsedRoot:
    documents = [document for name, parser in _MAIN_FILES.items() if (document := reader.document(name, parser))]
    for marker in MARKERS:
        if not reader.root.declared and not reader.exists(marker):
            reader.report(marker, "it is missing, and ctx needs it", "Restore it.", missing=True)
    in_themes = [
        document
        for folder, parser in _THEME_FOLDERS.items()
        for document in reader.documents(reader.walk(folder, deep=False), parser)
    ]
    archives = reader.documents(reader.walk("archive"), parsing.archive)
    files = {document.path: document for document in documents + in_themes}

    def counted(name: str) -> int:
        return sum(entry.hidden != "comment" for entry in files[name].entries) if name in files else 0

    return CtxRoot(
        root=reader.root,
        documents=[*documents, *in_themes, *archives],
        counts={
            "decisions": counted("DECISIONS.md"),
            "learnings": counted("LEARNINGS.md"),
            "convention_lines": files["CONVENTIONS.md"].lines if "CONVENTIONS.md" in files else 0,
        },
        layer=_settings(reader),
        files=files,
        themed=bool(in_themes) or any(document.themes_line for document in documents),
    )


def _settings(reader: Reader) -> Layer | None:
    root = reader.root
    beside = root.project if root.path != root.project and root.path.name != ".context" else root.path.parent
    folder = os.path.relpath(beside, root.path)
    path, rc = _rc(reader, folder) if reader.inside(folder) else ("", None)
    if rc is None:
        return None
    fields = FieldReader(path, rc)
    limits = fields.limits(_LIMITS)
    if rc.error:
        reader.problems.append(malformed(path, *rc.error, "Correct the YAML."))
    reader.problems += fields.problems
    return Layer(reader.absolute(path), {"limits": limits})
