"""Changing the person's settings file while keeping their comments and layout."""

import contextlib
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fusty.errors import UsageError
from fusty.settings.layers import KnownNames
from fusty.settings.loading import load_config, names_by_project, parse_config
from fusty.settings.rewriting import Table, rewritten
from fusty.system.files import locked, read_if_there, refuse_hard_link, replace_file
from fusty.system.locations import Locations, resolved, shipped
from fusty.text.source import Source


def template() -> str:
    """Return the text of a new settings file: the defaults, commented out so that a later release can improve them."""
    lines = shipped("config/default.toml").read_text(encoding="utf-8").split("\n")
    return "\n".join(map(_commented_out, lines))


def _commented_out(line: str) -> str:
    """Return a line as a comment if it sets a default. Headers and the version stay."""
    if not line or line.startswith(("#", "[", "version")):
        return line
    return f"# {line}"


@contextlib.contextmanager
def editing(locations: Locations, names: KnownNames) -> Iterator[Table]:
    """Yield the file as a table to change. It is saved only if the result is valid and adds no unknown key."""
    with locked(locations.state / "settings.lock"):
        known_warnings = load_config(locations, names).warnings
        old = read_if_there(locations.settings_file)
        source = Source.of(old or b"")
        old_text = template() if old is None else source.text_to_rewrite
        document = tomllib.loads(old_text)
        yield document
        new_text = rewritten(old_text, document)
        if new_text is None:
            remedy = 'Nothing was changed. Give each table a header of its own, as in [projects."/path/to/it"].'
            raise UsageError("fusty cannot make this change in its layout", remedy, path=locations.settings_file)
        new = source.splice(1, len(source.lines), new_text).encode()
        try:
            warnings = parse_config(new, locations, names).warnings
        except UsageError as error:
            raise UsageError(error.cause, "Nothing was changed.", path=locations.settings_file) from None
        for warning in warnings:
            if warning not in known_warnings:
                raise UsageError(warning, "Nothing was changed.")
        if new != old:
            refuse_hard_link(locations.settings_file)
            replace_file(locations.settings_file, new)


def split_key(key: str) -> list[str]:
    """Return the parts of a dotted TOML key, in which a quoted part may hold dots."""
    try:
        table: Any = tomllib.loads(f"{key} = 0")
    except tomllib.TOMLDecodeError:
        raise UsageError(f"`{key}` is not the name of a setting", "Try one like `limits.learnings`.") from None
    parts = []
    while isinstance(table, dict):
        ((part, table),) = table.items()
        parts.append(part)
    return parts


def parse_value(text: str) -> Any:
    """Return a TOML value, or else the text itself, so that words need no quotes in the shell."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text


def set_value(table: Table, parts: list[str], value: object) -> None:
    """Set the key with these parts, making the tables above it if need be."""
    *table_names, key = parts
    for name in table_names:
        table = table.setdefault(name, {})
        if not isinstance(table, dict):
            raise UsageError(f"`{name}` is a single setting, not a table", "See `fusty config get`.")
    table[key] = value


def project_section(document: Table, locations: Locations, project: Path) -> Table:
    """Return the person's section for a project, making it if need be."""
    if not str(project).isprintable():
        raise UsageError("its name cannot be written in TOML", "Rename the folder.", path=project)
    sections: Table = document.setdefault("projects", {})
    names = _section_names(sections, locations, project)
    section: Table = sections.setdefault(names[-1] if names else str(project), {})
    return section


def _section_names(sections: Table, locations: Locations, project: Path) -> list[str]:
    """Return the names of the sections that mean this project, whether through `~`, a link or another spelling."""
    return names_by_project(sections, locations).get(project, [])


def declare_root(table: Table, path: str, format_name: str) -> None:
    """Add a root to a table's `roots`, or change its format if it is there."""
    roots = table.setdefault("roots", [])
    for root in roots:
        if root.get("path") == path:
            root["format"] = format_name
            return
    roots.append({"path": path, "format": format_name})


def forget_root(table: Table, locations: Locations, base: Path, root: Path) -> bool:
    """Remove a root from a table's `roots`, whose paths are relative to `base`. Return whether it was there."""
    roots = table.get("roots", [])
    removed = False
    for index in reversed(range(len(roots))):
        if resolved(base / locations.expand(roots[index]["path"])) == root:
            del roots[index]
            removed = True
    if removed and not roots:
        del table["roots"]  # or it would be written as `roots = []`, above the person's own first line
    return removed


def forget_project(document: Table, locations: Locations, project: Path) -> None:
    """Take back a `remove`, keeping any other settings in the section."""
    sections = document.get("projects", {})
    section = project_section(document, locations, project)
    section.pop("watch", None)
    if not section:
        for name in _section_names(sections, locations, project):
            del sections[name]
