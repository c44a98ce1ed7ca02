"""Qwen Code: QWEN.md and AGENTS.md with their imports, rule files, and two memories."""

import os
import re
from itertools import accumulate
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fusty.agents import gemini_family, measuring
from fusty.agents.base import MEMORY_INDEX, SHARED_INSTRUCTIONS, Agent, Memory
from fusty.agents.builder import ContextBuilder, Import, Text
from fusty.agents.context import Cut, Flaw, Kind, Loaded
from fusty.agents.gemini_family import NAMES_KEY, FamilyBuilder
from fusty.agents.hooks import Hook, Switch
from fusty.agents.skill_text import Fault
from fusty.agents.skills import UNDESCRIBED, UNREAD_HEADER, Base, Listing, Place, SkillRules
from fusty.agents.start import Start
from fusty.system.locations import Locations, machine_settings_file
from fusty.text.fields import strings
from fusty.text.markdown import outline
from fusty.text.patterns import lazy
from fusty.text.source import decode_text

_OWN_NAME = "QWEN.md"
_NAMES = (_OWN_NAME, SHARED_INSTRUCTIONS)
_LOCAL_NAME = "QWEN.local.md"
_LANGUAGE_NAME = "output-language.md"
_USER_MEMORY = "memories"
_INDEX_LINES = 200
_INDEX_CHARACTERS = 25_000

_RULE_HEADER = lazy(r"(?s)---\n(.*?)\n---(?:\n|\Z)")
_PATHS_KEY = lazy(r"""(?m)^["']?paths["']?[ \t]*:""")


class _Builder(FamilyBuilder):
    """A context for Qwen Code, with its settings."""

    system_settings_variable = "QWEN_CODE_SYSTEM_SETTINGS_PATH"
    system_settings_file = machine_settings_file(on_macos="QwenCode/settings.json", elsewhere="qwen-code/settings.json")
    asks_for_trust = False

    @property
    def names(self) -> list[str]:
        """The names of its instruction files. Its settings replace both of the usual ones."""
        return self.chosen_names or list(_NAMES)

    def folders_above(self, folder: Path) -> list[Path]:
        """Return the folders in which it looks for instructions: from one above the repository, or above the home."""
        home = self.start.locations.home if self.start.locations else None
        if folder == home:
            return [folder]
        top = self.top_of(folder) or home or folder
        highest = top.parent if folder.is_relative_to(top.parent) else Path("/")
        return [above for above in self.start.at(folder).folders_from(highest) if above != Path("/")]


