"""`dead-path`, `dead-command`, `dead-symbol` and `wrong-version`: what was true of the repository, and no longer is."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from functools import partial

from fusty.checks.registry import Fix, Hit, Sentence, Tag, Topic, check
from fusty.edits.draft import Draft
from fusty.evidence.ages import local_day
from fusty.evidence.claims.checkout import Breakage
from fusty.evidence.claims.commands import DeadCommand
from fusty.evidence.claims.paths import DeadPath, is_put_away
from fusty.evidence.claims.symbols import DeadSymbol
from fusty.evidence.claims.versions import WrongVersion
from fusty.evidence.snapshot import Snapshot
from fusty.model import Document, Level
from fusty.settings.schema import Settings
from fusty.text.claims.claim import PathForm
from fusty.text.claims.commands import needs_run
from fusty.text.claims.renaming import with_new_path

_TAGS = Tag.PER_ENTRY | Tag.AUDIT_INTEGRITY
_DAYS_A_BREAK_IS_FRESH = 7


def _level(snapshot: Snapshot, document: Document, breakage: Breakage, today: date, *, has_heir: bool) -> Level | None:
    """Return `info` where the evidence is too weak for the kind of file, and otherwise leave the level to the check."""
    if document.is_often_borrowed:
        return Level.INFO
    if not breakage.commit or (today - local_day(breakage.at)).days <= _DAYS_A_BREAK_IS_FRESH:
        return None
    # A skill often names what it is about to make, or shows in an example. What lives on under a new name is neither.
    if document.role == "procedure":
        return None if has_heir else Level.INFO
    # Committed notes are full of records of past work, which stay true whatever became of the things in them.
    if document.role in ("memory", "scratch") and snapshot.claims.is_committed(document):
        return Level.INFO
    return None


def _replace(draft: Draft, snapshot: Snapshot, document: Document, lines: Iterable[int], old: str, new: str) -> None:
    """Replace each match of a pattern on some lines. A group called `before` is kept in front of the new text."""
    path, _ = draft.open(snapshot.root, document)
    pattern = re.compile(old)

    def replacement(match: re.Match[str]) -> str:
        return match.groupdict().get("before", "") + new

    for line in set(lines):
        draft.rewrite_line(path, line, lambda text: pattern.sub(replacement, text))


def _has_new_path(snapshot: Snapshot, dead: DeadPath) -> bool:
    return bool(dead.fate.present_name) and not _why_by_hand(snapshot, dead)


def _why_by_hand(snapshot: Snapshot, dead: DeadPath) -> str:
    """Return why a person must write the new name of a path that has one, or "" if the fix can."""
    if dead.doubt:
        return dead.doubt
    if not dead.has_heir:
        return "the new file may be an archived copy, a part or another kind of file"
    if not dead.replacement:
        return "the path is in a directory tree"
    if re.search(r"\s", dead.replacement):
        return "the space in it could break a command"
    line = "".join(snapshot.lines_of(dead.document)[dead.claim.line - 1 : dead.claim.line])
    is_only_a_label = dead.claim.name in line and _with_new_path(dead, line) == line
    return "the old one is only a link's label, or part of a longer path" if is_only_a_label else ""


def _remedy_by_hand(snapshot: Snapshot, dead: DeadPath) -> str:
    """Return the remedy of a path that has a new name and no fix, and otherwise leave the remedy to the check."""
    reason = _why_by_hand(snapshot, dead) if dead.fate.present_name else ""
    return _by_hand(dead.replacement or dead.fate.present_name, reason) if reason else ""


def _by_hand(new_name: str, reason: str) -> str:
    return f'If "{new_name}" is meant, write it yourself. fusty does not, because {reason}.'


def _with_new_path(dead: DeadPath, line: str) -> str:
    return with_new_path(line, dead.claim.name, dead.replacement, starts_glob=dead.claim.form is PathForm.GLOB)


def _use_new_path(draft: Draft, snapshot: Snapshot, dead: DeadPath) -> None:
    """Mend every line that names the path as existing. What tells of its past, or is retired, stays true as it is."""
    path, _ = draft.open(snapshot.root, dead.document)
    for line in snapshot.claims.lines_naming(dead):
        draft.rewrite_line(path, line, partial(_with_new_path, dead))


@check(
    "dead-path",
    Level.NOTICE,
    remedy="Correct the path, or remove what is said about it.",
    nudge=Sentence(
        "$place names a path that was deleted or renamed.",
        "$place names a path that was deleted or renamed ($size in all).",
    ),
    topic=Topic.TRUTH,
    tags=_TAGS | Tag.IGNORED_AS_ONE,  # an ignore that a person has written names only the first line
    fixes=[Fix("rename", "use the new name", _use_new_path, safe=True, applies=_has_new_path)],
)
def dead_path(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Hit[DeadPath]]:
    """Find each place that names a path which is gone, on lines that have no broken link to report it already."""
    dead_paths = snapshot.claims.dead_paths
    with_broken_link = {(broken.document.path, broken.link.line) for broken in snapshot.broken_links if dead_paths}
    for dead in dead_paths:
        if (dead.document.path, dead.claim.line) not in with_broken_link:
            level = _level(snapshot, dead.document, dead.fate.breakage, today, has_heir=dead.has_heir)
            yield Hit(
                path=dead.document.path,
                line=dead.claim.line,
                message=f'It names "{dead.claim.name}", which was {dead.fate.story}.',
                key=dead.claim.name,
                evidence=dead.fate.breakage.evidence,
                brief=f"names {dead.claim.name}, now {dead.replacement or dead.fate.present_name or 'gone'}",
                broken_at=dead.fate.breakage.at,
                level=Level.INFO if dead.is_doubtful else level,
                remedy=_remedy_by_hand(snapshot, dead),
                may_be_meant=level is Level.INFO or is_put_away(dead.document.path),
                subject=dead,
            )


def _use_new_script(draft: Draft, snapshot: Snapshot, dead: DeadCommand) -> None:
    """Mend every command that runs the script. The same words in prose, as in "make lint errors go away", stay."""
    claim = dead.claim
    path, _ = draft.open(snapshot.root, dead.document)
    pattern = re.compile(rf"(\b{claim.runner} (?:[^`&;|#]*? )??){re.escape(claim.name)}(?![\w:/-]|\.\w)")

    def renamed(command: re.Match[str]) -> str:
        before = command[1]
        lacks_run = claim.is_shorthand and not before.endswith(("run ", "run-script "))
        run = "run " if lacks_run and needs_run(claim.runner, dead.new_name) else ""
        return before + run + dead.new_name

    def mended(line: str) -> str:
        if "`" not in line:  # it is in a code block
            return pattern.sub(renamed, line)
        return re.sub(r"`[^`]+`", lambda span: pattern.sub(renamed, span[0]), line)

    for line in snapshot.claims.lines_running(dead):
        draft.rewrite_line(path, line, mended)


def _has_new_script(snapshot: Snapshot, dead: DeadCommand) -> bool:
    """Whether there is a new name that a shell takes as one word."""
    return bool(re.fullmatch(r"[\w:./-]+", dead.new_name))


@check(
    "dead-command",
    Level.NOTICE,
    remedy="Correct the command, or remove what is said about it.",
    nudge=Sentence(
        "$place gives a command that no longer exists.", "$place gives a command that no longer exists ($size in all)."
    ),
    topic=Topic.TRUTH,
    tags=_TAGS,
    fixes=[Fix("rename", "use the new name", _use_new_script, safe=True, applies=_has_new_script)],
)
def dead_command(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Hit[DeadCommand]]:
    """Find each place that runs a script, target or recipe which its manifest once had and has no more."""
    for dead in snapshot.claims.dead_commands:
        claim = dead.claim
        story = f"left {dead.manifest} {dead.breakage.when}"
        if dead.new_name:
            story += f', and is now "{dead.new_name}"'
        level = _level(snapshot, dead.document, dead.breakage, today, has_heir=bool(dead.new_name))
        needs_quoting = bool(dead.new_name) and not _has_new_script(snapshot, dead)
        yield Hit(
            path=dead.document.path,
            line=claim.line,
            message=f'It runs "{claim.name}" with {claim.runner}, which {story}.',
            key=f"{claim.runner} {claim.name}",
            evidence=dead.breakage.evidence,
            brief=f"runs {claim.name} with {claim.runner}, now {dead.new_name or 'gone'}",
            broken_at=dead.breakage.at,
            remedy=_by_hand(dead.new_name, "a shell may need it quoted") if needs_quoting else "",
            level=level,
            may_be_meant=level is Level.INFO or is_put_away(dead.document.path),
            subject=dead,
        )


def _use_new_symbol(draft: Draft, snapshot: Snapshot, dead: DeadSymbol) -> None:
    alike = (other.claim for other in snapshot.claims.dead_symbols if other.document is dead.document)
    lines = [other.line for other in alike if other.name == dead.claim.name]
    _replace(draft, snapshot, dead.document, lines, rf"\b{dead.claim.name}\b", dead.ending.new_name)


@check(
    "dead-symbol",
    Level.NOTICE,
    remedy="Correct the name, or remove what is said about it.",
    nudge=Sentence(
        "$place has a name that has left the code.", "$place has a name that has left the code ($size in all)."
    ),
    topic=Topic.TRUTH,
    tags=_TAGS,
    # Another name on the same line of code is a good guess, but no proof that it means the same.
    fixes=[
        Fix(
            "rename",
            "use the new name",
            _use_new_symbol,
            safe=False,
            applies=lambda _, dead: bool(dead.ending.new_name),
        )
    ],
)
def dead_symbol(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Hit[DeadSymbol]]:
    """Find each place that names an identifier which the code had when the line was written, and has no more."""
    for dead in snapshot.claims.dead_symbols:
        ending = dead.ending
        heir = f', where "{ending.new_name}" took its place' if ending.new_name else ""
        level = _level(snapshot, dead.document, ending.breakage, today, has_heir=bool(ending.new_name))
        yield Hit(
            path=dead.document.path,
            line=dead.claim.line,
            message=f'It names "{dead.claim.name}", which left {ending.path} {ending.breakage.when}{heir}.',
            key=dead.claim.name,
            evidence=ending.breakage.evidence,
            brief=f"names {dead.claim.name}, now {ending.new_name or 'gone'}",
            broken_at=ending.breakage.at,
            level=level if ending.was_defined else Level.INFO,
            subject=dead,
        )


def _use_new_version(draft: Draft, snapshot: Snapshot, wrong: WrongVersion) -> None:
    old = ".".join(map(str, wrong.claim.version))
    after_name = rf"(?P<before>{re.escape(wrong.name)}\D{{1,18}}){re.escape(old)}(?!\.?\d)"
    _replace(draft, snapshot, wrong.document, [wrong.claim.line], after_name, wrong.replacement)


@check(
    "wrong-version",
    Level.NOTICE,
    remedy="Correct the version, and see whether what is said about it still holds.",
    nudge=Sentence(
        "$place gives a version that is out of date.", "$place gives a version that is out of date ($size in all)."
    ),
    topic=Topic.TRUTH,
    tags=_TAGS,
    # What the line says of the old version may not be true of the new one.
    fixes=[
        Fix(
            "update",
            "use the manifest's version",
            _use_new_version,
            safe=False,
            applies=lambda _, wrong: bool(wrong.replacement),
        )
    ],
)
def wrong_version(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Hit[WrongVersion]]:
    """Find each place that gives a version of a tool or dependency from which its manifest has moved on."""
    for wrong in snapshot.claims.wrong_versions:
        said = f"{wrong.name} {wrong.claim.written}"
        now = f'has "{wrong.requirement}"' if wrong.requirement else "has dropped it"
        yield Hit(
            path=wrong.document.path,
            line=wrong.claim.line,
            message=f'It says "{said}", but {wrong.manifest} {now}; that changed {wrong.breakage.when}.',
            key=said,
            evidence=wrong.breakage.evidence,
            brief=f"says {wrong.name} {wrong.claim.written}, now {wrong.requirement or 'gone'}",
            broken_at=wrong.breakage.at,
            level=_level(snapshot, wrong.document, wrong.breakage, today, has_heir=False),
            subject=wrong,
        )
