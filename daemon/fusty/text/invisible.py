"""Characters that a model reads and a person does not see, as opposed to those that emoji and some scripts need."""

import re
from collections.abc import Iterator

from fusty.text.patterns import lazy

_ZERO_WIDTH = "\u180e\u200b-\u200f\u2060-\u2064\ufeff"
_VARIATION_SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
_TAGS = "\U000e0000-\U000e007f"
_DIRECTION_CONTROLS = "\u202a-\u202e\u2066-\u2069"
_EMOJI_STYLE = "\ufe0f"
_EMOJI_GLUE = frozenset("\ufe0f\u200d")
# An emoji or a conjunct needs up to two in a row, and text pasted from the web often has one or two.
_SHORTEST_RUN = 3

# Whatever is hidden shows one of these. Each starts with a fixed byte, which is many times quicker to seek than a set.
_SIGNS_IN_UTF8 = (
    rb"\xe2(?:\x80[\x8b-\x8f\xaa-\xae]|\x81[\xa0-\xa9])",  # most zero-width characters, and direction controls
    rb"\xf3\xa0",  # tags, and the later variation selectors
    rb"\xef(?:\xb8.|\xbb\xbf)\xef",  # a run of the first variation selectors, or of BOMs
    rb"\xe1\xa0\x8e",  # U+180E
)
_ANY = lazy(f"[{_ZERO_WIDTH}{_VARIATION_SELECTORS}{_TAGS}{_DIRECTION_CONTROLS}]")
# A region's flag is a black flag, the region's code in tags, and a closing tag.
_FLAG = "\U0001f3f4[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e0039\U000e0061-\U000e007a]{1,4}\U000e007f"
_FLAG_OR_RUN = lazy(f"(?P<flag>{_FLAG})|[{_ZERO_WIDTH}{_VARIATION_SELECTORS}{_TAGS}]+")
_TAG = lazy(f"[{_TAGS}]")
_RIGHT_TO_LEFT_LETTER = lazy("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_REPEATED_MARK = lazy("\u200c+|[\u200e\u200f]+")  # typists of Persian and Hebrew press these more than once
_OVERRIDE = lazy("[\u202d\u202e](?P<text>[^\u202a-\u202e]*)\u202c?")
_REORDERS = lazy("[\u202b\u202d\u202e\u2067]")
_DIRECTION_CONTROL = lazy(f"[{_DIRECTION_CONTROLS}]")


def invisible_counts(text: str) -> Iterator[tuple[int, int]]:
    """Yield the number of each line that hides something, with how many characters it hides."""
    if text.isascii() or not _may_hide_something(text.encode()):
        return
    for number, line in enumerate(text.split("\n"), 1):
        if not line.isascii() and (count := len(line) - len(without_invisible(line))):
            yield number, count


def _may_hide_something(data: bytes) -> bool:
    return any(re.search(sign, data) for sign in _SIGNS_IN_UTF8)


def without_invisible(line: str) -> str:
    """Return a line without the characters that hide something."""
    if not _ANY.search(line):
        return line
    is_right_to_left = bool(_RIGHT_TO_LEFT_LETTER.search(line))
    if is_right_to_left:  # such text needs its embeddings and isolates, but never an override
        line = _OVERRIDE.sub(r"\g<text>", line)
    elif _REORDERS.search(line):
        line = _DIRECTION_CONTROL.sub("", line)
    return _FLAG_OR_RUN.sub(lambda match: _needed_part(match, is_right_to_left=is_right_to_left), line)


def _needed_part(match: re.Match[str], *, is_right_to_left: bool) -> str:
    """Return what the visible text needs of a run of invisible characters."""
    run = match[0]
    if match["flag"] or _is_harmless(run, is_right_to_left=is_right_to_left):
        return run
    follows_symbol = not match.string[match.start() - 1 : match.start()].isascii()
    return _EMOJI_STYLE if follows_symbol and run.startswith(_EMOJI_STYLE) else ""


def _is_harmless(run: str, *, is_right_to_left: bool) -> bool:
    if _TAG.search(run):
        return False
    if len(run) < _SHORTEST_RUN:
        return True
    if len(run) == _SHORTEST_RUN and run.startswith(_EMOJI_STYLE) and _EMOJI_GLUE.issuperset(run):
        return True  # some emoji pickers repeat the selector
    return is_right_to_left and bool(_REPEATED_MARK.fullmatch(run))
