"""The project's other Markdown, to which removed text may have been moved."""

import contextlib
import os
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from fusty.history.file_text import lines_of
from fusty.reading.reader import NEVER_KNOWLEDGE

_MOST_NAMES = 20_000
_MOST_BYTES = 1 << 20


def written_nearby(project: Path, since: float) -> Iterator[list[str]]:
    """Yield the lines of each Markdown file that was written, or whose folder was renamed or added to, since then."""
    pending = deque([(str(project), False)])
    names_seen = 0
    while pending and names_seen < _MOST_NAMES:
        folder, is_fresh = pending.popleft()
        items = _listing(folder)
        names_seen += len(items)
        if folder != str(project) and any(item.name == ".git" for item in items):
            continue  # another checkout has its own copy of everything
        for item in items:
            with contextlib.suppress(OSError):
                if item.is_dir(follow_symlinks=False):
                    if item.name != ".git" and item.name not in NEVER_KNOWLEDGE:
                        pending.append((item.path, item.stat().st_ctime >= since))
                elif _is_small_markdown(item) and (is_fresh or item.stat().st_ctime >= since):
                    yield lines_of(Path(item.path).read_bytes())


def _listing(folder: str) -> list[os.DirEntry[str]]:
    with contextlib.suppress(OSError), os.scandir(folder) as listing:
        return list(listing)
    return []


def _is_small_markdown(item: os.DirEntry[str]) -> bool:
    is_markdown = item.name.endswith((".md", ".mdc")) and item.is_file(follow_symlinks=False)
    return is_markdown and item.stat().st_size < _MOST_BYTES
