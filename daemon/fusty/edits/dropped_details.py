"""Finding the details that a rewritten text has dropped, so that the person is told before approving it."""

import re
from collections.abc import Sequence

from fusty.text.firm_rules import is_firm
from fusty.text.passages import point_of, sentences_in

_DETAIL = re.compile(
    r"`([^`\n]{1,80})`"  # anything in code
    r"|((?<![\w-])--?[a-z][\w-]++"  # a flag
    r"|(?<![\w.~/-])[\w.~-]*+(?:/[\w.*-]++)++/?"  # a path
    r"|\b\w++(?:[.]\w++)++|\b(?=\w*_)\w++|\b(?=\w*[a-z][A-Z])\w++"  # a dotted, snake or camel name
    r"|\b(?=[A-Za-z]*\d)\w++%?)"  # a number, or a name with one
)
_PLAIN_PROSE = ("e.g", "i.e", "and/or")  # these only look like names and paths
_DATE_OR_LIST_NUMBER = re.compile(r"\d{4}-\d\d-\d\d(?:-\d{6})?|^[^\S\n]*+\d++[.)]\s", re.MULTILINE)
_IDEA_SECTIONS = ("why", "motivation", "implementation", "source")  # those that carry its substance
_ROOM_FOR_SENTENCES = 400  # characters, and more for longer originals
_SHARE_FOR_SENTENCES = 0.2


def sentences_left_out(originals: Sequence[str], rewritten: str) -> list[str]:
    """Return, once each, the sentences of some texts whose point the rewritten text does not make in the same words."""
    unindented = re.sub(r"(?m)^[ \t]+", "", rewritten)  # or a label within a bullet would be part of its sentence
    kept = set(map(point_of, sentences_in(unindented)))
    kept_text = _single_spaced(rewritten)
    missing: dict[str, str] = {}
    for sentence in (sentence for text in originals for sentence in sentences_in(text)):
        point = point_of(sentence)
        if point not in kept and _single_spaced(sentence) not in kept_text:
            missing.setdefault(point, sentence)
    return list(missing.values())


def notes_on(sentences: Sequence[str], title: str, *, original_size: int) -> list[str]:
    """Return a draft's notes on the sentences that an entry leaves out: firm rules first, the last as a count."""
    if not sentences:
        return []
    room = max(_ROOM_FOR_SENTENCES, original_size * _SHARE_FOR_SENTENCES)
    listed = []
    for sentence in sorted(sentences, key=lambda sentence: not is_firm(sentence)):
        if room <= 0:
            break
        listed.append(f"  - {_single_spaced(sentence)}")
        room -= len(sentence)
    if more := len(sentences) - len(listed):
        listed.append(f"  and {more} more")
    return [f'Not in "{title}" (the archive keeps them):', *listed]


def dropped(original: str, rewritten: str) -> list[str]:
    """Return the identifiers, paths and numbers that the rewritten text lacks, and then an idea's missing sections."""
    kept = _single_spaced(rewritten)
    details = [detail for detail in _details_in(original) if not _has_whole(kept, _single_spaced(detail))]
    sections = [name for name in _IDEA_SECTIONS if _has_section(original, name) and name not in kept.lower()]
    return details + [f"the {name.title()} section" for name in sections]


def warning(original: str, rewritten: str) -> list[str]:
    """Return a note for a draft that names what was dropped, or no notes if nothing was."""
    missing = dropped(original, rewritten)
    return [f"Not in the new text (the archive keeps them): {', '.join(missing)}"] if missing else []


def _details_in(text: str) -> list[str]:
    """Return each detail of a text once, in order."""
    matches = _DETAIL.findall(_DATE_OR_LIST_NUMBER.sub(" ", text))
    details = dict.fromkeys((in_code or bare).rstrip(".") for in_code, bare in matches)
    return [detail for detail in details if detail not in _PLAIN_PROSE]


def _single_spaced(text: str) -> str:
    return " ".join(text.split())


def _has_whole(text: str, detail: str) -> bool:
    """Whether a text has the detail, and not merely as a part of a longer word."""
    return bool(re.search(rf"(?<!\w){re.escape(detail)}(?!\w)", text))


def _has_section(text: str, name: str) -> bool:
    """Whether a line starts with the name as a heading, a bold label or a bullet."""
    return bool(re.search(rf"^[#*\s-]{{1,8}}{name}\b", text, re.IGNORECASE | re.MULTILINE))
