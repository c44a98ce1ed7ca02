"""The one reader of claims, which takes any Markdown."""

import re
from collections.abc import Iterator

from fusty.text import frontmatter
from fusty.text.claims import paths
from fusty.text.claims.claim import LANGUAGES, Claims, CommandClaim, PathClaim, SymbolClaim, VersionClaim
from fusty.text.claims.commands import Shell
from fusty.text.claims.tense import Tense
from fusty.text.markdown import Outline, outline
from fusty.text.patterns import lazy

_Claim = PathClaim | CommandClaim | SymbolClaim | VersionClaim

_FENCE = lazy(r"[\s>]*(?:[-*+]\s+)?(?:`{3,}|~{3,})\s*([\w-]*)")
# A sample in any other language is full of made-up names.
_SHELL_LANGUAGES = frozenset({"", "sh", "bash", "zsh", "fish", "shell", "console", "text", "txt", "plaintext", "tree"})
_SYMBOL = lazy(r"[$@]?((?:[A-Za-z_]\w*+(?:\.|::|#))*+[A-Za-z_]\w*+)(?:\([^()]*+\))?")
# An ordinary word is never taken for a symbol: it needs a capital inside it, or an underscore.
_COMPOUND = lazy(r"[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z0-9]")
_SHORTEST_SYMBOL = 6
_ILLUSTRATION = lazy(
    r"\b(?:like|naming|named|convention|prefix|suffix|\w+_?case|etc|instead|avoid|not)\b"
    r"|^[\W\d]*(?:output|emit|print|report|respond|produce)\b",  # the keys of what the agent is to write
    re.IGNORECASE,
)
_DENIAL = lazy(r"\b(?:no|without|over|than)\s+$", re.IGNORECASE)
# What directly follows these is ruled out, or is one of a kind.
_BEFORE_NO_PATH = lazy(r"\b(?:no|not|never|without|than|like)[\s*_]+$", re.IGNORECASE)
# A version in an account of a fault or a change says what happened with it, and not that it is in use.
_ACCOUNT = lazy(r"(?<![\w&])#\d{2,}\b|\b(?:bugs?|regress\w+|transitive\w*|introduced|added|changed)\b", re.IGNORECASE)
_BEFORE_OTHER_VERSION = lazy(r"\b(?:since|until|before|after|from|as of|than|unlike)[\s*_`]+$", re.IGNORECASE)
_AFTER_OTHER_VERSION = lazy(r"[\s*_`]*+(?:/|→|->|vs\.?|to)\s*+v?\d")
# A later version of a language still has the features of an earlier one: "use `os.Root` (Go 1.24)".
_KEEP_THEIR_FEATURES = LANGUAGES | {"node", "node.js"}
_BEFORE_FEATURES_VERSION = lazy(r"(?:\(|\b(?:in|with) )[\s*_`]*$", re.IGNORECASE)
_AFTER_FEATURES_VERSION = lazy(r"[\s*_`]*+(?:\w+ )?(?:features?|release|changelog|syntax)\b", re.IGNORECASE)
_CODE_SPAN = lazy(r"`[^`]*`")
_CODE_OR_LINK = lazy(r"`[^`]*+`|\[[^][]*+\]\([^ ]*\)|<!--.*|^\s*\[[^]]*+\]:.*")
_VERSION = lazy(
    r"(?<![\w./-])((?:[A-Za-z][\w.-]*+ )?@?[A-Za-z][\w./-]*+)[*`]*+(?:[ :(|*`]{1,6}|@)(?:version )?[v^~]?"
    r"((>= ?)?(\d{1,3}(?:\.\d+){0,2})(?:\.x)?(\+| or (?:later|newer|higher|above))?)(?![\w%/-]|\.\d)"
)
_LONGEST_LINE = 2000


def claims_in(text: str) -> Claims:
    """Return what a text says about its repository as it is now."""
    lines = text.split("\n")
    body_line = frontmatter.body_line(text)
    found = outline("\n".join(lines[body_line - 1 :]), body_line)
    tense = Tense(lines, found)
    in_prose = [claim for claim in _in_prose(lines, found, body_line) if tense.is_present(claim.line, claim.name)]
    every = sorted(dict.fromkeys([*in_prose, *_in_fences(lines, found, tense)]), key=lambda claim: claim.line)
    return Claims(
        paths=tuple(claim for claim in every if isinstance(claim, PathClaim)),
        commands=tuple(claim for claim in every if isinstance(claim, CommandClaim)),
        symbols=tuple(claim for claim in every if isinstance(claim, SymbolClaim)),
        versions=tuple(claim for claim in every if isinstance(claim, VersionClaim)),
    )


