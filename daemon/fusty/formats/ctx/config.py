"""ctx's settings file, `.ctxrc`: where the folder is, and its limits."""

import os

from fusty.formats.shared.field_reader import FieldReader
from fusty.model import malformed
from fusty.reading.reader import Reader
from fusty.settings.layers import Layer
from fusty.text.fields import Fields, load

_NAMES = (".ctxrc", ".contextrc")
# ctx's name for each limit, and fusty's.
_LIMITS = {
    "entry_count_learnings": "learnings",
    "entry_count_decisions": "decisions",
    "convention_line_count": "convention_lines",
    "convention_section_count": "convention_sections",
    "theme_page_byte_ceiling": "file_bytes",
}


def context_folder(project: Reader) -> str:
    """Return the folder that a project's settings name, or "" if they name none."""
    path = _file_in(project, "")
    fields = project.parse(path, _parse) if path else None
    return fields.text("context_dir") if fields else ""


def settings_layer(reader: Reader, usual_folder: str) -> Layer | None:
    """Return the limits that ctx's settings give a root, and report any fault in them."""
    root = reader.root
    was_moved = root.path != root.project and root.path.name != usual_folder
    folder = os.path.relpath(root.project if was_moved else root.path.parent, root.path)
    path = _file_in(reader, folder) if reader.inside(folder) else None
    if path is None or (fields := reader.parse(path, _parse)) is None:
        return None
    typed = FieldReader(path, fields)
    limits = typed.limits(_LIMITS)
    if fields.error:
        reader.problems.append(malformed(path, *fields.error, "Correct the YAML."))
    reader.problems += typed.problems
    return Layer(reader.absolute(path), {"limits": limits})


def _file_in(reader: Reader, folder: str) -> str | None:
    paths = (os.path.join(folder, name) for name in _NAMES)
    return next(filter(reader.exists, paths), None)


def _parse(path: str, text: str) -> Fields:
    return load(text)
