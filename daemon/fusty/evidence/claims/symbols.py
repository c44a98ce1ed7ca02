"""The identifiers that knowledge names, that the code had when the line was written, and that it has no more.

The names that are still in the work tree are struck out first. For the few that are left, only the old source files
that differ from HEAD are searched, each once, which is many times faster than asking git to search for them.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise

from msgspec import Struct

from fusty.evidence.claims.checkout import Breakage, Checkout, breakage_of
from fusty.evidence.claims.dating import written_at
from fusty.evidence.claims.definitions import defining_line, using_line
from fusty.evidence.claims.sources import SOURCE, contents_of
from fusty.model import Document, short_id
from fusty.text.claims.claim import SymbolClaim
from fusty.text.patterns import lazy

# Prose and records keep dead names alive, so they are not the code.
_NOT_CODE = lazy(
    r"\.(?:md|mdc|mdx|txt|rst|adoc|lock|svg|png|jpe?g|gif|ico|pdf|woff2?|ttf|mp\d|map|min\.js|jsonl|csv|snap|log|db|zip)$"
    r"|(?:^|/)(?:\.cursorrules|\.clinerules|\.windsurfrules|changelog[^/]*|(?:package|pnpm)-lock[^/]*|tasks?[^/]*\.json)$",
    re.IGNORECASE,
)
# A name that only these had is poor evidence that it was the project's own.
_NOT_OWN_SOURCE = lazy(
    r"(?:^|[/_.-])(?:tests?|specs?|mocks?|fixtures?|examples?|vendor|node_modules|dist|generated)[/_.-]"
)
_ASCII_WORD = re.compile(rb"\w+")
_TO_WORDS = bytes(byte if chr(byte).isalnum() or chr(byte) == "_" else ord(" ") for byte in range(256))
_MOST_OLD_FILES = 5000
_MOST_VERSIONS = 60


class _Home(Struct, frozen=True):
    """The source file that had a symbol."""

    path: str
    was_defined: bool


class Ending(Struct, frozen=True):
    """Where a symbol stood, and the commit that took it out of that file."""

    path: str
    was_defined: bool  # otherwise the code only used the name, which may be another tool's
    breakage: Breakage
    new_name: str = ""  # the name that the same line had after that commit


class DeadSymbol(Struct, frozen=True):
    """A claim of a symbol that is gone."""

    document: Document
    claim: SymbolClaim
    ending: Ending


def dead_symbols(checkout: Checkout, claims: Mapping[Document, Sequence[SymbolClaim]]) -> list[DeadSymbol]:
    """Return the claims of symbols that a commit has removed. An uncommitted removal waits for its commit."""
    names = {
        document: {claim.name for claim in of_file}
        for document, of_file in claims.items()
        if of_file and checkout.speaks_of_this_branch(document)
    }
    if not names:
        return []
    asked = sorted(f"{document.path} {name}" for document, of_file in names.items() for name in of_file)
    question = f"symbols {checkout.reader.root.name} {short_id(*asked)}"
    endings = checkout.remembered(question, dict[str, Ending], partial(_endings, checkout, names))
    return [
        DeadSymbol(document, claim, ending)
        for document in names
        for claim in claims[document]
        if (ending := endings.get(f"{document.path} {claim.name}"))
    ]


def _endings(checkout: Checkout, names: Mapping[Document, set[str]]) -> dict[str, Ending]:
    """Return the ending of each dead symbol, by its file's path and its name."""
    absent = _absent(checkout, {name for of_file in names.values() for name in of_file})
    doubtful = {document: of_file & absent for document, of_file in names.items() if of_file & absent}
    if not doubtful:
        return {}
    written = written_at(checkout, doubtful)
    by_commit: dict[str, set[str]] = defaultdict(set)
    for (_, name), commit in written.items():
        by_commit[commit.id].add(name)
    homes = _homes(checkout, by_commit)
    removals = _removals(checkout, {(name, home) for (_, name), home in homes.items()})
    endings = {}
    for (file, name), commit in written.items():
        home = homes.get((commit.id, name))
        if home and (ending := removals.get((name, home))):
            endings[f"{file} {name}"] = ending
    return endings


def _words_in(data: bytes) -> list[bytes]:
    return data.translate(_TO_WORDS).split()


def _absent(checkout: Checkout, names: Collection[str]) -> set[str]:
    """Return the names that are in no code file of the work tree, whole or as the end of a name that is built."""
    spellings: dict[bytes, set[str]] = defaultdict(set)
    for name in names:
        spellings[name.encode()].add(name)
        # `OLLAMA_BASE_URL` still works if the code builds it as `${provider}_BASE_URL`.
        if name.isupper() and name.count("_") > 1:
            spellings[name[name.index("_") :].encode()].add(name)
    absent = set(names)
    wanted = set(spellings)
    code_files = [path for path in checkout.history.tree if not _NOT_CODE.search(path)]
    for data in contents_of(checkout, code_files):
        for word in wanted.intersection(_words_in(data)):
            absent -= spellings[word]
            wanted.discard(word)
        if not absent:
            break
    return absent


