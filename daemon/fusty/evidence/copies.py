"""Instruction files that were kept as copies of each other for different agents, and have drifted apart."""

import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import combinations, pairwise
from posixpath import basename, dirname
from zlib import crc32

from msgspec import Struct

from fusty.agents import AGENTS
from fusty.agents.base import SHARED_INSTRUCTIONS
from fusty.evidence.commits import CommitHistory
from fusty.evidence.git import GitError
from fusty.evidence.snapshot import Snapshot
from fusty.model import Document
from fusty.text import frontmatter
from fusty.text.markdown import outline
from fusty.text.patterns import lazy
from fusty.text.source import decode_text
from fusty.text.words import words

_FEWEST_SHARED_LINES = 3
_SHARE_STILL_IN_COMMON = 0.5  # of the shorter file. With less, one was rewritten and is a copy no longer
_SHARE_THAT_MAY_DIFFER = 0.1  # in two files that count as alike
_MOST_COMMITS = 100
_MOST_BYTES = 1 << 20
# What a copy says where the other has an agent's name.
_WORDS_FOR_ANY_AGENT = lazy(r"\b(?:agents?|assistants?|ai|llms?)\b", re.IGNORECASE)


class Said(Struct, frozen=True):
    """What a file says, whatever its markup and line breaks."""

    lines: dict[int, str]  # the words of each line that is neither its title nor about one agent
    whole: str  # all of its words

    def missing_from(self, other: "Said") -> list[int]:
        """Return the lines that the other file does not have."""
        plainly_there = set(other.lines.values())
        doubtful = [(number, line) for number, line in self.lines.items() if line not in plainly_there]
        # Most lines that are missing have two words that the other never has in a row, which spares a search of it.
        neighbours = set(pairwise(other.whole.split())) if doubtful else set()

        def is_there(line: str) -> bool:
            return neighbours.issuperset(pairwise(line.split())) and f" {line} " in other.whole

        return [number for number, line in doubtful if not is_there(line)]


class Likeness(Struct, frozen=True):
    """The latest commit at which two files were most alike. With no commit, they never were alike."""

    commit: str = ""
    differences: int = 0
    shared: list[int] = []  # the checksums of the lines that both had


class Twins(Struct, frozen=True, kw_only=True):
    """Two files that say much the same."""

    original: Document  # the one to keep
    copy: Document


class Diverged(Twins, frozen=True, kw_only=True):
    """Two files that were alike, and the lines that have set each apart since. More agents read the original."""

    commit: str
    only_in_original: list[int]
    only_in_copy: list[int]


def said_in(text: str) -> Said:
    """Return what a text says. Its title, and the lines and sections about one agent, may differ between copies."""
    lines = text.split("\n")
    body_line = frontmatter.body_line(text)
    found = outline("\n".join(lines[body_line - 1 :]), body_line)
    headings = {heading.line: heading for heading in found.headings}
    left_out = {line for first, last in found.comments for line in range(first, last + 1)}
    title = next((heading.line for heading in found.headings[:1] if heading.level == 1), 0)
    names = {*AGENTS}
    said = {}
    whole = []
    own_section_level = 0
    for number, line in enumerate(lines[body_line - 1 :], body_line):
        its_words = words(line)
        whole += its_words
        names_an_agent = not names.isdisjoint(its_words)
        heading = headings.get(number) if number != title else None
        if heading and (not own_section_level or heading.level <= own_section_level):
            own_section_level = heading.level if names_an_agent else 0
        is_about_agents = own_section_level or names_an_agent or _WORDS_FOR_ANY_AGENT.search(line)
        if its_words and not is_about_agents and number != title and number not in left_out:
            said[number] = " ".join(its_words)
    return Said(said, f" {' '.join(whole)} ")


def said_by(snapshot: Snapshot, document: Document) -> Said:
    """Return what one of a root's files says."""
    return snapshot.reader.derived_from(document, "said", lambda: said_in(snapshot.text_of(document.path)))


def are_mostly_alike(one: Said, other: Said) -> bool:
    """Whether the longer of two files has much of the shorter."""
    shorter, longer = sorted((one, other), key=lambda said: len(said.lines))
    shared = len(set(shorter.lines.values()) & set(longer.lines.values()))
    return shared >= max(_FEWEST_SHARED_LINES, _SHARE_STILL_IN_COMMON * len(set(shorter.lines.values())))


def is_personal(path: str) -> bool:
    """Whether a file is one person's own, and so is meant to differ from the team's."""
    return re.search(r"\.(?:local|override)\.", basename(path)) is not None


