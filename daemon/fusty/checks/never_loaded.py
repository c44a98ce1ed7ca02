"""`never-loaded`: a file, rule or skill that was meant to reach an agent, and does not."""

import os
import re
from collections.abc import Iterable, Iterator
from datetime import date
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fusty.agents import AGENTS, measuring, rule_files
from fusty.agents.context import ContextFile, Flaw, Kind, Loaded
from fusty.checks.registry import Fix, Hit, Sentence, Tag, check
from fusty.edits import headers
from fusty.edits.draft import Draft, is_same_name
from fusty.evidence.mentions import named_elsewhere
from fusty.evidence.rule_globs import DeadGlobs, dead_globs
from fusty.evidence.snapshot import Snapshot
from fusty.model import Level
from fusty.settings.schema import Settings
from fusty.text import frontmatter
from fusty.text.fields import TooLargeError
from fusty.text.source import Source, decode_text
from fusty.text.words import plural

_FOR_PEOPLE = ("readme", "index")  # files that only describe the rules or skills around them
_OUT_OF_PLACE = frozenset({Flaw.MISNAMED, Flaw.MISPLACED})
_REMEDIES = {
    Flaw.MISNAMED: "Rename it.",
    Flaw.MISPLACED: "Move it to where the agent looks.",
    Flaw.LINKED: "Link its folder instead, or copy it.",
    Flaw.BYTE_ORDER_MARK: "Save it as UTF-8 without a byte-order mark.",
    Flaw.NO_HEADER: "Begin it with front matter that gives a `name` and a `description`.",
    Flaw.HEADER_NOT_FIRST: "Make `---` its very first line.",
    Flaw.HEADER_NOT_CLOSED: "End its front matter with a `---` line.",
    Flaw.UNQUOTED_COLON: "Put the value in quotes.",
    Flaw.UNQUOTED_HASH: "Put the value in quotes.",
    Flaw.NO_NAME: "Give it a `name`.",
    Flaw.NO_DESCRIPTION: "Give it a `description` that says when to use it.",
    Flaw.LONG_NAME: "Shorten its name.",
    Flaw.LONG_DESCRIPTION: "Shorten its description.",
    Flaw.MANUAL: "If it should load by itself, say when in its front matter.",
}


class Unloaded(Struct, frozen=True):
    """One of a root's files, and what each agent that does not get it properly makes of it."""

    path: str
    by_agent: dict[str, ContextFile]
    dead: DeadGlobs | None = None
    is_pointed_to: bool = False  # it is out of the agent's sight, but another file tells the model where to read it
    is_named_elsewhere: bool = False  # by any tracked file, which a move would leave with a dead path

    @property
    def flaws(self) -> set[Flaw]:
        """All that the agents find wrong with it."""
        return {file.flaw for file in self.by_agent.values() if file.flaw}

    @property
    def missing_line(self) -> str:
        """What its front matter must gain, for it to load by itself once it is renamed."""
        return next((file.missing_line for file in self.by_agent.values() if file.missing_line), "")


def _with_mended_header(unloaded: Unloaded, source: Source) -> Source:
    flaws = unloaded.flaws
    if Flaw.BYTE_ORDER_MARK in flaws:
        source = headers.without_byte_order_mark(source)
    if Flaw.HEADER_NOT_FIRST in flaws:
        source = headers.with_header_first(source)
    is_invalid = Flaw.INVALID_HEADER in flaws and frontmatter.split(source.text).fields.error
    if is_invalid or flaws & {Flaw.UNQUOTED_COLON, Flaw.UNQUOTED_HASH}:
        source = headers.with_quoted_description(source)
    if Flaw.NO_NAME in flaws:
        source = headers.with_name(source, Path(unloaded.path).parent.name)
    return source


def _mend_header(draft: Draft, snapshot: Snapshot, unloaded: Unloaded) -> None:
    draft.rewrite(draft.within(snapshot.root, unloaded.path), partial(_with_mended_header, unloaded))


def _can_mend_header(snapshot: Snapshot, unloaded: Unloaded) -> bool:
    try:
        source = Source.of(snapshot.reader.read(unloaded.path) or b"")
        return _with_mended_header(unloaded, source) != source
    except (UnicodeError, TooLargeError):
        return False


def _right_paths(unloaded: Unloaded) -> set[Path]:
    """Return where the agents would load it. Those that reach one folder by different links agree."""
    paths = (file.right_path for file in unloaded.by_agent.values() if file.right_path)
    return {Path(os.path.realpath(path.parent), path.name) for path in paths}