def _in_prose(lines: list[str], found: Outline, body_line: int) -> Iterator[_Claim]:
    yield from paths.globs_in(found)
    for code, number in found.inline_code:
        if path := paths.path_in(code):
            if not _BEFORE_NO_PATH.search(lines[number - 1][:_LONGEST_LINE].partition(f"`{code}`")[0]):
                yield PathClaim(number, path)
        elif " " in code and len(code) < _LONGEST_LINE:
            yield from Shell().claims_on(code, number)
        yield from _symbols(code, number, lines[number - 1])
    literal = found.literal_lines()
    for number, line in enumerate(lines[body_line - 1 :], body_line):
        if number not in literal and len(line) < _LONGEST_LINE:
            yield from _paths_on(line, number)
            yield from _versions(line, number)


def _paths_on(line: str, number: int) -> Iterator[PathClaim]:
    """Yield the paths in a line's own words. The Markdown parser would cut one at a bracket, so the line is read."""
    if "/" in line:
        yield from (PathClaim(number, path) for path in paths.paths_in_prose(_CODE_OR_LINK.sub(" ", line)))
    yield from paths.mdc_links_in(line, number)


def _in_fences(lines: list[str], found: Outline, tense: Tense) -> Iterator[_Claim]:
    for first, last in found.code:
        fence = _FENCE.match(lines[first - 1])
        if not fence or fence[1].lower() not in _SHELL_LANGUAGES:
            continue
        block = [line[:_LONGEST_LINE] for line in lines[first : last - 1]]
        claims: list[_Claim] = []
        is_tree = paths.is_tree(block)
        if is_tree:
            claims += paths.paths_in_tree(block, first + 1)
        else:
            shell = Shell()
            for number, line in enumerate(block, first + 1):
                claims += shell.claims_on(line, number)
        yield from (claim for claim in claims if tense.is_present_in_fence(claim.line, first, is_tree=is_tree))


def _symbols(code: str, number: int, line: str) -> Iterator[SymbolClaim]:
    """Yield the identifiers that a code span is made of, unless its line only shows how things are named."""
    match = _SYMBOL.fullmatch(code) if len(code) < _LONGEST_LINE else None
    if match is None:
        return
    parts = re.split(r"\.|::|#", match[1])
    is_file_name = len(parts) == 2 and parts[1].isalnum() and len(parts[1]) <= len("json") and "(" not in code
    names = [part for part in parts if len(part) >= _SHORTEST_SYMBOL and _COMPOUND.search(part)]
    is_denied = _DENIAL.search(line[:_LONGEST_LINE].partition(f"`{code}`")[0])
    if (
        names
        and not is_file_name
        and not is_denied
        and not _ILLUSTRATION.search(_CODE_SPAN.sub(" ", line[:_LONGEST_LINE]))
    ):
        yield from (SymbolClaim(number, name) for name in names)


def _versions(line: str, number: int) -> Iterator[VersionClaim]:
    """Yield each name that a number follows. Only a manifest can tell which of them are versions."""
    if not any(map(str.isdigit, line)) or _ACCOUNT.search(line):
        return
    for match in _VERSION.finditer(line):
        name, written, at_least, digits, or_later = match.groups()
        last_word_at = match.start() + name.find(" ") + 1
        if _BEFORE_OTHER_VERSION.search(line, 0, last_word_at) or _AFTER_OTHER_VERSION.match(line, match.end()):
            continue
        is_language = line[last_word_at : match.end(1)].lower() in _KEEP_THEIR_FEATURES
        if is_language and _dates_a_feature(line[:last_word_at], line[match.end() :]):
            continue
        version = tuple(int(part) for part in digits.split("."))
        yield VersionClaim(number, name, written, version, or_later=bool(at_least or or_later))


def _dates_a_feature(before: str, after: str) -> bool:
    """Whether the words around a language's version make it the one that brought something, and not the one in use."""
    return bool(_BEFORE_FEATURES_VERSION.search(before) or _AFTER_FEATURES_VERSION.match(after))
