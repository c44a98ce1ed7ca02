"""Writing a rule into the instructions, and archiving the memories that it takes the place of."""

import os
import shlex
from collections.abc import Sequence
from datetime import date
from functools import partial
from pathlib import Path

from msgspec import Struct

from fusty.agents import AGENTS
from fusty.agents.context import NEAR_LIMIT, Cut
from fusty.catalogue import Catalogue
from fusty.checks.registry import CHECKS
from fusty.checks.runner import run_check
from fusty.edits import dropped_details
from fusty.edits.draft import Draft
from fusty.errors import FustyError, UsageError
from fusty.evidence.repeated_lessons import TIMES, RepeatedLesson
from fusty.evidence.snapshot import Snapshot
from fusty.formats.editor import EntryError
from fusty.formats.entry_ref import EntryRef
from fusty.model import Root, Tool
from fusty.operations import entry_edits, plans
from fusty.operations.changing import Changer
from fusty.operations.promote import places
from fusty.operations.promote.places import Place
from fusty.operations.targets import project_at, unfollowed
from fusty.text import frontmatter
from fusty.text.adding import can_hold, with_rule
from fusty.text.credentials import masked
from fusty.text.firm_rules import has_negation
from fusty.text.lessons import Statement, best_sentence, statements_in, statements_of_memory, terms_of
from fusty.text.markdown import item_text, outline
from fusty.text.source import Source
from fusty.text.words import shorten, words

_TITLE_WIDTH = 60


class Promotion(Struct, frozen=True, kw_only=True):
    """A rule, the memories that it replaces, and the project whose rule it is."""

    text: str
    memories: tuple[EntryRef, ...]
    project: Path | None  # None for a user-wide rule
    section: str = ""


def proposals(changer: Changer, snapshot: Snapshot) -> dict[str, Promotion]:
    """Return a promotion for each of a root's repeated lessons, by the id of its finding."""
    found = {}
    for finding_id, lesson in _lessons(snapshot, changer.session.today).items():
        memories = []
        for saved in lesson.saved:
            if saved.root == snapshot.root:
                document = next(document for document in snapshot.parsed.documents if document.path == saved.path)
                memories += [item for item in snapshot.refs(document) if item.entry.key == saved.key]
            else:
                memories += _memory_elsewhere(changer, saved.root, saved.path)
        is_user_wide = lesson.projects >= TIMES or _is_global(snapshot.root)
        project = None if is_user_wide else snapshot.root.project
        found[finding_id] = Promotion(text=_as_rule(lesson.rule), memories=tuple(memories), project=project)
    return found


def _is_global(root: Root) -> bool:
    return root.boundary is None and root.path == root.project


def _lessons(snapshot: Snapshot, today: date) -> dict[str, RepeatedLesson]:
    checks = (check for check in CHECKS.values() if Tool.PROMOTE in check.tools)
    return {held.finding.id: held.subject for check in checks for held in run_check(check, snapshot, today)}


def _memory_elsewhere(changer: Changer, root: Root, path: str) -> list[EntryRef]:
    """Read the entries of a file in another project's memory, and have that project refreshed after the change."""
    session = changer.session
    changer.track(record.scope for record in session.records() if any(k.root.path == root.path for k in record.roots))
    parsed, reader = session.scanner.finder().read(root)
    documents = (document for document in parsed.live_documents() if document.path == path)
    return [EntryRef(parsed, reader, document, entry) for document in documents for entry in document.entries]


def _as_rule(sentence: str) -> str:
    rule = sentence[:1].upper() + sentence[1:] if sentence.partition(" ")[0].isalpha() else sentence
    return f"{rule}." if rule[-1:].isalnum() or rule.endswith(("`", ")")) else rule


def asked_for(changer: Changer, catalogue: Catalogue, action: plans.Promote) -> Promotion:
    """Return the promotion that an item of a plan describes."""
    named = (item for name in action.entries for item in _memories_called(changer, catalogue, name))
    memories = tuple({(item.file, item.entry.key): item for item in named}.values())
    text = action.text.strip() or _as_rule(_best_sentence_of(memories))
    if not words(text):
        raise UsageError("it needs the rule as its `text`")
    projects = [scan.scope.path for scan in catalogue.scans if not scan.scope.root]
    project = projects[0] if projects else project_at(changer.session).path
    if action.to == "user-instructions":
        return Promotion(text=text, memories=memories, project=None, section=action.title)
    if stranger := next((item for item in memories if item.root.project != project), None):
        remedy = 'Only a user-wide rule would reach that project: give `"to": "user-instructions"`.'
        raise EntryError(stranger, "is not a memory of this project", remedy)
    return Promotion(text=text, memories=memories, project=project, section=action.title)


def _memories_called(changer: Changer, catalogue: Catalogue, name: str) -> Sequence[EntryRef]:
    """Return all the memories of a repeated lesson's finding, or a file of another project's, or one entry here."""
    locations = changer.session.locations
    file = unfollowed(locations.expand(name))
    if finding := catalogue.finding(name):
        for scan in catalogue.scans:
            snapshot = scan.snapshot_of(finding) if finding in scan.findings else None
            if snapshot and (promotion := proposals(changer, snapshot).get(finding.id)):
                return promotion.memories
    for snapshot in catalogue.snapshots() if os.path.isfile(file) else ():
        for root in snapshot.format.memory_elsewhere(snapshot.root, locations):
            is_there = file.parent == root.path.resolve()
            if is_there and (found := _memory_elsewhere(changer, root, file.name)):
                return found
    item = catalogue.find(name, archived=False)
    if item.document.role != "memory":
        raise EntryError(item, "is not a memory", "Only memories are promoted to instructions.")
    return [item]


