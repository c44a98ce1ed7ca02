"""`broken-link`: a link, import or reference that leads to nothing."""

import os
import re
from collections.abc import Iterator
from datetime import date
from functools import partial

from msgspec import Struct

from fusty.agents import AGENTS
from fusty.checks.misplaced_imports import MisplacedImport, misplaced_imports
from fusty.checks.registry import Fix, Hit, Sentence, Tag, Topic, check
from fusty.edits.draft import Draft
from fusty.evidence.claims.paths import is_put_away
from fusty.evidence.links import BrokenLink
from fusty.evidence.snapshot import Snapshot
from fusty.formats.shared.notes import REPLACED_BY
from fusty.model import Document, Entry, Level, Link, Shape
from fusty.settings.schema import Settings
from fusty.text.claims.renaming import with_new_path
from fusty.text.markdown import is_literal_at
from fusty.text.patterns import lazy

# The two ways of writing a link whose words can stand without it. An image has no such words.
_WIKILINK = lazy(r"(?<!!)\[\[(?P<target>[^][|#^\\]++)(?:[#^][^][|]*+)?(?:\\?\|(?P<words>[^][]*+))?\]\]")
_INLINE_LINK = lazy(
    r'(?<!!)\[(?P<words>[^][]*+)\]\(<?(?P<target>(?:(?! ")[^()#?<>]|\([^()]*+\))++)(?:[#?][^)]{0,500}+)?>?'
    r'(?: "[^"]{0,500}+")?\)'  # a title
)
_EXAMPLE = lazy(r"\W*+(?:for )?examples?[*_]*:", re.IGNORECASE)


class BrokenTarget(Struct, frozen=True):
    """Something that does not exist, and all of one file's links to it."""

    document: Document
    target: str
    links: list[Link]
    new_target: str = ""  # where git shows that it is now, as these links would give it
    right_import: str = ""  # for an import that was written from the wrong folder, its path from the right one


def _relink(draft: Draft, snapshot: Snapshot, broken: BrokenTarget) -> None:
    """Point the links at the new target, and mend their words where those were the old one."""
    path, _ = draft.open(snapshot.root, broken.document)
    for line in {link.line for link in broken.links}:
        draft.rewrite_line(path, line, partial(with_new_path, old=broken.target, new=broken.new_target))


def _can_relink(snapshot: Snapshot, broken: BrokenTarget) -> bool:
    """Whether there is a new target, and each link has the old one on its own line, unlike one by reference."""
    if not broken.new_target:
        return False
    lines = snapshot.lines_of(broken.document)
    return all(link.line <= len(lines) and broken.target in lines[link.line - 1] for link in broken.links)


def _correct_import(draft: Draft, snapshot: Snapshot, broken: BrokenTarget) -> None:
    path, _ = draft.open(snapshot.root, broken.document)
    old = re.compile(rf"(?<![\w`])@{re.escape(broken.target)}(?![\w/-]|\.\w)")
    for line in {link.line for link in broken.links}:
        draft.rewrite_line(path, line, lambda text: old.sub(lambda _: f"@{broken.right_import}", text))


def _can_correct_import(snapshot: Snapshot, broken: BrokenTarget) -> bool:
    return bool(broken.right_import)


def _index_entries(snapshot: Snapshot, broken: BrokenTarget) -> list[Entry]:
    """Return the bullets of a memory index that do nothing but lead to the target."""
    document = broken.document
    if document.role != "memory":
        return []
    shared = _lines_with_several_targets(snapshot, document)
    entries = (document.entry_at(link.line) for link in broken.links if link.line not in shared)
    return [entry for entry in entries if entry and entry.shape is Shape.BULLET and entry.line == entry.end]


def _lines_with_several_targets(snapshot: Snapshot, document: Document) -> set[int]:
    def find() -> set[int]:
        last_targets = {link.line: link.target for link in document.links}
        return {link.line for link in document.links if link.target != last_targets[link.line]}

    return snapshot.reader.derived_from(document, "several targets", find)


def _can_remove(snapshot: Snapshot, broken: BrokenTarget) -> bool:
    return not broken.new_target and len(_index_entries(snapshot, broken)) == len(broken.links)


def _remove(draft: Draft, snapshot: Snapshot, broken: BrokenTarget) -> None:
    for entry in set(_index_entries(snapshot, broken)):
        draft.cut(snapshot.root, broken.document, entry)


def _can_unlink(snapshot: Snapshot, broken: BrokenTarget) -> bool:
    """Whether the words can stand alone. It is the last resort, so not where another fix would do."""
    if _can_relink(snapshot, broken) or _can_remove(snapshot, broken):
        return False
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

    return snapshot.reader.derived_from(document, "unlinkable", find)


