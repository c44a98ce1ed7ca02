"""The Markdown files that an index links to."""

from posixpath import basename, dirname, join, normpath
from urllib.parse import unquote

from fusty.formats.shared.notes import names_of_non_entries
from fusty.model import Document


def linked_files(index: Document) -> list[tuple[str, int]]:
    """Return the path in the root and the line of each relative link to a Markdown file that may hold entries."""
    non_entries = names_of_non_entries()
    linked = []
    for link in index.links:
        if link.kind != "path" or link.target.startswith(("/", "~")):
            continue
        path = normpath(join(dirname(index.path), unquote(link.target)))
        if path.endswith(".md") and path.isprintable() and basename(path).lower() not in non_entries:
            linked.append((path, link.line))
    return linked
