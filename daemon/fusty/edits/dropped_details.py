"""Finding the details that a rewritten text has dropped, so that the person is told before approving it."""

import re

_DETAIL = re.compile(
    r"`([^`\n]{1,80})`"  # anything in code
    r"|((?<![\w-])--?[a-z][\w-]++"  # a flag
    r"|(?<![\w.~/-])[\w.~-]*+(?:/[\w.*-]++)++/?"  # a path
    r"|\b\w++(?:[.]\w++)++|\b(?=\w*_)\w++|\b(?=\w*[a-z][A-Z])\w++"  # a dotted, snake or camel name
    r"|\b(?=[A-Za-z]*\d)\w++%?)"  # a number, or a name with one
)
_PLAIN_PROSE = ("e.g", "i.e", "and/or")  # these only look like names and paths
_DATE_OR_LIST_NUMBER = re.compile(r"\d{4}-\d\d-\d\d(?:-\d{6})?|^\s*\d+[.)]\s", re.MULTILINE)
_IDEA_SECTIONS = ("why", "motivation", "implementation", "source")  # those that carry its substance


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