def _move(draft: Draft, snapshot: Snapshot, unloaded: Unloaded) -> None:
    (right_path,) = _right_paths(unloaded)
    draft.move(draft.within(snapshot.root, unloaded.path), draft.within(snapshot.root, str(right_path)))


def _can_move(snapshot: Snapshot, unloaded: Unloaded) -> bool:
    """Whether a move is all that it takes for the file to load when it was meant to."""
    return _has_right_place(snapshot, unloaded) and not unloaded.missing_line and not _loses_scope(snapshot, unloaded)


def _loses_scope(snapshot: Snapshot, unloaded: Unloaded) -> bool:
    """Whether a rule has `globs`, which count only in an .mdc file, so that it would load for every path."""
    (right_path,) = _right_paths(unloaded)
    header = measuring.header_of(decode_text(snapshot.reader.read(unloaded.path) or b""))
    has_globs = bool(rule_files.globs_in(header, "globs")) and header.word("alwaysapply") != "true"
    is_rule = any(file.kind is Kind.RULE for file in unloaded.by_agent.values())
    return is_rule and has_globs and right_path.suffix != ".mdc"


def _move_and_apply(draft: Draft, snapshot: Snapshot, unloaded: Unloaded) -> None:
    path = draft.within(snapshot.root, unloaded.path)
    draft.rewrite(path, lambda source: headers.with_line(source, unloaded.missing_line))
    _move(draft, snapshot, unloaded)


def _can_move_and_apply(snapshot: Snapshot, unloaded: Unloaded) -> bool:
    return bool(unloaded.missing_line) and _has_right_place(snapshot, unloaded)


def _has_right_place(snapshot: Snapshot, unloaded: Unloaded) -> bool:
    """Whether it has one right place, which is free, and nothing depends on where it is now."""
    if len(_right_paths(unloaded)) != 1:
        return False
    (right_path,) = _right_paths(unloaded)
    path = snapshot.root.absolute(unloaded.path)
    is_free = not os.path.lexists(right_path) or is_same_name(path, right_path)
    if not is_free or path.is_symlink() or not snapshot.reader.inside(str(right_path)):
        return False
    if unloaded.is_pointed_to or unloaded.is_named_elsewhere:
        return False
    if str(right_path).lower() == str(path).lower():
        return True
    leaves_files_behind = right_path.parent != path.parent and os.listdir(path.parent) != [path.name]
    return not leaves_files_behind and not _is_read_where_it_is(snapshot, unloaded)


def _is_read_where_it_is(snapshot: Snapshot, unloaded: Unloaded) -> bool:
    loading = snapshot.parsed.loading
    real_paths = {file.real_path for file in unloaded.by_agent.values()}
    files = (file for agent in snapshot.agents for file in loading.context(agent).files)
    return any(file.real_path in real_paths and file.loaded is not Loaded.NEVER for file in files)


def _follow_rename(draft: Draft, snapshot: Snapshot, unloaded: Unloaded) -> None:
    draft.rewrite(draft.within(snapshot.root, unloaded.path), partial(_with_new_globs, unloaded))


def _with_new_globs(unloaded: Unloaded, source: Source) -> Source:
    """Return a rule whose globs name each renamed place by its new name. Its description stays as it is."""
    renames = unloaded.dead.renames if unloaded.dead else {}
    places = "|".join(map(re.escape, sorted(renames, key=len, reverse=True)))
    start_of_glob = re.compile(rf"((?:[\s\"',\[])(?:\.?/)?)({places})(?=[/\s\"',\]]|$)")
    front = frontmatter.split(source.text)
    for number in range(front.opening + 1, front.closing):
        if number != front.fields.lines.get("description"):
            line = start_of_glob.sub(lambda match: match[1] + renames[match[2]], source.lines[number - 1])
            source = source.splice(number, number, [line])
    return source


def _can_follow_rename(snapshot: Snapshot, unloaded: Unloaded) -> bool:
    return bool(unloaded.dead and unloaded.dead.renames)


