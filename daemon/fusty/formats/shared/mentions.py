"""The paths that a text names as existing now, which say what code it is about."""

from fusty.model import Mention
from fusty.text.claims.paths import named_paths
from fusty.text.claims.tense import tells_of_another_time
from fusty.text.markdown import Outline


def mentions(text: str, found: Outline) -> tuple[Mention, ...]:
    """Return the paths that a text's prose names, but for those in a sentence about the past or the future."""
    named = dict.fromkeys(named_paths(found))
    if not named:
        return ()
    lines = text.split("\n")
    present = {number for number in {number for _, number in named} if not tells_of_another_time(lines, number)}
    return tuple(Mention(path, number) for path, number in named if number in present)
