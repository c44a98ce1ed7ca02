"""The `fusty: ignore` comments in a text."""

from fusty.model import Ignore
from fusty.text.markdown import Outline, outline
from fusty.text.patterns import lazy

_IGNORE = lazy(r"fusty:\s*ignore(?P<whole_file>-file)?(?P<checks>(?:[ \t,]+[a-z]+(?:-[a-z]+)*)*)")


def ignores(found: Outline) -> tuple[Ignore, ...]:
    """Return the ignore comments in an outline."""
    result = []
    for comment, line in found.comment_texts:
        if match := _IGNORE.search(comment):
            checks = match["checks"].replace(",", " ").split()
            result.append(Ignore(checks=tuple(checks), line=line, whole_file=bool(match["whole_file"])))
    return tuple(result)


def ignores_in_text(text: str) -> tuple[Ignore, ...]:
    """Return the ignore comments in a text that needs no outline otherwise, making one only if it may have any."""
    return ignores(outline(text)) if "fusty:" in text else ()