@check(
    "never-loaded",
    Level.NOTICE,
    remedy="Correct its front matter.",
    nudge=Sentence(
        "A file that is meant for $agent does not reach it as written.",
        "$size files that are meant for agents do not reach them as written.",
    ),
    other_nudges={
        "wrong-place": Sentence(
            "$agent never loads a file that is meant for it, because of that file's name or folder.",
            "$size files that are meant for agents never load, because of their names or folders.",
        ),
        "bad-header": Sentence(
            "A skill or rule never loads in $agent, because its front matter is missing or faulty.",
            "$size skills or rules never load, because their front matter is missing or faulty.",
        ),
        "junk-description": Sentence(
            "$agent is not given a skill's whole description, so it may not know when to use that skill.",
            "$size skills are offered without their whole description, so an agent may not know when to use them.",
        ),
        "dead-glob": Sentence(
            "A rule never loads, because the files that it is for are gone.",
            "$size rules never load, because the files that they are for are gone.",
        ),
        "no-instructions": Sentence("$agent gets none of this project's instructions."),
        "skill-budget": Sentence("There are more skills than $agent lists in full."),
    },
    tags=Tag.PER_ENTRY,
    fixes=[
        Fix("move", "move it to where it loads", _move, safe=True, applies=_can_move),
        Fix("header", "mend its front matter", _mend_header, safe=True, applies=_can_mend_header),
        Fix("rename", "use the new name", _follow_rename, safe=True, applies=_can_follow_rename),
        # The rule may be meant for some paths only.
        Fix("always", "have it always loaded", _move_and_apply, safe=False, applies=_can_move_and_apply),
    ],
)
def never_loaded(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Hit[Unloaded]]:
    """Find files, rules and skills that an agent in use was meant to load, and does not or is offered badly."""
    files = {agent: list(_own_files(snapshot, agent)) for agent in snapshot.agents}
    flawed: dict[str, Unloaded] = {}
    scoped: dict[str, Unloaded] = {}
    for agent, its_files in files.items():
        for path, file in its_files:
            if _is_worth_telling(file):
                flawed.setdefault(path, Unloaded(path, {})).by_agent[agent] = file
            elif file.globs and file.loaded is Loaded.ON_DEMAND:
                scoped.setdefault(path, Unloaded(path, {})).by_agent[agent] = file
    astray = [path for path, unloaded in flawed.items() if unloaded.flaws & _OUT_OF_PLACE]
    pointed_to = _pointed_to(snapshot, astray)
    named = named_elsewhere(snapshot, astray)
    for path in sorted(flawed):
        yield _flaw_hit(replace(flawed[path], is_pointed_to=path in pointed_to, is_named_elsewhere=path in named))
    rules = {path: next(iter(rule.by_agent.values())) for path, rule in scoped.items() if path not in flawed}
    for path, dead in dead_globs(snapshot, rules).items():
        yield _dead_globs_hit(Unloaded(path, scoped[path].by_agent, dead), dead)
    yield from _skills_over_budget(files)
    yield from _agents_without_instructions(snapshot, files)


def _own_files(snapshot: Snapshot, agent: str) -> Iterator[tuple[str, ContextFile]]:
    """Yield what an agent makes of each of the root's files that is worth a look, with the root's name for it."""
    loading = snapshot.parsed.loading
    top = snapshot.root.path
    for file in loading.context(agent).files:
        if path := loading.paths.get(file.real_path):
            yield path, file
        elif file.flaw and not snapshot.root.file and file.real_path.is_relative_to(top):
            path = str(file.real_path.relative_to(top))
            if snapshot.reader.wanted(path):
                yield path, file


def _is_worth_telling(file: ContextFile) -> bool:
    """Whether a file has a flaw of its own. A skill is manual only by saying so."""
    is_manual_skill = file.flaw is Flaw.MANUAL and file.kind is Kind.SKILL
    is_for_people = file.path.stem.lower() in _FOR_PEOPLE
    return file.flaw not in (None, Flaw.OVER_BUDGET) and not is_manual_skill and not is_for_people


def _pointed_to(snapshot: Snapshot, paths: list[str]) -> set[str]:
    """Return those of the paths that another of the root's files links to, or names with their folder."""
    found = {path for path in paths if snapshot.graph.is_linked(path)}
    endings = {path: "/".join(path.split("/")[-2:]) for path in paths if "/" in path}
    for document in snapshot.parsed.live_documents() if endings else ():
        if document.path not in endings:  # a file that does not load leads the model nowhere
            text = snapshot.text_of(document.path)
            found.update(path for path, ending in endings.items() if ending in text)
    return found


def _titles(agents: Iterable[str]) -> str:
    *others, last = (AGENTS[agent].title for agent in agents)
    return f"{', '.join(others)} and {last}" if others else last


