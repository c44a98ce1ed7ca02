"""Telling source that defines a name, and so owns it, from source that only uses one. No language is parsed."""

import re

from fusty.text.patterns import lazy

_COMMENT = lazy(r"\s*(?://|#|\*|/\*|--|import\b|from\b|use\b)")
_KEYWORD = r"(?:def|class|func(?:tion)?\*?|fn|const|let|var|type|interface|struct|enum|trait|model|static|mod)"
_MODIFIER = r"(?:(?:pub|export|public|private|readonly|async|static)\s+)"


def defining_line(name: str, source: bytes) -> str:
    """Return the first line that declares a name, or that reads it from the environment, or "" if none does."""
    member = rf"^\s*{_MODIFIER}*(?:self\.)?{name}"
    forms = [
        rf"\b{_KEYWORD}\s+(?:\([^)]*\)\s*)?{name}\b(?!\s*=\s*(?:require|await import)\b)",
        rf"{member}\??\([^()]*\)\s*[{{:]",  # a method
        rf"{member}\s+=(?![=>])(?!.*,\s*$)",  # an assignment, which no comma follows as one does an argument
        rf"^\s*{_MODIFIER}+{name}\??\s*:\s",  # a field with a modifier
        rf"{member}\??:\s(?:.*;\s*$|[\w.\[\], |]+\s=\s)",  # a field with a type, as opposed to a key with a value
    ]
    if name.isupper():
        forms.append(rf"\benv\.{name}\b|(?i:env)\w*(?:(?:\.|::)\w+)?!?[\[(]\s*[\"']{name}[\"']")
    return _first_line(name, source, forms)


def using_line(name: str, source: bytes) -> str:
    """Return the first line that has a name as a key, a named argument or a whole string, or "" if none does."""
    forms = [rf"^\s*{_MODIFIER}*(?:self\.)?{name}\??(?:\s*:\s|\s*=[^=])", rf"[\"']{name}[\"']", rf"\benv\.{name}\b"]
    return _first_line(name, source, forms)


def _first_line(name: str, source: bytes, forms: list[str]) -> str:
    pattern = re.compile("|".join(forms))
    lines = (line for line in source.decode(errors="replace").split("\n") if name in line)
    return next((line for line in lines if not _COMMENT.match(line) and pattern.search(line)), "")
