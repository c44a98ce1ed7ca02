"""The ways of reading a text that several agents share."""

from fusty.agents.builder import Import
from fusty.text import frontmatter
from fusty.text.fields import Fields, TooLargeError
from fusty.text.markdown import outline
from fusty.text.patterns import lazy

_IMPORT = lazy(r"(?:^|(?<=\s))@((?:[\w~./-]|\\ )++)")
_CODE_OR_COMMENT = lazy(r"`[^`]*`|<!--.*?-->")
_LONGEST_IMPORT_LINE = 5000


def length(text: str) -> int:
    """Return a text's length as JavaScript counts it, in UTF-16 units."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def header_of(text: str) -> Fields:
    """Return the fields of a text's front matter, read forgivingly."""
    try:
        return frontmatter.split(text).fields
    except TooLargeError:
        return Fields()


def imports_in(text: str) -> tuple[Import, ...]:
    """Return the `@file` imports outside code and comments."""
    if not _IMPORT.search(text):
        return ()
    lines = text.split("\n")
    body_line = frontmatter.body_line(text)
    found = outline("\n".join(lines[body_line - 1 :]), body_line)
    return imports_on(lines, sorted({line for prose, line in found.prose if "@" in prose}))


def imports_on(lines: list[str], numbers: list[int]) -> tuple[Import, ...]:
    """Return the imports on some lines. They are read from the raw line, since the parser cuts text at underscores."""
    imports = []
    for number in numbers:
        prose = _CODE_OR_COMMENT.sub(" ", lines[number - 1][:_LONGEST_IMPORT_LINE])
        for written in _IMPORT.findall(prose):
            if target := written.replace("\\ ", " ").rstrip("."):
                imports.append(Import(target, number))
    return tuple(imports)