def _is_example(match: re.Match[str]) -> bool:
    """Whether what looks like a link only shows how one is written: it is escaped, or in code or a comment."""
    line = match.string
    first_backslash = match.start()
    while line.endswith("\\", 0, first_backslash):
        first_backslash -= 1
    is_escaped = (match.start() - first_backslash) % 2 == 1
    return is_escaped or is_literal_at(line, match.start())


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
    nudge=Sentence("$place has a link that points nowhere.", "$size links point nowhere. $place has one of them."),
    topic=Topic.TRUTH,
    tags=Tag.PER_ENTRY | Tag.AUDIT_INTEGRITY,
    fixes=[
        Fix("rename", "use the new name", _relink, safe=True, applies=_can_relink),
        Fix("import", "import it from the right folder", _correct_import, safe=True, applies=_can_correct_import),
        # The link may only need correcting, or its target restoring, which takes someone who knows what was meant.
        Fix("remove", "remove its line from the index", _remove, safe=False, applies=_can_remove),
        Fix("unlink", "unlink, keeping the words", _unlink, safe=False, applies=_can_unlink),
    ],
)
def broken_link(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Hit[BrokenTarget]]:
    """Find what a file links to, imports or cites that does not exist. Each target is reported once for each file."""
    reported = set()
    for broken in _broken_targets(snapshot):
        document = broken.document
        # What replaced a retired entry still matters, though its other links do not.
        matter = (link for link in broken.links if link.relation == REPLACED_BY or document.is_in_force(link.line))
        link = next(matter, None)
        if link and not _is_illustration(snapshot, broken, link):
            reported.add((document.path, link.target))
            level = snapshot.level_of_link(document)
            yield Hit(
                path=document.path,
                line=link.line,
                message=f'{_what_it_does(link)} "{link.target}", which does not exist.',
                key=link.target,
                level=level,
                may_be_meant=level is Level.INFO or is_put_away(document.path),
                brief=f"links to {link.target}, now {broken.new_target}"
                if broken.new_target
                else f"links to {link.target}, which does not exist",
                broken_at=0 if broken.new_target else None,  # only a rename shows that the link was once right
                tools=snapshot.parsed.tools_for_links_in(document),
                subject=None if _is_board(snapshot, document) else broken,
            )
    for misplaced in misplaced_imports(snapshot):
        if (misplaced.document.path, misplaced.links[0].target) not in reported:
            yield _misplaced_hit(misplaced)
    for reference in snapshot.parsed.dangling_references():
        document = reference.document
        if (document.path, reference.target) not in reported and document.is_in_force(reference.line):
            reported.add((document.path, reference.target))
            yield Hit(
                path=document.path,
                line=reference.line,
                message=reference.message,
                key=reference.target,
                brief=f"refers to {reference.target}, which does not exist",
                remedy=reference.remedy,
                tools=snapshot.parsed.tools_for_links_in(document),
            )


def _misplaced_hit(misplaced: MisplacedImport) -> Hit[BrokenTarget]:
    first = misplaced.links[0]
    title = AGENTS[misplaced.agent].title
    return Hit(
        path=misplaced.document.path,
        line=first.line,
        message=f'It imports "{first.target}", which {title} looks for at {misplaced.looked_for} and does not find.',
        key=first.target,
        brief=f"imports {first.target} from the wrong folder",
        remedy="Write the path from the folder of the file that imports it.",
        subject=BrokenTarget(misplaced.document, first.target, misplaced.links, right_import=misplaced.right_target),
    )


def _is_board(snapshot: Snapshot, document: Document) -> bool:
    """Whether a file is a board. No fix is offered for one, since the fixes edit Markdown."""
    suffix = snapshot.parsed.link_rules.board_suffix
    return bool(suffix) and document.path.endswith(suffix)


def _is_illustration(snapshot: Snapshot, broken: BrokenTarget, link: Link) -> bool:
    """Whether a link only shows what one looks like, on a line that begins "Example:"."""
    document = broken.document

    def find() -> set[int]:
        lines = snapshot.text_of(document.path).split("\n")
        return {number for number, line in enumerate(lines, 1) if _EXAMPLE.match(line)}

    return not broken.new_target and link.line in snapshot.reader.derived_from(document, "examples", find)


def _broken_targets(snapshot: Snapshot) -> list[BrokenTarget]:
    targets: dict[tuple[str, str], BrokenTarget] = {}
    new_places = snapshot.claims.new_places(
        [broken.looked_for for broken in snapshot.broken_links if broken.looked_for]
    )
    for broken in snapshot.broken_links:
        key = (broken.document.path, broken.link.target)
        if key not in targets:
            new_target = _as_target(broken, new_places.get(broken.looked_for, ""))
            targets[key] = BrokenTarget(broken.document, broken.link.target, [], new_target)
        targets[key].links.append(broken.link)
    return list(targets.values())


def _as_target(broken: BrokenLink, new_place: str) -> str:
    """Return an absolute path as a link would give it, from the folder that its old target started from."""
    target = broken.link.target
    if not new_place or re.search(r"[\s()%~]", target + os.path.basename(new_place)):
        return ""
    steps = os.path.normpath(target).lstrip("/").split("/")
    names = [step for step in steps if step != os.pardir]
    if not broken.looked_for.endswith("/".join(["", *names])):
        return ""
    common = broken.looked_for.removesuffix("/".join(["", *names]))
    relative = os.path.normpath("../" * (len(steps) - len(names)) + os.path.relpath(new_place, common))
    if target.endswith("/"):
        relative += "/"
    if target.startswith(("/", "./")) and not relative.startswith("../"):
        relative = target[: target.index("/") + 1] + relative
    return "" if " " in relative else relative


def _what_it_does(link: Link) -> str:
    if link.relation == REPLACED_BY:
        return "`superseded_by` names"
    return "It imports" if link.kind == "import" else "It links to"