def _best_sentence_of(memories: Sequence[EntryRef]) -> str:
    statements: list[Statement] = []
    for item in memories:
        text = item.text()
        statements += statements_of_memory(item.entry.path, text) if item.entry.is_file else statements_in(text)
    return best_sentence(statements)


def draft_promoting(changer: Changer, promotion: Promotion) -> Draft:
    """Return one change that makes the promotion."""
    draft = Draft(f'Make a rule of "{shorten(promotion.text, _TITLE_WIDTH)}"')
    promote(draft, changer, promotion)
    return draft


def promote(draft: Draft, changer: Changer, promotion: Promotion) -> None:
    """Add the rule wherever the agents in use load it, and archive its memories with their index lines."""
    session = changer.session
    if masked(promotion.text) != promotion.text:
        raise UsageError("the rule holds a credential", "Write it without that.")
    owners = {owner for item in promotion.memories if (owner := places.owner_of(item.root))}
    if promotion.project:
        placement = places.in_project(session, promotion.project, owners)
    else:
        placement = places.user_wide(session, owners)
    if not placement.places or owners.intersection(placement.unreached):
        titles = " or ".join(AGENTS[name].title for name in placement.unreached) or "an agent"
        cause = f"there is no hand-written instruction file that {titles} loads, so the rule would be lost"
        raise FustyError(cause, "`fusty context` shows what loads. Add the rule yourself, then `fusty archive`.")
    for place in placement.places:
        _write(draft, place, promotion)
    for name in placement.unreached:
        draft.notes.append(f"{AGENTS[name].title} loads no file that can take the rule: see `fusty context {name}`.")
    for item in promotion.memories:
        entry_edits.archive(draft, item, changer.now)
    draft.notes += _notes_on_what_is_left_out(promotion)


def _notes_on_what_is_left_out(promotion: Promotion) -> list[str]:
    """Return notes that list what the memories say beyond the rule, since that may be an exception to it."""
    bodies = [frontmatter.split(item.text()).body for item in promotion.memories]
    rule = promotion.text
    sentences = [
        sentence
        for sentence in dropped_details.sentences_left_out(bodies, rule)
        if not terms_of(sentence) <= terms_of(rule) or has_negation(sentence) != has_negation(rule)
    ]
    return dropped_details.notes_on(sentences, shorten(rule, _TITLE_WIDTH), original_size=sum(map(len, bodies)))


def _write(draft: Draft, place: Place, promotion: Promotion) -> None:
    path = place.path
    if not draft.exists(path):
        draft.create(path, b"")
    if place.import_line:
        draft.append(path, place.import_line)
        return
    text = promotion.text.replace("\r\n", "\n")
    before = _editable(path, draft.content(path) or b"", text)
    if _says(before, text):
        draft.notes.append(f"{path.name} has this rule already.")
        return
    add = partial(with_rule, text=text, title=promotion.section)
    after = add(before)
    if not _says(after, text):
        raise FustyError("it ends inside a code block or a comment", "Close that first.", path=path)
    for agent, file in place.loads.items():
        if file.cut:
            _mind_limit(draft, path, AGENTS[agent].title, file.cut, after)
    if place.is_ignored:
        draft.notes.append(f"Git ignores {path.name}, so teammates will not get the rule.")
    draft.rewrite(path, add)


def _editable(path: Path, data: bytes, text: str) -> Source:
    """Return a file's lines, unless the rule would reach an agent garbled or give the file a second encoding."""
    source = None if b"\0" in data else Source.of(data)
    if source is None or source.encoding != "utf-8" or not can_hold(source, text):
        raise FustyError("it is not UTF-8, so it cannot take this rule", "Save it as UTF-8.", path=path)
    return source


def _says(source: Source, rule: str) -> bool:
    """Whether a file has each line of a rule as a line of its own, outside code and comments."""
    literal = outline(source.text).literal_lines()
    lines = [line for number, line in enumerate(source.text.split("\n"), 1) if number not in literal]
    said = {tuple(words(item_text(line))) for line in lines}
    own_literal = outline(rule).literal_lines()
    wanted = (line for number, line in enumerate(rule.split("\n"), 1) if number not in own_literal and line.strip())
    return all(tuple(words(item_text(line))) in said for line in wanted)


def _mind_limit(draft: Draft, path: Path, agent: str, cut: Cut, after: Source) -> None:
    """Refuse a file of which an agent would then not read the end, and warn of one that comes near that."""
    old = path.read_bytes()
    new = after.encode()
    size = cut.size + (new.count(b"\n") - old.count(b"\n") if cut.unit == "lines" else len(new) - len(old))
    if size > cut.limit:
        cause = f"with the rule it would be past the {cut.limit:,} {cut.unit} that {agent} reads"
        raise FustyError(cause, f"Make room first: `fusty split {shlex.quote(str(path))}`.", path=path)
    if size >= NEAR_LIMIT * cut.limit:
        draft.notes.append(f"{path.name} is then at {size:,} of the {cut.limit:,} {cut.unit} that {agent} reads.")
