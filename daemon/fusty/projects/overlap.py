"""Which root a file belongs to, where roots lie in or on one another."""

from collections.abc import Iterable
from pathlib import Path

from fusty.formats import format_of
from fusty.model import Root
from fusty.system.locations import resolved
from fusty.text.globs import is_excluded


def overlaps(root: Root, path: Path) -> bool:
    """Whether the root lies under the path, or the path under the root."""
    return root.location.is_relative_to(path) or path.is_relative_to(root.location)


def owns_its_folder(root: Root) -> bool:
    """Whether a root is a folder of its own, as opposed to one file or some files among a project's others."""
    return not root.file and not format_of(root).traits.shares_folder


def is_taken(root: Root, kept: Iterable[Root]) -> bool:
    """Whether one of the roots kept so far has this one's place: in the same format, or by being declared there."""
    is_scattered = format_of(root).traits.shares_folder and not root.file
    place = resolved(root.location)
    for other in kept:
        if resolved(other.location) == place and (other.format == root.format or (other.declared and not is_scattered)):
            return True
    return False


def is_swallowed(root: Root, others: Iterable[Root]) -> bool:
    """Whether a root that was found is only a part of another, which reads the same files."""
    if root.declared or not format_of(root).traits.can_be_swallowed:
        return False
    return any(_swallows(outer, root) for outer in others if outer is not root)


def _swallows(outer: Root, inner: Root) -> bool:
    if outer.file or outer.include or not inner.location.is_relative_to(outer.path):
        return False
    outer_format = format_of(outer)
    inner_format = format_of(inner)
    way_down = inner.location.relative_to(outer.path).parts
    if not way_down:
        return outer_format.traits.folder_claim > inner_format.traits.folder_claim
    is_out_of_reach = any(part.startswith(".") for part in way_down) or is_excluded("/".join(way_down), outer.exclude)
    return not is_out_of_reach and outer_format.swallows(inner_format)
