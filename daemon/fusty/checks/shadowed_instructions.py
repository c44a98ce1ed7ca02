"""`shadowed-instructions`: an instruction file that an agent ignores because another one exists."""

import os
import re
from collections.abc import Iterator
from datetime import date
from posixpath import basename, dirname

from msgspec import Struct

from fusty.agents import AGENTS
from fusty.agents.base import SHARED_INSTRUCTIONS
from fusty.agents.context import Kind, Loaded
from fusty.checks.diverged_copies import reported_pairs
from fusty.checks.registry import Fix, Hit, Sentence, check
from fusty.edits.draft import Draft
from fusty.evidence.copies import are_mostly_alike, said_by
from fusty.evidence.snapshot import Snapshot
from fusty.model import Document, Level
from fusty.settings.schema import Settings
from fusty.text.patterns import lazy
from fusty.text.words import keywords, plural

_ENOUGH_UNSAID_LINES = 3
_ENOUGH_UNSAID_SHARE = 0.05  # in a long file, a few lines only seem new by their choice of words
_MOST_LINES_OF_A_POINTER = 6
_NOT_AT_THE_START = lazy(
    r"\bon[- ]demand\b|\b(?:as|if|when) (?:needed|necessary|required)\b"
    r"|\b(?:do not|don't|never|no need to) (?:auto-?)?(?:read|load|import)\b",
    re.IGNORECASE,
)


class ShadowedFile(Struct, frozen=True):
    """A file that an agent ignores because another one exists."""

    agent: str
    hidden: Document
    hidden_by: Document

    @property
    def import_line(self) -> str:
        """The line that would load it."""
        return f"@{os.path.relpath(self.hidden.path, dirname(self.hidden_by.path) or '.')}"


def _import_it(draft: Draft, snapshot: Snapshot, shadowed: ShadowedFile) -> None:
    draft.append(draft.within(snapshot.root, shadowed.hidden_by.path), shadowed.import_line)
    draft.notes.append(_cost_of_import(snapshot, shadowed))


def _cost_of_import(snapshot: Snapshot, shadowed: ShadowedFile) -> str:
    """Say how much more the agent would load, which the two lines of the diff do not show."""
    hidden = shadowed.hidden
    loading = snapshot.parsed.loading
    added = dict(loading.files(shadowed.agent))[hidden.path].characters
    before = loading.context(shadowed.agent).characters
    agent = AGENTS[shadowed.agent].title
    cost = f"{hidden.path} adds {added:,} characters to the {before:,} that {agent} loads at every start"
    has_imports = any(link.kind == "import" for link in hidden.links)
    return f"{cost}, and what it imports adds more." if has_imports else f"{cost}."


def _import_would_help(snapshot: Snapshot, shadowed: ShadowedFile) -> bool:
    """Whether the agent would follow an import, and not get most of the text twice by it."""
    is_link = os.path.islink(snapshot.reader.absolute(shadowed.hidden_by.path))
    is_copy = are_mostly_alike(said_by(snapshot, shadowed.hidden), said_by(snapshot, shadowed.hidden_by))
    return bool(AGENTS[shadowed.agent].import_depth) and not is_link and not is_copy


def _was_meant_to_load(snapshot: Snapshot, shadowed: ShadowedFile) -> bool:
    """Whether all that stands in its way is a personal file, or a few lines that point to it."""
    hider = shadowed.hidden_by
    files = snapshot.parsed.loading.files(shadowed.agent)
    loaded = [path for path, file in files if file.loaded is Loaded.START and file.kind is Kind.INSTRUCTIONS]
    is_personal = ".local." in basename(hider.path) and loaded == [hider.path]
    is_pointer = hider.lines <= _MOST_LINES_OF_A_POINTER and SHARED_INSTRUCTIONS in snapshot.text_of(hider.path)
    is_left_out = _is_left_out_on_purpose(snapshot, shadowed)
    return (is_personal or is_pointer) and not is_left_out and _import_would_help(snapshot, shadowed)


