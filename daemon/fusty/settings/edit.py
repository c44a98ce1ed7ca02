"""Changing the person's settings file while keeping their comments and layout."""

import contextlib
import tomllib
from collections.abc import Iterator, MutableMapping
from pathlib import Path
from typing import Any

import tomlkit

from fusty.errors import UsageError
from fusty.settings.layers import load_config, parse_config
from fusty.system.files import locked, read_if_there, replace_file
from fusty.system.locations import Locations, resolved, shipped
from fusty.text.source import Source, decode_text

Table = MutableMapping[str, Any]


def template() -> str:
    """The defaults, commented out, so that a later release can improve them."""
    lines = shipped("config/default.toml").read_text(encoding="utf-8").split("\n")
    kept = ("#", "[", "version")
    return "\n".join(line if not line or line.startswith(kept) else f"# {line}" for line in lines)


@contextlib.contextmanager
def editing(locations: Locations) -> Iterator[Table]:
    """The file as a table. It is saved only if the result is valid and adds no unknown key."""
    with locked(locations.state / "settings.lock"):
        known_warnings = load_config(locations).warnings
        old = read_if_there(locations.settings_file)
        document = tomlkit.parse(template() if old is None else decode_text(old))
        yield document
        source = Source.of(old or b"")
        try:
            new = source.splice(1, len(source.lines), tomlkit.dumps(document)).encode()
            warnings = parse_config(new, locations).warnings
        except UsageError as error:
            raise UsageError(error.cause, "Nothing was changed.", path=locations.settings_file) from None
        if added := [warning for warning in warnings if warning not in known_warnings]:
            raise UsageError(added[0], "Nothing was changed.")
        if new != old:
            replace_file(locations.settings_file, new)


def split_key(key: str) -> list[str]:
    """The parts of a dotted TOML key, in which a quoted part may hold dots."""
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
    """A TOML value, or else the text itself, so that words need no quotes in the shell."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text


def set_value(table: Table, parts: list[str], value: object) -> None:
    for index, part in enumerate(parts[:-1], 2):
        table = table.setdefault(part, tomlkit.table(is_super_table=index < len(parts)))
        if not isinstance(table, MutableMapping):
            raise UsageError(f"`{part}` is a single setting, not a table", "See `fusty config get`.")
    table[parts[-1]] = value


def project_section(document: Table, locations: Locations, project: Path) -> Table:
    if not str(project).isprintable():
        raise UsageError("its name cannot be written in TOML", "Rename the folder.", path=project)
    sections: Table = document.setdefault("projects", tomlkit.table(is_super_table=True))
    name = next((name for name in sections if resolved(locations.expand(name)) == project), str(project))
    section: Table = sections.setdefault(name, tomlkit.table())
    return section


def declare_root(table: Table, path: str, format_name: str) -> None:
    roots = table.setdefault("roots", tomlkit.aot())
    for root in roots:
        if root.get("path") == path:
            root["format"] = format_name
            return
    roots.append({"path": path, "format": format_name})


def forget_root(table: Table, locations: Locations, base: Path, root: Path) -> bool:
    roots = table.get("roots", [])
    found = [at for at, item in enumerate(roots) if resolved(base / locations.expand(item["path"])) == root]
    for at in reversed(found):
        del roots[at]
    if found and not roots:
        del table["roots"]  # or it would be written as `roots = []`, above the person's own first line
    return bool(found)


def forget_project(document: Table, locations: Locations, project: Path) -> None:
    """Take back a `remove`, keeping any other settings in the section."""
    sections, section = document.get("projects", {}), project_section(document, locations, project)
    section.pop("watch", None)
    for name in [name for name in sections if resolved(locations.expand(name)) == project and not section]:
        del sections[name]
