"""The no-loss check: the particulars that a rewrite dropped."""

import re

_PARTICULAR = re.compile(
    r"`([^`\n]{1,80})`"  # anything in code
    r"|((?<![\w-])--?[a-z][\w-]++"  # a flag
    r"|(?<![\w.~/-])[\w.~-]*+(?:/[\w.*-]++)++/?"  # a path
    r"|\b\w++(?:[.]\w++)++|\b(?=\w*_)\w++|\b(?=\w*[a-z][A-Z])\w++"  # a dotted, snake or camel name
    r"|\b(?=[A-Za-z]*\d)\w++%?)"  # a number, or a name with one
)
_SECTIONS = ("why", "motivation", "implementation", "source")
_STAMP = re.compile(r"\d{4}-\d\d-\d\d(?:-\d{6})?|^\s*\d+[.)]\s", re.MULTILINE)


def dropped(original: str, rewritten: str) -> list[str]:
    """Identifiers, paths and numbers, then the sections of an idea that carry its substance."""
    found = ((code or bare).rstrip(".") for code, bare in _PARTICULAR.findall(_STAMP.sub(" ", original)))
    kept = " ".join(rewritten.split())
    particulars = [
        item
        for item in dict.fromkeys(found)
        if item not in ("e.g", "i.e", "and/or")
        and not re.search(rf"(?<!\w){re.escape(' '.join(item.split()))}(?!\w)", kept)
    ]
    labelled = [name for name in _SECTIONS if re.search(rf"^[#*\s-]{{1,8}}{name}\b", original, re.I | re.M)]
    return particulars + [f"the {name.title()} section" for name in labelled if name not in kept.lower()]


def warning(original: str, rewritten: str) -> list[str]:
    items = dropped(original, rewritten)
    return [f"Not in the new text (the archive keeps them): {', '.join(items)}"] if items else []