def _is_left_out_on_purpose(snapshot: Snapshot, shadowed: ShadowedFile) -> bool:
    """Whether the file that is read is an override, or says that the hidden one is not to be read at every start."""
    hider = shadowed.hidden_by.path
    name = basename(shadowed.hidden.path)
    mentions = (line for line in snapshot.text_of(hider).split("\n") if name in line)
    return ".override." in basename(hider) or any(map(_NOT_AT_THE_START.search, mentions))


def _may_be_wanted(snapshot: Snapshot, shadowed: ShadowedFile) -> bool:
    return _import_would_help(snapshot, shadowed) and not _was_meant_to_load(snapshot, shadowed)


@check(
    "shadowed-instructions",
    Level.NOTICE,
    remedy="Move what matters into the file that is read.",
    nudge=Sentence("$agent does not load $file, because another instruction file takes its place."),
    fixes=[
        Fix("load", "have it loaded", _import_it, safe=True, applies=_was_meant_to_load),
        # The two files may be meant for different agents, or say the same in other words.
        Fix("import", "import it", _import_it, safe=False, applies=_may_be_wanted),
    ],
)
def shadowed_instructions(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Hit[ShadowedFile]]:
    """Find instruction files that an agent in use would read, were it not for another."""
    found = _shadowed_files(snapshot)
    diverged = reported_pairs(snapshot) if found else []
    for shadowed in found:
        path = shadowed.hidden.path
        hider = shadowed.hidden_by.path
        if {path, hider} in diverged:
            continue
        agent = AGENTS[shadowed.agent]
        cause = f"{hider} exists and does not import it" if agent.import_depth else f"{hider} exists"
        unsaid = _unsaid_lines(snapshot, shadowed)
        lines = len(said_by(snapshot, shadowed.hidden).lines)
        is_much = len(unsaid) >= min(max(_ENOUGH_UNSAID_LINES, _ENOUGH_UNSAID_SHARE * lines), lines / 2)
        is_meant = _is_left_out_on_purpose(snapshot, shadowed)
        yield Hit(
            path=path,
            message=f"{agent.title} ignores {path}, because {cause}.",
            evidence=f"nothing loaded covers {plural(len(unsaid), 'line')}, from line {unsaid[0]}" if unsaid else "",
            level=None if unsaid and is_much and not is_meant else Level.INFO,
            remedy=f"Add the line `{shadowed.import_line}` to {hider}." if agent.import_depth else "",
            agent=agent.title,
            subject=shadowed,
        )


def _shadowed_files(snapshot: Snapshot) -> list[ShadowedFile]:
    """Return each hidden file once. Another agent's own file is only a fallback, which nobody expects to be read."""
    loading = snapshot.parsed.loading
    documents = {document.path: document for document in snapshot.parsed.documents} if snapshot.agents else {}
    found: dict[str, ShadowedFile] = {}
    for agent in snapshot.agents:
        for path, file in loading.files(agent):
            hider = file.hidden_by and loading.paths.get(file.hidden_by.resolve())
            if not hider or file.kind is not Kind.INSTRUCTIONS or path not in documents or hider not in documents:
                continue
            is_for_it = file.path.name == SHARED_INSTRUCTIONS or AGENTS[agent].has_own_files([path])
            if is_for_it and documents[path].digest != documents[hider].digest:
                found.setdefault(path, ShadowedFile(agent, documents[path], documents[hider]))
    return list(found.values())


def _unsaid_lines(snapshot: Snapshot, shadowed: ShadowedFile) -> list[int]:
    """Return the hidden file's lines most of whose keywords are not in its hider, what loads at the start or a rule."""
    paths = {shadowed.hidden_by.path}
    for path, file in snapshot.parsed.loading.files(shadowed.agent):
        if file.loaded is Loaded.START or (file.loaded is Loaded.ON_DEMAND and file.kind is Kind.RULE):
            paths.add(path)
    loaded = [document for document in snapshot.parsed.documents if document.path in paths]
    known = {word for document in loaded for word in keywords(said_by(snapshot, document).whole)}
    unsaid = []
    for number, line in said_by(snapshot, shadowed.hidden).lines.items():
        its_keywords = set(keywords(line))
        if len(its_keywords - known) > len(its_keywords & known):
            unsaid.append(number)
    return unsaid