def diverged_copies(snapshot: Snapshot) -> list[Diverged]:
    """Return each copy that has drifted from its original. Git is asked only about files that differ and look alike."""
    pairs = [pair for pair in _pairs(snapshot) if _may_have_diverged(snapshot, *pair)]
    history = snapshot.ages.history if pairs else None
    if history is None:
        return []
    try:
        likenesses = _likenesses(snapshot, history, pairs)
    except GitError:
        return []
    found: dict[str, Diverged] = {}
    for (original, copy), likeness in zip(pairs, likenesses, strict=True):
        if not likeness.commit or copy.path in found or original.path in found:
            continue
        ours = said_by(snapshot, original)
        theirs = said_by(snapshot, copy)
        diverged = Diverged(
            original=original,
            copy=copy,
            commit=likeness.commit,
            only_in_original=_drift(ours, theirs, likeness),
            only_in_copy=_drift(theirs, ours, likeness),
        )
        if diverged.only_in_original or diverged.only_in_copy:
            found[copy.path] = diverged
    return list(found.values())


def _drift(said: Said, other: Said, likeness: Likeness) -> list[int]:
    """Return the lines that only one file has. If the two never were quite the same, only those that both once had."""
    missing = said.missing_from(other)
    if not likeness.differences:
        return missing
    shared = set(likeness.shared)
    return [number for number in missing if _checksum(said.lines[number]) in shared]


def _checksum(line: str) -> int:
    return crc32(line.encode())


def _pairs(snapshot: Snapshot) -> Iterator[tuple[Document, Document]]:
    """Yield each two instruction files that speak for the same folder, the one that more agents read first."""
    if not snapshot.parsed.loading.agents or snapshot.root.variant:
        return
    places = [name for agent in AGENTS.values() for name in (*agent.instruction_names, *agent.project_files)]
    places = list(dict.fromkeys([SHARED_INSTRUCTIONS, *places]))
    by_folder: dict[str, list[tuple[int, Document]]] = {}
    for document in snapshot.parsed.live_documents():
        is_at_top = document.path in places
        place = document.path if is_at_top else basename(document.path)
        if place in places and not is_personal(place):
            folder = "" if is_at_top else dirname(document.path)
            by_folder.setdefault(folder, []).append((places.index(place), document))
    for ranked in by_folder.values():
        yield from combinations([document for _, document in sorted(ranked, key=lambda item: item[0])], 2)


def _may_have_diverged(snapshot: Snapshot, original: Document, copy: Document) -> bool:
    if original.digest == copy.digest or _imports(original, copy) or _imports(copy, original):
        return False
    ours = said_by(snapshot, original)
    theirs = said_by(snapshot, copy)
    return are_mostly_alike(ours, theirs) and bool(ours.missing_from(theirs) or theirs.missing_from(ours))


def _imports(importer: Document, other: Document) -> bool:
    return any(link.kind == "import" and basename(link.target) == basename(other.path) for link in importer.links)


def _likenesses(snapshot: Snapshot, history: CommitHistory, pairs: list[tuple[Document, Document]]) -> list[Likeness]:
    """Return when each pair was last alike. All their versions are read together, and at most once for each HEAD."""
    histories = snapshot.ages.histories
    paths = [[snapshot.ages.in_repository(document.path) for document in pair] for pair in pairs]

    @cache
    def versions() -> dict[str, bytes]:
        names = (f"{commit}:{path}" for both in paths for commit in _commits_to(history, both) for path in both)
        return histories.git.contents(history.repository, dict.fromkeys(names), _MOST_BYTES)

    def work_out(both: list[str]) -> Likeness:
        commits = _commits_to(history, both)
        return _most_alike({commit: [versions().get(f"{commit}:{path}", b"") for path in both] for commit in commits})

    found = [histories.remembered(history, f"alike {both}", Likeness, partial(work_out, both)) for both in paths]
    histories.save_answers(history)
    return found


def _commits_to(history: CommitHistory, paths: list[str]) -> list[str]:
    """Return the latest commits that touched any of the paths, newest first, and then HEAD for a shallow clone."""
    positions = sorted({position for path in paths for position in history.positions_by_path.get(path, ())})
    commits = [history.commits[position].id for position in positions[:_MOST_COMMITS]]
    return [*commits, history.record.head] if history.record.head else []


def _most_alike(versions: dict[str, list[bytes]]) -> Likeness:
    """Return the first of some commits at which two files differed least, if they were alike there."""
    read = cache(lambda data: said_in(decode_text(data)))
    best = Likeness()
    for commit, both in versions.items():
        one, other = map(read, both)
        if not are_mostly_alike(one, other):
            continue
        differences = len(one.missing_from(other)) + len(other.missing_from(one))
        is_alike = differences <= _SHARE_THAT_MAY_DIFFER * (len(one.lines) + len(other.lines))
        if is_alike and (not best.commit or differences < best.differences):
            shared = set(one.lines.values()) & set(other.lines.values())
            best = Likeness(commit, differences, sorted(map(_checksum, shared)))
        if not differences:
            break
    return best
