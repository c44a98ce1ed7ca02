"""Decoding files however they were saved, and editing them by line without disturbing other bytes."""

import codecs
import re
from collections.abc import Iterable
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from fusty.text.patterns import lazy

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# A byte that is not UTF-8 nearly always came from a Windows editor.
_STRAY_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}
# Some keyboards type a no-break space after `#`, and a heading or key with one would silently be neither.
_AFTER_MARKUP = lazy(r"^(#{1,6}|[ \t]*[-*+]|[ \t]*[\w-]+:)\u00a0", re.MULTILINE)


def _sniff(data: bytes) -> tuple[bytes, str]:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return mark, encoding
    if b"\0" in (head := data[:200]):
        even, odd = head[::2].count(0), head[1::2].count(0)
        if max(even, odd) > len(head) // 4 and min(even, odd) <= len(head) // 40:
            return b"", "utf-16-le" if odd > even else "utf-16-be"
    return b"", "utf-8"


def decode_text(data: bytes) -> str:
    """The text for reading: no BOM, LF line ends, and the same line numbers as `Source` gives."""
    mark, encoding = _sniff(data)
    data = data[len(mark) :]
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        if encoding == "utf-8":
            text = data.decode(encoding, "surrogateescape").translate(_STRAY_BYTES)
        else:
            text = data.decode(encoding, "replace")
    if "\r" in text:
        # Among LFs a lone CR is not a line end to git, grep or ctx, so it is not one here.
        text = text.replace("\r\n", "\n").replace("\r", " ") if "\n" in text else text.replace("\r", "\n")
    return _AFTER_MARKUP.sub(r"\1 ", text) if "\u00a0" in text else text


def count_lines(text: str) -> int:
    return text.count("\n") + (bool(text) and not text.endswith("\n"))


class Source(Struct, frozen=True):
    """A file's lines, each with its own line end, from which the exact bytes can be rebuilt."""

    lines: tuple[str, ...] = ()
    newline: str = "\n"
    encoding: str = "utf-8"
    mark: bytes = b""

    @classmethod
    def of(cls, data: bytes) -> Self:
        """Raises UnicodeError if the bytes could not be written back as they are."""
        mark, encoding = _sniff(data)
        text = data[len(mark) :].decode(encoding, _handler(encoding))
        if "\r" in text and "\n" not in text:
            return cls(tuple(re.findall(r"[^\r]*\r|[^\r]+", text)), "\r", encoding, mark)
        newline = "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"
        return cls(tuple(re.findall(r"[^\n]*\n|[^\n]+", text)), newline, encoding, mark)

    def encode(self) -> bytes:
        return self.mark + "".join(self.lines).encode(self.encoding, _handler(self.encoding))

    @property
    def text(self) -> str:
        return decode_text(self.encode())

    def between(self, first: int, last: int) -> tuple[str, ...]:
        return self.lines[first - 1 : last]

    def compose(self, text: str) -> tuple[str, ...]:
        """New text as lines with this file's line ends."""
        return tuple(line + self.newline for line in text.removesuffix("\n").split("\n")) if text else ()

    def splice(self, first: int, last: int, new: str | Iterable[str] = ()) -> Self:
        """Replace lines `first` to `last`; with `last` one less than `first`, insert before `first`."""
        inserted = self.compose(new) if isinstance(new, str) else tuple(map(self._adopted, new))
        before = self.lines[: first - 1]
        if before and inserted:
            before = (*before[:-1], self._adopted(before[-1]))
        return replace(self, lines=before + inserted + self.lines[last:])

    def insert(self, before: int, new: str | Iterable[str]) -> Self:
        return self.splice(before, before - 1, new)

    def insert_block(self, before: int, new: str | Iterable[str]) -> Self:
        """Insert lines, set off from their neighbours by blank lines."""
        block = list(self.compose(new) if isinstance(new, str) else new)
        if before > 1 and self.lines and self.lines[before - 2].strip():
            block.insert(0, self.newline)
        if before <= len(self.lines) and self.lines[before - 1].strip() and block and block[-1].strip():
            block.append(self.newline)
        return self.insert(before, block)

    def append(self, new: str | Iterable[str]) -> Self:
        return self.insert_block(len(self.lines) + 1, new)

    def _adopted(self, line: str) -> str:
        """A line from elsewhere keeps its own end, unless this file would not read it as one."""
        if self.newline == "\r":
            return line.rstrip("\r\n") + "\r"
        return line if line.endswith("\n") else line.removesuffix("\r") + self.newline


def _handler(encoding: str) -> str:
    return "surrogateescape" if encoding == "utf-8" else "surrogatepass"
