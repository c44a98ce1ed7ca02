"""Roots that are named, in settings or with `--as`, as opposed to found."""

import os
from pathlib import Path

import msgspec
from msgspec.structs import replace

from fusty.formats import FORMATS
from fusty.model import Root
from fusty.settings.layers import Layer
from fusty.settings.schema import DeclaredRoot
from fusty.system.locations import Locations, followed
from fusty.system.spelling import as_stored

_FILE_SUFFIXES = (".md", ".mdc")


def declared_in(layer: Layer | None) -> list[DeclaredRoot]:
    """Return the `[[roots]]` of one settings file."""
    return msgspec.convert(layer.values.get("roots", []), list[DeclaredRoot]) if layer else []


def named_root(path: Path, format_name: str, project: Path, boundary: Path | None) -> Root:
    """Return the root that a path stands for in a format. With no boundary, it is its own, wherever it links to."""
    found = FORMATS[format_name]
    path = found.location_meant_by(path)
    if found.traits.is_single_file or (path.suffix in _FILE_SUFFIXES and not os.path.isdir(path)):
        boundary = boundary or followed(path).parent
        root = Root(path.parent, format_name, project=project, boundary=boundary, file=path.name, declared=True)
    else:
        root = Root(path, format_name, project=project, boundary=boundary or followed(path), declared=True)
    return replace(root, variant=found.variant_of(root))


def personal_root(declared: DeclaredRoot, base: Path, boundary: Path | None, locations: Locations) -> Root:
    """Return a root from the person's own settings, which may lie anywhere. Inside the boundary, it keeps to that."""
    path = Path(as_stored(os.path.normpath(base / locations.expand(declared.path))))
    root = named_root(path, declared.format, base, boundary=None)
    if boundary and followed(path).is_relative_to(boundary):
        root = replace(root, boundary=boundary)
    return _with_patterns(root, declared)


def shared_root(declared: DeclaredRoot, project: Path, boundary: Path) -> Root | None:
    """Return a root from a project's own `.fusty.toml`, or None if it lies outside, where a repository has no say."""
    path = Path(os.path.normpath(project / declared.path))
    root = named_root(path, declared.format, project, boundary)
    return _with_patterns(root, declared) if followed(root.location).is_relative_to(boundary) else None


def _with_patterns(root: Root, declared: DeclaredRoot) -> Root:
    return replace(root, include=tuple(declared.include), exclude=tuple(declared.exclude))
