"""Decoding files however they were saved, and editing them by line without disturbing other bytes."""

import codecs
import json
import re
from collections.abc import Iterable
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from fusty.text.patterns import lazy

# The codecs that consume a BOM forget its byte order, which an edit has to write back.
_CODEC_AFTER_BOM = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
}
# Some keyboards type a no-break space after `#`, and a heading or key with one would silently be neither.
# Saved as a stray byte it reads as U+FFFD, which after `*` is more likely to be the start of an emphasis.
_NO_BREAK_SPACE_AFTER_MARKUP = lazy(r"^(#{1,6}|[ \t]*[-*+]|[ \t]*[\w-]+:)(?:\u00a0|(?<!\*)\ufffd)", re.MULTILINE)
_ANY_LINE_END = lazy(r"\r\n?|\n")
_NOT_PLAIN_ASCII = lazy(r"[^\n -~]+")


def decode_text(data: bytes) -> str:
    """Return the text for reading: no BOM, LF line ends, and the same line numbers as `Source` gives.

    Bytes that cannot be decoded become U+FFFD, since the Markdown parser and JSON refuse lone surrogates.
    """
    return _normalised(data.decode(json.detect_encoding(data), "replace"))


def _normalised(text: str) -> str:
    """Return the text with LF line ends, and with ordinary spaces after its markup."""
    if "\r" in text:
        # Among LFs a lone CR is not a line end to git, grep or ctx, so it is not one here.
        lone_cr = " " if "\n" in text else "\n"
        text = text.replace("\r\n", "\n").replace("\r", lone_cr)
    if "\u00a0" in text or "\ufffd" in text:
        text = _NO_BREAK_SPACE_AFTER_MARKUP.sub(r"\1 ", text)
    return text


def is_binary(data: bytes, text: str) -> bool:
    """Whether `text`, which is `data` decoded, is too unlike text to be parsed."""
    if b"\0" not in data:
        return False
    tenth = len(text) // 10
    if text.count("\0") > tenth:
        return True
    # One NUL at the start makes any bytes pass for UTF-16 or UTF-32, and they then decode to hardly any ASCII.
    wide_without_bom = json.detect_encoding(data).endswith(("-le", "-be"))
    return wide_without_bom and len(_NOT_PLAIN_ASCII.sub("", text)) <= tenth


def count_lines(text: str) -> int:
    """Return the number of lines, counting a last one that has no line end."""
    ends = text.count("\n")
    return ends + 1 if text and not text.endswith("\n") else ends