def _flaw_hit(unloaded: Unloaded) -> Hit[Unloaded]:
    """Return one hit for a file, in the words of the agent that takes it worst."""
    faults = {agent: file for agent, file in unloaded.by_agent.items() if file.flaw and not file.flaw.may_be_meant}
    affected = faults or unloaded.by_agent
    lost = {agent: file for agent, file in affected.items() if file.loaded is Loaded.NEVER}
    agent, worst = next(iter((lost or affected).items()))
    if lost:
        brief = f"never loads in {_titles(lost)}: {worst.why}"
    elif faults:
        brief = f"is offered badly to {_titles(faults)}: {worst.why}"
    else:
        brief = f"does not load by itself in {_titles(affected)}: {worst.why}"
    offered_badly = [name for name in affected if name not in lost] if lost else []
    return Hit(
        path=unloaded.path,
        message=f"{unloaded.path} {brief}.",
        evidence=f"offered badly to {_titles(offered_badly)}" if offered_badly else "",
        level=None if faults and not unloaded.is_pointed_to else Level.INFO,
        remedy=_remedy(worst),
        agent=AGENTS[agent].title,
        wording_key=_wording_key(worst),
        brief=brief,
        subject=unloaded,
    )


def _remedy(file: ContextFile) -> str:
    if file.missing_line:
        return f"Rename it, and say in its front matter when it loads, as with `{file.missing_line}`."
    return _REMEDIES.get(file.flaw, "") if file.flaw else ""


def _wording_key(file: ContextFile) -> str:
    """Return the key of the nudge that names a file's kind of flaw, or "" for the general one."""
    if file.flaw in _OUT_OF_PLACE:
        return "wrong-place"
    if file.flaw in (Flaw.LINKED, Flaw.MANUAL):
        return ""
    return "bad-header" if file.loaded is Loaded.NEVER else "junk-description"


def _dead_globs_hit(unloaded: Unloaded, dead: DeadGlobs) -> Hit[Unloaded]:
    moves = [f"{old} is now {new}" for old, new in dead.renames.items()]
    return Hit(
        path=unloaded.path,
        message=(
            f"{unloaded.path} never loads in {_titles(unloaded.by_agent)}: "
            f"nothing matches {', '.join(dead.globs)} any more."
        ),
        key="globs",
        evidence="; ".join(moves) or f"{dead.once_matched} once did",
        remedy="Point it at where those files are now, or remove the rule.",
        wording_key="dead-glob",
        brief=f"is for {dead.globs[0]}, which matches nothing now",
        subject=unloaded,
    )


def _skills_over_budget(files: dict[str, list[tuple[str, ContextFile]]]) -> Iterator[Hit[Unloaded]]:
    """Yield one hit for each agent, since no one skill is at fault."""
    for agent, its_files in files.items():
        if over := [path for path, file in its_files if file.flaw is Flaw.OVER_BUDGET]:
            title = AGENTS[agent].title
            yield Hit(
                path=over[0],
                message=f"{title} has no room to list {plural(len(over), 'skill')} in full, of which this is one.",
                key=f"budget {agent}",
                level=Level.INFO,
                remedy="Shorten the skills' descriptions, or remove those that you do not use.",
                wording_key="skill-budget",
                agent=title,
            )


def _agents_without_instructions(
    snapshot: Snapshot, files: dict[str, list[tuple[str, ContextFile]]]
) -> Iterator[Hit[Unloaded]]:
    """Yield one hit for the agents that the person has, and that get none of the instructions that another gets."""
    if not snapshot.settings.values.agents and not snapshot.parsed.loading.installed:
        return
    served = set()
    paths = []
    for agent, its_files in files.items():
        for path, file in its_files:
            if file.kind in (Kind.INSTRUCTIONS, Kind.RULE) and (file.loaded is not Loaded.NEVER or file.flaw):
                served.add(agent)
            if file.kind is Kind.INSTRUCTIONS and file.loaded is Loaded.START:
                paths.append(path)
    left_out = [agent for agent in files if agent not in served]
    if paths and left_out:
        yield Hit(
            path=paths[0],
            message=f"None of this project's instructions reach {_titles(left_out)}.",
            key="no instructions",
            level=Level.INFO,
            remedy="Link it under a name that is read, or leave that agent out of the `agents` setting.",
            wording_key="no-instructions",
            agent=AGENTS[left_out[0]].title,
        )