class QwenCode(Agent):
    """Qwen Code."""

    name = "qwen"
    title = "Qwen Code"
    default_folder = ".qwen"
    folder_variable = "QWEN_HOME"
    prompted_by = ("qwen", "--prompt-interactive")

    instruction_names = (_OWN_NAME,)
    project_files = (f".qwen/{_LOCAL_NAME}",)
    rule_folders = (".qwen/rules",)
    skill_folders = (".qwen/skills",)
    definition_folders = (".qwen/agents", ".qwen/commands")
    user_files = _NAMES
    user_rule_folders = ("rules",)
    others_names = (SHARED_INSTRUCTIONS,)
    import_depth = gemini_family.IMPORT_DEPTH

    memory = Memory(root_variant="qwen-memory", user_folders=(_USER_MEMORY,))
    skills = SkillRules(
        places=(
            Place(Base.START, ".qwen/skills"),
            Place(Base.START, ".agents/skills"),
            Place(Base.OWN, "skills"),
            Place(Base.HOME, ".agents/skills"),
        ),
        listing=Listing(markup=104),
        lost=UNREAD_HEADER | UNDESCRIBED | {Fault.SPACE_AFTER_FENCE, Fault.NO_NAME, Fault.ODD_NAME},
        junk=frozenset({Fault.UNQUOTED_HASH}),
        obeys_manual=True,
        looks_in_hidden=True,
    )
    hook = Hook(
        settings_file="settings.json",
        shim_name="qwen",
        prompt_event="UserPromptSubmit",
        allows_comments=True,
        switch=Switch(file="settings.json", key="disableAllHooks", off=True),
    )

    def builder(self, start: Start) -> ContextBuilder:
        return _Builder(self, start)

    def read(self, data: bytes) -> Text:
        text = decode_text(data)
        return Text(characters=measuring.length(text.strip()), imports=_imports_in(text))

    def add_user_files(self, builder: ContextBuilder, own_folder: Path) -> None:
        """Add the user-wide files, unless this is a project: there they take turns with the project's."""
        assert isinstance(builder, _Builder)
        if builder.start.folder == own_folder:
            _add_instructions(builder, [own_folder], [])
            _add_rules(builder, own_folder / "rules", own_folder)

    def add_project_files(self, builder: ContextBuilder) -> None:
        assert isinstance(builder, _Builder)
        start = builder.start
        own_folders = [self.folder(start.locations)] if start.locations else []
        included = builder.included_folders() if builder.value("context.loadFromIncludeDirectories") else ()
        workspace = [start.folder, *included]
        _add_instructions(builder, own_folders, [above for each in workspace for above in builder.folders_above(each)])
        builder.load(start.folder / self.default_folder / _LANGUAGE_NAME, "the language of its answers")

        git_top = builder.top_of(start.folder)
        top = git_top or start.folder
        local = top / self.default_folder / _LOCAL_NAME
        if git_top:
            builder.load_if_trusted(local, "personal instructions for the project")
        else:
            builder.skip(local, "it is only read in a git repository")

        for folder in (*own_folders, top / self.default_folder) if builder.is_trusted else own_folders:
            _add_rules(builder, folder / "rules", top)
        for path in start.nested(*builder.names):
            builder.offer(path, "when it is started in that folder")
        for name in _NAMES:
            builder.skip(start.folder / name, f"{NAMES_KEY} in its settings does not name it")
        if _OWN_NAME in builder.names:
            builder.skip_other_spellings(start.project, _OWN_NAME)
            builder.skip_misplaced(top / self.default_folder / _OWN_NAME, top / _OWN_NAME)
        builder.skip_misplaced(top / _LOCAL_NAME, local)

    def add_memory(self, builder: ContextBuilder) -> None:
        """Add the indexes of its memory of the person, and of this work tree. Each worktree has its own."""
        start = builder.start
        if start.locations:
            top = start.marked_top(start.folder) or start.folder
            for folder in (self.folder(start.locations) / _USER_MEMORY, self.memory_folder(start.locations, top)):
                self.add_memory_index(builder, folder / MEMORY_INDEX)

    def add_memory_index(self, builder: ContextBuilder, path: Path) -> None:
        assert isinstance(builder, _Builder)
        file = builder.start.find(path)
        if file is None:
            return
        if builder.value("memory.enableManagedAutoMemory") is False:
            builder.skip(path, "memory is off in its settings", Kind.MEMORY)
            return
        entry = builder.describe(file, Kind.MEMORY, Loaded.START, "the index of its memory")
        if index := builder.start.parse(file, _measure_index):
            entry = replace(entry, characters=index.characters, cut=index.cut)
        builder.add(entry)

    def memory_folder(self, locations: Locations, main_checkout: Path) -> Path:
        name = re.sub("[^a-zA-Z0-9]+", lambda run: "-" * measuring.length(run[0]), str(main_checkout))
        return self.folder(locations) / "projects" / name / "memory"


def _add_instructions(builder: _Builder, own_folders: list[Path], folders: list[Path]) -> None:
    """Add all the files of one name, the user-wide one first, before any of the next name."""
    for name in builder.names:
        for path in builder.paths_in(own_folders, [name]):
            builder.load(path, "user-wide instructions")
        for path in builder.paths_in(folders, [name]):
            builder.load_if_trusted(path)