class Source(Struct, frozen=True):
    """A file's lines, each with its own line end, from which the exact bytes can be rebuilt.

    Lines count from 1, and ranges include both ends. New lines are given either as one string, which gets this file's
    line ends, or as lines of another `Source`, which keep their own.
    """

    lines: tuple[str, ...] = ()
    newline: str = "\n"  # for new lines: the one that most of the file has
    encoding: str = "utf-8"
    bom: bytes = b""

    @classmethod
    def of(cls, data: bytes) -> Self:
        """Split a file's bytes into lines. Raise UnicodeError if they could not be written back as they are."""
        detected = json.detect_encoding(data)
        bom_length = len("".encode(detected))  # for no text, a codec writes only its BOM
        bom = data[:bom_length]
        encoding = _CODEC_AFTER_BOM[bom] if bom else detected
        text = data[bom_length:].decode(encoding, _lossless_handler(encoding))
        newline = _usual_newline(text)
        return cls(lines=_lines_of(text, newline), newline=newline, encoding=encoding, bom=bom)

    def encode(self) -> bytes:
        """Return the file's bytes."""
        return self.bom + "".join(self.lines).encode(self.encoding, _lossless_handler(self.encoding))

    @property
    def text(self) -> str:
        """The text for reading, as `decode_text` gives it."""
        return decode_text(self.encode())

    @property
    def text_to_rewrite(self) -> str:
        """Like `text`, but stray bytes stay as lone surrogates, so that `splice` can put them back as they were."""
        return _normalised("".join(self.lines))

    def between(self, first: int, last: int) -> tuple[str, ...]:
        """Return lines `first` to `last`."""
        return self.lines[first - 1 : last]

    def compose(self, text: str) -> tuple[str, ...]:
        """Return new text as lines with this file's line ends."""
        if not text:
            return ()
        return tuple(line + self.newline for line in text.removesuffix("\n").split("\n"))

    def splice(self, first: int, last: int, new: str | Iterable[str] = ()) -> Self:
        """Replace lines `first` to `last`; with `last` one less than `first`, insert before `first`."""
        return self.spliced([(first, last, new)])

    def spliced(self, edits: Iterable[tuple[int, int, str | Iterable[str]]]) -> Self:
        """Make several splices in one pass. They are numbered by this file's lines, in order, and do not overlap."""
        lines: list[str] = []
        taken = 0
        for first, last, new in edits:
            inserted = self.compose(new) if isinstance(new, str) else tuple(map(self._with_line_end, new))
            lines += self.lines[taken : first - 1]
            if lines and inserted:
                lines[-1] = self._with_line_end(lines[-1])
            lines += inserted
            taken = last
        return replace(self, lines=(*lines, *self.lines[taken:]))

    def insert(self, before: int, new: str | Iterable[str]) -> Self:
        """Insert lines above line `before`."""
        return self.splice(before, before - 1, new)

    def insert_block(self, before: int, new: str | Iterable[str]) -> Self:
        """Insert lines, set off from their neighbours by blank lines."""
        block = list(self.compose(new) if isinstance(new, str) else new)
        if self._is_filled(before - 1):
            block.insert(0, self.newline)
        if self._is_filled(before) and block and block[-1].strip():
            block.append(self.newline)
        return self.insert(before, block)

    def append(self, new: str | Iterable[str]) -> Self:
        """Add lines at the end, below a blank line."""
        return self.insert_block(len(self.lines) + 1, new)

    def insert_blocks(self, before: int, blocks: Iterable[str | Iterable[str]]) -> Self:
        """Insert several blocks at one place, in their order, each set off by blank lines."""
        lines: list[str] = []
        for block in blocks:
            last_line = replace(self, lines=tuple(lines[-1:]))
            lines[-1:] = last_line.append(block).lines
        return self.insert_block(before, lines)

    def places_of(self, passage: str) -> list[slice]:
        """Return each place at which a passage stands, overlapping ones too, whatever its line ends.

        A space matches a no-break space, since `text` and most screens show one as the other.
        """
        line_end = r"\r" if self.newline == "\r" else r"(?:\r\n|(?<!\r)\n)"
        lines = _ANY_LINE_END.split(passage.removeprefix("\ufeff"))
        pattern = re.compile(line_end.join(re.escape(line).replace(r"\ ", "[ \u00a0]") for line in lines))
        text = "".join(self.lines)
        places = []
        start = 0
        while start <= len(text) and (match := pattern.search(text, start)):
            places.append(slice(*match.span()))
            start = match.start() + 1
        return places

    def line_at(self, offset: int) -> int:
        """Return the number of the line on which a place from `places_of` starts."""
        return "".join(self.lines).count(self.newline[-1], 0, offset) + 1

    def replaced(self, place: slice, new: str) -> Self:
        """Replace what stands at a place from `places_of`. The new text gets this file's line ends."""
        text = "".join(self.lines)
        inserted = self.newline.join(_ANY_LINE_END.split(new.removeprefix("\ufeff")))
        return replace(self, lines=_lines_of(text[: place.start] + inserted + text[place.stop :], self.newline))

    def _is_filled(self, number: int) -> bool:
        """Whether there is such a line, and it is not blank."""
        return 1 <= number <= len(self.lines) and bool(self.lines[number - 1].strip())

    def _with_line_end(self, line: str) -> str:
        """Return a line with its own end, unless it has none or this file would not read it as one."""
        if self.newline == "\r":
            return line.rstrip("\r\n") + "\r"
        if line.endswith("\n"):
            return line
        return line.removesuffix("\r") + self.newline


def _lines_of(text: str, newline: str) -> tuple[str, ...]:
    line = r"[^\r]*\r|[^\r]+" if newline == "\r" else r"[^\n]*\n|[^\n]+"
    return tuple(re.findall(line, text))


def _usual_newline(text: str) -> str:
    """Return the line end that most lines have. A lone CR is one only in a text with no LF."""
    if "\r" in text and "\n" not in text:
        return "\r"
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def _lossless_handler(encoding: str) -> str:
    """Return the error handler with which bad bytes survive being decoded and encoded again."""
    return "surrogateescape" if encoding == "utf-8" else "surrogatepass"
