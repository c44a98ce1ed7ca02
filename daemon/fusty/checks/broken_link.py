"""`broken-link`: a link, import or reference that leads to nothing."""

import re
from collections.abc import Iterator
from datetime import date
from functools import partial

from msgspec import Struct

from fusty.checks.registry import Fix, Hit, Sentence, Tag, check
from fusty.edits.draft import Draft
from fusty.evidence.snapshot import Snapshot
from fusty.formats.shared.notes import REPLACED_BY
from fusty.model import Document, Level, Link
from fusty.settings.schema import Settings
from fusty.text.markdown import is_literal_at
from fusty.text.patterns import lazy

# The two ways of writing a link whose words can stand without it. An image has no such words.
_WIKILINK = lazy(r"(?<!!)\[\[(?P<target>[^][|#^\\]++)(?:[#^][^][|]*+)?(?:\\?\|(?P<words>[^][]*+))?\]\]")
_INLINE_LINK = lazy(
    r'(?<!!)\[(?P<words>[^][]*+)\]\(<?(?P<target>(?:(?! ")[^()#?<>]|\([^()]*+\))++)(?:[#?][^)]{0,500}+)?>?'
    r'(?: "[^"]{0,500}+")?\)'  # a title
)


class BrokenTarget(Struct, frozen=True):
    """Something that does not exist, and all of one file's links to it."""

    document: Document
    target: str
    links: list[Link]


def _can_unlink(snapshot: Snapshot, broken: BrokenTarget) -> bool:
    unlinkable = _unlinkable_links(snapshot, broken.document)
    return any((link.line, broken.target) in unlinkable for link in broken.links)


def _unlinkable_links(snapshot: Snapshot, document: Document) -> set[tuple[int, str]]:
    """Return the line and target of each link in a file that is written with words of its own."""

    def find() -> set[tuple[int, str]]:
        lines = snapshot.text_of(document.path).split("\n")
        numbers = {link.line for link in document.links if link.line <= len(lines)}
        return {
            (number, match["target"])
            for number in numbers
            for pattern in (_WIKILINK, _INLINE_LINK)
            for match in pattern.finditer(lines[number - 1])
            if not _is_example(match)
        }

    key = ("unlinkable", snapshot.reader.absolute(document.path))
    return snapshot.reader.cache.derived(key, hash(document.digest), find)


def _is_example(match: re.Match[str]) -> bool:
    """Whether what looks like a link only shows how one is written: it is escaped, or in code or a comment."""
    before = match.string[: match.start()]
    backslashes = len(before) - len(before.rstrip("\\"))
    return backslashes % 2 == 1 or is_literal_at(match.string, match.start())


def _unlink(draft: Draft, snapshot: Snapshot, broken: BrokenTarget) -> None:
    path, _ = draft.open(snapshot.root, broken.document)
    for link in broken.links:
        draft.rewrite_line(path, link.line, partial(_without_links_to, broken.target))


def _without_links_to(target: str, line: str) -> str:
    def words_alone(match: re.Match[str]) -> str:
        if match["target"] != target or _is_example(match):
            return match[0]
        return match["words"] or target

    return _INLINE_LINK.sub(words_alone, _WIKILINK.sub(words_alone, line))


@check(
    "broken-link",
    Level.NOTICE,
    remedy="Correct or remove the link.",
    nudge=Sentence("A link points nowhere.", "$size links point nowhere."),
    tags=Tag.PER_ENTRY | Tag.AUDIT_INTEGRITY,
    # The link may only need correcting, which takes someone who knows what was meant.
    fixes=[Fix("unlink", "unlink, keeping the words", _unlink, safe=False, applies=_can_unlink)],
)
def broken_link(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Hit[BrokenTarget]]:
    """Find what a file links to, imports or cites that does not exist. Each target is reported once for each file."""
    reported = set()
    for broken in _broken_targets(snapshot):
        document = broken.document
        # What replaced a retired entry still matters, though its other links do not.
        matter = (link for link in broken.links if link.relation == REPLACED_BY or document.is_in_force(link.line))
        if link := next(matter, None):
            reported.add((document.path, link.target))
            yield Hit(
                path=document.path,
                line=link.line,
                message=f'{_what_it_does(link)} "{link.target}", which does not exist.',
                key=link.target,
                tools=snapshot.parsed.tools_for_links_in(document),
                subject=broken,
            )
    for reference in snapshot.parsed.dangling_references():
        document = reference.document
        if (document.path, reference.target) not in reported and document.is_in_force(reference.line):
            reported.add((document.path, reference.target))
            yield Hit(
                path=document.path,
                line=reference.line,
                message=reference.message,
                key=reference.target,
                remedy=reference.remedy,
                tools=snapshot.parsed.tools_for_links_in(document),
            )


def _broken_targets(snapshot: Snapshot) -> list[BrokenTarget]:
    targets: dict[tuple[str, str], BrokenTarget] = {}
    for broken in snapshot.broken_links:
        key = (broken.document.path, broken.link.target)
        targets.setdefault(key, BrokenTarget(broken.document, broken.link.target, [])).links.append(broken.link)
    return list(targets.values())


def _what_it_does(link: Link) -> str:
    if link.relation == REPLACED_BY:
        return "`superseded_by` names"
    return "It imports" if link.kind == "import" else "It links to"
