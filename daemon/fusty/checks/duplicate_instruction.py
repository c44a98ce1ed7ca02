"""`duplicate-instruction`: a file or a line that one agent is given twice."""

import os
from collections import Counter
from collections.abc import Iterator
from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from fusty.agents import AGENTS
from fusty.agents.context import Kind, Loaded
from fusty.agents.loading import InstructionFile, Load
from fusty.checks.diverged_copies import can_import, import_the_original, reported_pairs
from fusty.checks.registry import Fix, Hit, Sentence, Tag, check
from fusty.edits.copies import own_lines
from fusty.edits.draft import Draft
from fusty.evidence.copies import Twins, is_personal
from fusty.evidence.snapshot import Snapshot
from fusty.model import Level
from fusty.settings.schema import Settings
from fusty.text import frontmatter

_FEWEST_REPEATS = 3
_MOSTLY = 0.6  # of the longer file's statements


class RepeatedFile(Struct, frozen=True):
    """A file that is mostly the same as one that an agent loads before it."""

    agent: str
    copy: InstructionFile
    original: InstructionFile
    repeats: int


def _either_way(repeated: RepeatedFile) -> list[Twins]:
    """Return the two choices of which file to keep, starting with the one that loads first."""
    return [
        Twins(original=repeated.original, copy=repeated.copy),
        Twins(original=repeated.copy, copy=repeated.original),
    ]


def _is_spare(snapshot: Snapshot, twins: Twins) -> bool:
    """Whether every agent that reads the copy, in use or with files here, always gets the original too."""
    loading = snapshot.parsed.loading
    for agent in {*snapshot.agents, *loading.with_own_files}:
        loaded = {path: file.loaded for path, file in loading.files(agent)}
        reads_copy = loaded.get(twins.copy.path, Loaded.NEVER) is not Loaded.NEVER
        if reads_copy and loaded.get(twins.original.path) is not Loaded.START:
            return False
    leaves_team_without = not is_personal(twins.copy.path) and is_personal(twins.original.path)
    return not leaves_team_without and not os.path.islink(snapshot.reader.absolute(twins.copy.path))


def _can_remove(snapshot: Snapshot, repeated: RepeatedFile) -> bool:
    return any(_is_spare(snapshot, twins) for twins in _either_way(repeated))


def _remove_repeats(draft: Draft, snapshot: Snapshot, repeated: RepeatedFile) -> None:
    """Leave in the spare file only what is its own. A rule that has nothing left, and that nothing links to, goes."""
    twins = next(twins for twins in _either_way(repeated) if _is_spare(snapshot, twins))
    _, original = draft.open(snapshot.root, twins.original)
    path, copy = draft.open(snapshot.root, twins.copy)
    body_line = frontmatter.body_line(copy.text)
    own = own_lines(copy.splice(1, body_line - 1), original)
    is_rule = _kinds(snapshot, repeated)[twins.copy.path] is Kind.RULE
    if own or not is_rule or snapshot.graph.is_linked(twins.copy.path):
        draft.replace_lines(path, body_line, len(copy.lines), own)
    else:
        draft.delete(path)


def _kinds(snapshot: Snapshot, repeated: RepeatedFile) -> dict[str, Kind]:
    return {path: file.kind for path, file in snapshot.parsed.loading.files(repeated.agent)}


def _joinable(snapshot: Snapshot, repeated: RepeatedFile) -> Twins | None:
    """Return two of the team's instruction files, if neither is spare and the copy could import the original."""
    kinds = _kinds(snapshot, repeated)
    paths = (repeated.copy.path, repeated.original.path)
    are_the_teams = all(kinds[path] is Kind.INSTRUCTIONS and not is_personal(path) for path in paths)
    if not are_the_teams or _can_remove(snapshot, repeated):
        return None
    return next((twins for twins in _either_way(repeated) if can_import(snapshot, twins)), None)


