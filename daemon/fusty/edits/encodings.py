"""Refusing a change that would leave a file in two encodings, which no program could read whole."""

import re
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from fusty.errors import FustyError
from fusty.text.source import Source

_STRAY_BYTE = re.compile("[\udc80-\udcff]")  # as `Source` holds a byte that is not UTF-8
_LETTER = re.compile("[^\0-\x7f\udc80-\udcff]")


class _NonAscii(Struct, frozen=True):
    """What a file holds beyond ASCII."""

    stray_bytes: int = 0
    letters: tuple[str, ...] = ()
    says_unicode: bool = False  # by a BOM, or by being UTF-16 or UTF-32

    @property
    def is_legacy(self) -> bool:
        """Whether it is in an older encoding. In some of those, a few pairs of bytes pass for UTF-8 by chance."""
        return self.stray_bytes > 0 and self.stray_bytes >= len(self.letters) and not self.says_unicode


def require_one_encoding(files: Iterable[tuple[Path, bytes | None, bytes | None]]) -> None:
    """Refuse to add Unicode to a file in an older encoding, or that file's letters to one in Unicode.

    `files` gives each file of a change with its bytes before and after. Which older encoding a file has cannot be
    told from its bytes, so nothing can be converted. ASCII fits them all.
    """
    files = list(files)
    before = {path: _non_ascii(old) for path, old, _ in files}
    legacy = [path for path, held in before.items() if held.is_legacy]
    if not legacy:
        return
    by_chance = {letter for path in legacy for letter in before[path].letters}
    for path, _, new in files:
        after = _non_ascii(new)
        was_damaged_unicode = before[path].stray_bytes and path not in legacy
        if not after.stray_bytes or was_damaged_unicode:
            continue
        if after.says_unicode or not by_chance.issuperset(after.letters):
            raise FustyError(
                f"it is not UTF-8, and this change would mix two encodings in {path.name}",
                "Save it as UTF-8 first. Nothing was changed.",
                path=path if path in legacy else legacy[0],
            )


def _non_ascii(data: bytes | None) -> _NonAscii:
    try:
        source = Source.of(data or b"")
    except UnicodeError:  # damaged UTF-16, or no text at all: it is only ever moved whole
        return _NonAscii()
    text = "".join(source.lines)
    return _NonAscii(
        stray_bytes=len(_STRAY_BYTE.findall(text)),
        letters=tuple(_LETTER.findall(text)),
        says_unicode=bool(source.bom) or source.encoding != "utf-8",
    )
