"""`diverged-copies`: two instruction files that were alike, and now tell their agents different things."""

import os
from collections.abc import Iterable, Iterator
from datetime import date
from posixpath import dirname

from fusty.agents import AGENTS
from fusty.agents.context import Loaded
from fusty.checks.registry import Fix, Hit, Sentence, check
from fusty.edits.copies import merged, own_lines, rival_lines
from fusty.edits.draft import Draft
from fusty.evidence.copies import Diverged, Twins, diverged_copies
from fusty.evidence.snapshot import Snapshot
from fusty.model import Document, Level
from fusty.settings.schema import Settings
from fusty.text import frontmatter
from fusty.text.credentials import masked
from fusty.text.source import Source
from fusty.text.words import plural, shorten

_NAME = "diverged-copies"
_LINES_QUOTED = 2
_RIVALS_QUOTED = 5
_LONGEST_QUOTE = 70


def reported_pairs(snapshot: Snapshot) -> list[set[str]]:
    """Return the paths of each pair that this check reports, about which other checks then say nothing."""
    if snapshot.settings.values.checks.get(_NAME) == "off":
        return []
    return [{pair.original.path, pair.copy.path} for pair in diverged_copies(snapshot)]


def _are_plain_files(snapshot: Snapshot, pair: Twins) -> bool:
    """Whether neither is a link, nor has front matter, which is for one agent and must stay at the top."""
    paths = (pair.original.path, pair.copy.path)
    has_link = any(os.path.islink(snapshot.reader.absolute(path)) for path in paths)
    return not has_link and all(frontmatter.body_line(snapshot.text_of(path)) == 1 for path in paths)


def can_import(snapshot: Snapshot, pair: Twins) -> bool:
    """Whether the copy's own agent follows imports, and each other that reads it does too or gets the original."""
    path = pair.copy.path
    needing_imports = [agent for agent in AGENTS.values() if agent.has_own_files([path])]
    for agent in snapshot.agents:
        loaded = {name: file.loaded for name, file in snapshot.parsed.loading.files(agent)}
        reads_copy = loaded.get(path, Loaded.NEVER) is not Loaded.NEVER
        if reads_copy and loaded.get(pair.original.path) is not Loaded.START:
            needing_imports.append(AGENTS[agent])
    return all(agent.import_depth for agent in needing_imports) and _are_plain_files(snapshot, pair)


def import_the_original(draft: Draft, snapshot: Snapshot, pair: Twins) -> None:
    """Leave in the copy an import of the original, and the lines that only the copy has."""
    _, original = draft.open(snapshot.root, pair.original)
    path, copy = draft.open(snapshot.root, pair.copy)
    target = os.path.relpath(pair.original.path, dirname(pair.copy.path) or ".")
    own = own_lines(copy, original)
    lines = [f"@{target}{copy.newline}", *([copy.newline] if own else []), *own]
    draft.replace_lines(path, 1, len(copy.lines), lines)
    if own:
        draft.notes.append(f"What only {pair.copy.path} had stays below the import. Delete what is out of date.")
        draft.notes.extend(_rivals_notes(pair, copy, original))


def _rivals_notes(pair: Twins, copy: Source, original: Source) -> Iterator[str]:
    """Warn of the lines of which an agent would get two versions, and quote the first few."""
    rivals = rival_lines(copy, original)
    if not rivals:
        return
    yield (
        f"The agent would then read two versions of {plural(len(rivals), 'line')}, which may contradict each other. "
        "Make them agree first, or delete one afterwards:"
    )
    for rival in rivals[:_RIVALS_QUOTED]:
        theirs, ours = map(masked, rival)
        yield f'  {pair.copy.path}: "{_quote(theirs, [ours])}"'
        yield f'  {pair.original.path}: "{_quote(ours, [theirs])}"'
    if len(rivals) > _RIVALS_QUOTED:
        yield f"  … and {len(rivals) - _RIVALS_QUOTED:,} more"


def _can_link(snapshot: Snapshot, pair: Diverged) -> bool:
    """Whether a link will do. It is the last resort, since a checkout on Windows may make a plain file of it."""
    return not can_import(snapshot, pair) and _are_plain_files(snapshot, pair)


def _link_to_the_original(draft: Draft, snapshot: Snapshot, pair: Diverged) -> None:
    kept, original = draft.open(snapshot.root, pair.original)
    path, copy = draft.open(snapshot.root, pair.copy)
    draft.rewrite(kept, lambda current: merged(current, copy))
    draft.link(path, kept)
    draft.notes.append(f"What only {pair.copy.path} had is now in {pair.original.path}. Delete what is out of date.")
    draft.notes.extend(_rivals_notes(pair, copy, original))


@check(
    _NAME,
    Level.NOTICE,
    remedy="Keep one of the two, and have the other import it or link to it.",
    nudge=Sentence(
        "$file was a copy of another instruction file, and a line now differs.",
        "$file was a copy of another instruction file, and $size lines now differ.",
    ),
    # Only a person can tell which of two differing lines is right.
    fixes=[
        Fix("import", "keep one and import it", import_the_original, safe=False, applies=can_import),
        Fix("link", "keep one and link to it", _link_to_the_original, safe=False, applies=_can_link),
    ],
)
def copies_that_diverged(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Hit[Diverged]]:
    """Find instruction files that git shows were alike, and that now differ in more than an agent's name."""
    for pair in diverged_copies(snapshot):
        sides = ((pair.copy, pair.only_in_copy), (pair.original, pair.only_in_original))
        counts = [f"{plural(len(lines), 'line')} only in {document.path}" for document, lines in sides if lines]
        yield Hit(
            path=pair.copy.path,
            line=min(pair.only_in_copy, default=None),
            message=(
                f"{pair.copy.path} and {pair.original.path} were alike in commit {pair.commit[:7]}, "
                f"and now differ: {', '.join(counts)}."
            ),
            value=len(pair.only_in_copy) + len(pair.only_in_original),
            key=pair.original.path,
            evidence=_differences(snapshot, pair),
            brief=f"has drifted from {pair.original.path}",
            subject=pair,
        )


def _differences(snapshot: Snapshot, pair: Diverged) -> str:
    """Quote the first lines that only the copy has, and those that only the original has."""
    theirs = _lines_at(snapshot, pair.copy, pair.only_in_copy)
    ours = _lines_at(snapshot, pair.original, pair.only_in_original)
    quotes = []
    for lines, others in ((theirs, ours), (ours, theirs)):
        for place, line in list(lines.items())[:_LINES_QUOTED]:
            quotes.append(f'{place} "{_quote(line, others.values())}"')
    return "; ".join(quotes)


def _lines_at(snapshot: Snapshot, document: Document, numbers: list[int]) -> dict[str, str]:
    """Return some of a file's lines, by place. Credentials are masked now, while they are still whole."""
    lines = masked(snapshot.text_of(document.path)).split("\n")
    return {f"{document.path}:{number}": lines[number - 1] for number in numbers if number <= len(lines)}


def _quote(line: str, others: Iterable[str]) -> str:
    """Return the start of a line or, if another begins alike for long, the part in which they come to differ."""
    alike = max((len(os.path.commonprefix([line, other])) for other in others), default=0)  # noqa: RUF071
    start = line.rfind(" ", 0, max(alike - _LONGEST_QUOTE // 3, 0)) if alike > _LONGEST_QUOTE // 2 else -1
    return shorten(f"…{line[start + 1 :]}" if start > 0 else line, _LONGEST_QUOTE)