def _can_join(snapshot: Snapshot, repeated: RepeatedFile) -> bool:
    return _joinable(snapshot, repeated) is not None


def _join(draft: Draft, snapshot: Snapshot, repeated: RepeatedFile) -> None:
    twins = _joinable(snapshot, repeated)
    assert twins is not None
    import_the_original(draft, snapshot, twins)


@check(
    "duplicate-instruction",
    Level.INFO,
    remedy="Keep one of the two.",
    nudge=Sentence("An instruction is given twice.", "$size instructions are given twice."),
    other_nudges={
        "duplicate-file": Sentence(
            "$agent loads two files that are mostly the same.", "$size files mostly repeat another that is loaded."
        )
    },
    tags=Tag.PER_ENTRY,
    # Either of the two may be the one to keep.
    fixes=[
        Fix("remove", "remove the repeats", _remove_repeats, safe=False, applies=_can_remove),
        Fix("import", "keep one and import it", _join, safe=False, applies=_can_join),
    ],
)
def duplicate_instruction(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Hit[RepeatedFile]]:
    """Find files and lines that repeat others in what an agent loads. A rule that two agents each get once is fine."""
    files = {file.path: file for file in snapshot.parsed.documents if isinstance(file, InstructionFile)}
    lines: dict[tuple[str, int | None], Hit[RepeatedFile]] = {}
    copies: dict[str, RepeatedFile] = {}
    for load in snapshot.loads:
        loaded = [files[path] for path in load.files if path in files]
        for hit in _repeated_lines(loaded):
            lines.setdefault((hit.path, hit.line), hit)
        for repeated in _repeated_files(load, loaded):
            copies.setdefault(repeated.copy.path, repeated)
    diverged = reported_pairs(snapshot) if copies else []
    reported = {path for path, repeated in copies.items() if {path, repeated.original.path} in diverged}
    for hit in lines.values():
        if hit.path not in copies:
            yield hit
        elif hit.path in reported:
            yield replace(hit, is_placeholder=True)
        else:
            reported.add(hit.path)
            yield _about_the_file(hit, copies[hit.path])


def _repeated_lines(loaded: list[InstructionFile]) -> Iterator[Hit[RepeatedFile]]:
    first_places: dict[int, str] = {}
    for file in loaded:
        for statement in file.statements:
            place = f"{file.path}:{statement.line}"
            first = first_places.setdefault(statement.checksum, place)
            if first != place:
                message = f"This repeats {first}."
                yield Hit(path=file.path, line=statement.line, message=message, key=str(statement.checksum))


def _repeated_files(load: Load, loaded: list[InstructionFile]) -> Iterator[RepeatedFile]:
    first_files: dict[int, InstructionFile] = {}
    for file in loaded:
        checksums = dict.fromkeys(statement.checksum for statement in file.statements)
        sources = Counter(first_files[checksum] for checksum in checksums if checksum in first_files)
        for original, repeats in sources.most_common(1):
            longer = max(len(checksums), len({statement.checksum for statement in original.statements}))
            if repeats >= max(_FEWEST_REPEATS, _MOSTLY * longer):
                yield RepeatedFile(load.agent, file, original, repeats)
        for checksum in checksums:
            first_files.setdefault(checksum, file)


def _about_the_file(first_repeat: Hit[RepeatedFile], repeated: RepeatedFile) -> Hit[RepeatedFile]:
    """Return the hit for a whole file. It keeps its first repeat's line and id, and so the ignores that name those."""
    title = AGENTS[repeated.agent].title
    return replace(
        first_repeat,
        message=f"{repeated.copy.path} is mostly the same as {repeated.original.path}, and {title} loads both.",
        evidence=f"{repeated.repeats:,} lines are in both",
        level=Level.NOTICE,
        wording_key="duplicate-file",
        agent=title,
        brief=f"is mostly the same as {repeated.original.path}, and {title} loads both",
        subject=repeated,
    )