def _homes(checkout: Checkout, names: Mapping[str, set[str]]) -> dict[tuple[str, str], _Home]:
    """Return the source file that defined each name at each commit, or else one that used it, by commit and name."""
    files = _changed_since(checkout, list(names))
    blobs = checkout.contents(
        list(dict.fromkeys(blob for of_commit in files.values() for blob in of_commit.values()))[:_MOST_OLD_FILES]
    )
    wanted = {name.encode() for of_commit in names.values() for name in of_commit}
    held = {blob: _held_in(data, wanted) for blob, data in blobs.items()}
    homes: dict[tuple[str, str], _Home] = {}
    for commit, of_commit in files.items():
        for path, blob in of_commit.items():
            for name in held.get(blob, {}).keys() & names[commit]:
                known = homes.get((commit, name))
                is_defined = held[blob][name]
                if known is None or (is_defined and not known.was_defined):
                    homes[commit, name] = _Home(path, is_defined)
    return homes


def _changed_since(checkout: Checkout, commits: list[str]) -> dict[str, dict[str, str]]:
    """Return, for each commit, the blob that it had of each source file which HEAD has changed or lost."""
    options = ("--stdin", "-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--no-ext-diff", "--diff-filter=MA")
    head = checkout.history.record.head
    # Each commit is given HEAD as its parent, so that git names it above its rows, and its own blobs are the new ones.
    fields = iter(
        checkout.git.fields(checkout.repository, "diff-tree", *options, lines=[f"{c} {head}" for c in commits])
    )
    changed: dict[str, dict[str, str]] = defaultdict(dict)
    commit = ""
    for field in fields:
        if not field.startswith(":"):
            commit = field.strip()
            continue
        path = next(fields)
        if SOURCE.search(path) and not _NOT_OWN_SOURCE.search(path):
            changed[commit][path] = field.split()[3]
    return changed


def _lines_with(wanted: set[bytes], data: bytes) -> dict[str, bytes]:
    """Return, for each of these names that some source has, the lines that have it."""
    lines = defaultdict(list)
    for line in data.split(b"\n") if wanted else ():
        for word in wanted.intersection(_ASCII_WORD.findall(line)):
            lines[word].append(line)
    return {word.decode(): b"\n".join(of_word) for word, of_word in lines.items()}


def _held_in(data: bytes, wanted: set[bytes]) -> dict[str, bool]:
    """Return those of the names that some source defines or uses, each with whether it defines it."""
    present = _lines_with(wanted.intersection(_words_in(data)), data)
    defined = {name for name, lines in present.items() if defining_line(name, lines)}
    return {name: name in defined for name, lines in present.items() if name in defined or using_line(name, lines)}


def _removals(checkout: Checkout, homes: Collection[tuple[str, _Home]]) -> dict[tuple[str, _Home], Ending]:
    """Return the commit that took each name out of its home, by the name and the home."""
    names: dict[_Home, set[bytes]] = defaultdict(set)
    for name, home in homes:
        names[home].add(name.encode())
    commits = {home.path: checkout.commits_to(home.path)[:_MOST_VERSIONS] for home in names}
    blobs = checkout.contents(f"{commit.id}:{path}" for path, of_file in commits.items() for commit in of_file)
    endings = {}
    for home, sought in names.items():
        versions = [(commit, blobs.get(f"{commit.id}:{home.path}", b"")) for commit in commits[home.path]]
        for (commit, after), (_, before) in pairwise(versions):
            if not sought:
                break
            sought.difference_update(_ASCII_WORD.findall(after))
            for name, new_name in _new_names(_lines_with(sought, before), before, after):
                endings[name, home] = Ending(home.path, home.was_defined, breakage_of(commit), new_name)
                sought.remove(name.encode())
    return endings


def _new_names(removed: Mapping[str, bytes], before: bytes, after: bytes) -> Iterator[tuple[str, str]]:
    """Yield each name that a commit removed, given with its lines, and its new name or ""."""
    if not removed:
        return
    old_words = set(_words_in(before))
    old_lines = set(before.split(b"\n"))
    new_lines = [line.decode(errors="replace").strip() for line in after.split(b"\n") if line not in old_lines]
    for name, lines in removed.items():
        yield name, _new_name(name, lines, old_words, new_lines)


def _new_name(name: str, lines: bytes, old_words: set[bytes], new_lines: list[str]) -> str:
    """Return the one new name that stands on an otherwise unchanged line of definition, or "" if there is none."""
    line = defining_line(name, lines) or using_line(name, lines)
    start, _, end = line.strip().partition(name)
    if not start + end:
        return ""
    alike = (line for line in new_lines if line.startswith(start) and line.endswith(end))
    heirs = set()
    for line in alike:
        heir = line[len(start) : len(line) - len(end)]
        if re.fullmatch(r"\w+", heir) and heir.encode() not in old_words:
            heirs.add(heir)
        if len(heirs) > 1:
            return ""
    return heirs.pop() if heirs else ""