def _imports_in(text: str) -> tuple[Import, ...]:
    """Return the imports outside code. Qwen Code does not see the code in a list."""
    written = gemini_family.imports_in(text)
    if not written:
        return ()
    blocks = outline(text)
    in_lists = {line for first, last in blocks.items for line in range(first, last + 1)}
    in_code = {line for first, last in blocks.code for line in range(first, last + 1)}
    lines = enumerate(text.split("\n"), 1)
    prose = ["" if number in in_code else gemini_family.without_backticked(line) for number, line in lines]
    outside_code = set(gemini_family.imports_in("\n".join(prose)))
    return tuple(found for found in written if found in outside_code or found.line in in_lists)


class _Rule(Struct, frozen=True):
    """What Qwen Code takes from a rule file. It follows no import there."""

    characters: int
    globs: tuple[str, ...]


def _read_rule(data: bytes) -> _Rule:
    text = decode_text(data)
    header = _RULE_HEADER.match(text)
    globs: list[str] = []
    if header and _PATHS_KEY.search(header[1]):
        globs = strings(measuring.header_of(text).values.get("paths"))  # a comma does not part them
    body = text[header.end() :] if header else text
    return _Rule(measuring.length(_without_comments(body).strip()), tuple(globs))


def _without_comments(text: str) -> str:
    """Return a text without its comments, in code too. Of one that is never closed, only the opening goes."""
    closed, end, rest = text.rpartition("-->")
    return (re.sub(r"(?s)<!--.*?-->", "", closed + end) + rest).replace("<!--", "")


def _add_rules(builder: ContextBuilder, folder: Path, top: Path) -> None:
    """Add the rule files in a folder, whose globs start from `top`."""
    for path in builder.start.files_below(folder, (".md", ".mdc")):
        file = builder.start.find(path)
        if file is None:
            continue
        if path.suffix != ".md":
            why = "a rule's name must end in .md"
            builder.skip(path, why, Kind.RULE, flaw=Flaw.MISNAMED, right_path=path.with_suffix(".md"))
            continue
        if file.real_path != os.path.realpath(folder) / path.relative_to(folder):
            builder.skip(path, "links among the rules are not followed", Kind.RULE, flaw=Flaw.LINKED)
            continue
        rule = builder.start.parse(file, _read_rule) or _Rule(file.size, ())
        entry = builder.describe(file, Kind.RULE, Loaded.START, "a rule for every path")
        if not rule.characters:
            entry = replace(entry, loaded=Loaded.NEVER, why="it is blank")
        elif rule.globs:
            why = f"for {', '.join(rule.globs)}"
            entry = replace(entry, loaded=Loaded.ON_DEMAND, why=why, globs=rule.globs, globs_folder=top)
        builder.add(replace(entry, characters=rule.characters))


class _Index(Struct, frozen=True):
    """How much of a memory index is sent."""

    characters: int
    cut: Cut


def _measure_index(data: bytes) -> _Index:
    """Measure an index against whichever of its two limits it is nearer to. Only whole lines are kept."""
    text = decode_text(data)
    body = text.strip()
    lines = body.split("\n")
    size = measuring.length(body)
    if len(lines) / _INDEX_LINES >= size / _INDEX_CHARACTERS:
        cut = Cut(size=len(lines), limit=_INDEX_LINES, unit="lines")
    else:
        cut = Cut(size=size, limit=_INDEX_CHARACTERS, unit="characters")
    if cut.size <= cut.limit:
        return _Index(size, cut)
    line_ends = accumulate(measuring.length(line) + 1 for line in lines[:_INDEX_LINES])
    fitting = [end - 1 for end in line_ends if end - 1 <= _INDEX_CHARACTERS]
    blank_lines = text.count("\n", 0, len(text) - len(text.lstrip()))
    characters = fitting[-1] if fitting else _INDEX_CHARACTERS
    return _Index(characters, replace(cut, first_lost_line=blank_lines + len(fitting) + 1))
