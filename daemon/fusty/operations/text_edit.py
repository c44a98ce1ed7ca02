"""A plan's `edit`: replacing one passage of a knowledge file."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from fusty.catalogue import Catalogue
from fusty.edits.draft import Draft
from fusty.errors import UsageError
from fusty.formats import format_of
from fusty.model import Document, Root
from fusty.operations import plans
from fusty.system.locations import resolved
from fusty.text.credentials import masked
from fusty.text.diffs import matcher
from fusty.text.source import Source
from fusty.text.words import shorten

_MARKDOWN_SUFFIXES = (".md", ".mdc", ".mdx", ".markdown")
_QUOTE_WIDTH = 100
_MOST_LINES_NAMED = 5


def edit(
    draft: Draft, catalogue: Catalogue, action: plans.Edit, blaming: Callable[[], AbstractContextManager[None]]
) -> None:
    """Replace `old` with `new` in a knowledge file. Call it after the draft's other edits.

    `old` must stand once in the file as its author read it, and still once after those edits. That is known only
    when the draft's steps are run, so the error is then raised within `blaming`.
    """
    old = action.old
    new = action.new
    root, document = _knowledge_file(catalogue, action.path)
    path, source = draft.open(root, document)
    _require_once(path, source, old)

    def replace_it(edited: Source) -> Source:
        places = edited.places_of(old)
        if len(places) != 1:
            cause = "another item of the plan moves, changes or repeats the `old` text"
            with blaming():
                raise UsageError(cause, "Make this edit in a plan of its own.", path=path)
        return edited.replaced(places[0], new)

    draft.rewrite(path, replace_it)
    if not document.is_archive:
        draft.rewrite_last(path, format_of(root).editor().after_edit)
    if dropped := _dropped_words(masked(old), masked(new)):
        quotes = ", ".join(f'"{shorten(words, _QUOTE_WIDTH)}"' for words in dropped)
        draft.notes.append(f"Dropped from {document.path} (no archive keeps it): {quotes}")


def _knowledge_file(catalogue: Catalogue, name: str) -> tuple[Root, Document]:
    """Return the file that a path names, from the current folder or else from a root."""
    wanted = catalogue.folder / os.path.expanduser(name)
    is_there = os.path.lexists(wanted)
    files = catalogue.files_really_at(resolved(wanted)) if is_there else catalogue.files_in_roots_at(name)
    found = [(snapshot.root, document) for snapshot, document in files if _is_knowledge(document)]
    if is_there:
        found = found[:1]  # any others are links to it
    if not found:
        remedy = "Give the `root` and `path` of a finding or an entry, joined. Other files are not fusty's to edit."
        raise UsageError("it is not a knowledge file of this project or of a global root", remedy, path=name)
    if len(found) > 1:
        choices = ", ".join(str(root.absolute(name)) for root, _ in found)
        raise UsageError(f"it could mean {len(found)} files", f"Give one of: {choices}.", path=name)
    return found[0]


def _is_knowledge(document: Document) -> bool:
    """Whether a scanned file is knowledge, as opposed to code or settings that an instruction file imports."""
    return document.role != "other" or document.path.lower().endswith(_MARKDOWN_SUFFIXES)


def _require_once(path: Path, source: Source, old: str) -> None:
    places = source.places_of(old)
    if not places:
        remedy = "Copy it exactly, with its spaces and line breaks; `fusty show` prints an entry."
        raise UsageError(f"the `old` text is not in it: {shorten(masked(old), _QUOTE_WIDTH)}", remedy, path=path)
    if len(places) > 1:
        lines = ", ".join(str(source.line_at(place.start)) for place in places[:_MOST_LINES_NAMED])
        more = ", …" if len(places) > _MOST_LINES_NAMED else ""
        cause = f"the `old` text stands {len(places)} times (lines {lines}{more})"
        raise UsageError(cause, "Add some of the text around the one that is meant.", path=path)


def _dropped_words(old: str, new: str) -> list[str]:
    """Return each run of the old text's words that the new text lacks."""
    before = old.split()
    after = new.split()
    changes = matcher(before, after).get_opcodes()
    runs = (" ".join(before[start:end]) for kind, start, end, _, _ in changes if kind in ("delete", "replace"))
    kept = f" {' '.join(after)} "
    return [run for run in runs if f" {run} " not in kept]
