"""`shouting`: an entry whose first line ends in several exclamation marks."""

import re

from fusty.checks.registry import Fix, Hit, Sentence, Tag, check
from fusty.model import Level


def calm_down(draft, snapshot, item):
    path, _ = draft.open(item.root, item.document)
    draft.rewrite_line(path, item.entry.line, lambda line: re.sub("!!+", ".", line))


@check(
    "shouting",
    Level.NOTICE,
    remedy="Say it calmly.",
    nudge=Sentence("An entry in $file shouts.", "$size entries shout."),
    tags=Tag.PER_ENTRY,
    fixes=[Fix("calm", "end with a full stop", calm_down, safe=True)],
)
def shouting(snapshot, settings, today):
    """Find entries whose first line ends in several exclamation marks."""
    for document in snapshot.parsed.live_documents():
        lines = snapshot.text_of(document.path).split("\n")
        for entry in document.entries:
            if lines[entry.line - 1].endswith("!!"):
                item = snapshot.ref(document, entry)
                yield Hit(path=entry.path, line=entry.line, message="It shouts.", key=entry.key, subject=item)
