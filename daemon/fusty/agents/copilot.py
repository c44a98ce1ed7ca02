"""Copilot: every maker's instruction file, and rule files that each say which paths they apply to."""

import os
from pathlib import Path

from fusty.agents import measuring, rule_files
from fusty.agents.base import SHARED_INSTRUCTIONS, Agent
from fusty.agents.builder import ContextBuilder, Import, Text
from fusty.agents.context import Kind
from fusty.agents.hooks import FlatHook
from fusty.agents.skill_text import Fault
from fusty.agents.skills import INVALID_YAML, UNREAD_HEADER, Base, Listing, Overflow, Place, SkillRules
from fusty.agents.start import FoundFile, Start
from fusty.model import digest_of
from fusty.text.patterns import lazy
from fusty.text.source import decode_text

_OWN_NAME = "copilot-instructions.md"
_OWN_FILE = f".github/{_OWN_NAME}"
_OWN_RULES = ".github/instructions"
_RULE_SUFFIX = ".instructions.md"
_RULE_SUFFIXES = {_OWN_RULES: _RULE_SUFFIX, ".claude/rules": ".md"}
_WITHOUT_IMPORTS = "GEMINI.md"
_OTHERS_NAMES = (SHARED_INSTRUCTIONS, "CLAUDE.md", _WITHOUT_IMPORTS)
# Its search of the folders between the top and its own, and of those below, takes in one more file.
_ON_THE_WAY = (_OWN_FILE, SHARED_INSTRUCTIONS, "CLAUDE.md", ".claude/CLAUDE.md", _WITHOUT_IMPORTS)

_EVERY_PATH = frozenset({"*", "**", "**/*"})
_NAMES_FOR_ITSELF = frozenset({"coding-agent", "cloud-agent"})  # under `excludeAgent`

_IMPORT_DEPTH = 8
_IMPORT = lazy(r"(?<!\w)@(\S++)")
_CODE = lazy(r"`[^`]*+(?:`|$)")
_CLOSING_PUNCTUATION = ".,:;!?)]}>\"'"


class Copilot(Agent):
    """GitHub Copilot, as its CLI loads files."""

    name = "copilot"
    title = "Copilot"
    default_folder = ".copilot"
    folder_variable = "COPILOT_HOME"
    prompted_by = ("copilot", "--interactive")

    project_files = (_OWN_FILE,)
    rule_folders = (_OWN_RULES,)
    skill_folders = (".github/skills",)
    definition_folders = (".github/agents", ".github/prompts")
    user_files = (_OWN_NAME,)
    user_rule_folders = ("instructions",)
    rule_suffixes = (_RULE_SUFFIX,)
    others_names = _OTHERS_NAMES
    importing_files = (_OWN_FILE,)
    skills = SkillRules(
        places=(
            Place(Base.UPWARD, ".github/skills"),
            Place(Base.UPWARD, ".agents/skills"),
            Place(Base.UPWARD, ".claude/skills"),
            Place(Base.OWN, "skills"),
            Place(Base.HOME, ".agents/skills"),
        ),
        listing=Listing(markup=94, budget=15_000, overflow=Overflow.REST_BY_NAME),
        lost=UNREAD_HEADER
        | INVALID_YAML
        | {
            Fault.LIST_AS_HINT,
            Fault.LIST_AS_DESCRIPTION,
            Fault.EMPTY_DESCRIPTION,
            Fault.LONG_DESCRIPTION,
            Fault.LONG_NAME,
        },
        junk=frozenset({Fault.NO_DESCRIPTION, Fault.UNQUOTED_HASH}),
        obeys_manual=True,
        looks_deeper=True,
    )
    hook = FlatHook(
        settings_file="hooks/fusty.json",
        shim_name="copilot",
        start_event="sessionStart",
        prompt_event="userPromptSubmitted",
        command_key="bash",
        timeout_key="timeoutSec",
        shares_program_name=True,
        if_never_fired="Start Copilot CLI and send a prompt.",
    )

    def builder(self, start: Start) -> "_Builder":
        return _Builder(self, start)

    def add_user_files(self, builder: ContextBuilder, own_folder: Path) -> None:
        assert isinstance(builder, _Builder)
        builder.load_once(own_folder / _OWN_NAME, "user-wide instructions")
        for path in _rules_below(builder.start, own_folder / "instructions", _RULE_SUFFIX):
            self.add_rule(builder, path, builder.start.git_top or builder.start.folder)

    def add_project_files(self, builder: ContextBuilder) -> None:
        assert isinstance(builder, _Builder)
        start = builder.start
        folders = start.folders_from(start.git_top)
        ends = list(dict.fromkeys((folders[0], folders[-1])))
        paths = [folder / _OWN_FILE for folder in ends]
        paths += [folder / name for folder in ends for name in _OTHERS_NAMES]
        paths += [folder / name for folder in folders[1:-1] for name in _ON_THE_WAY]
        for path in paths:
            builder.load_once(path, "project instructions")
        for folder in ends:
            for name, suffix in _RULE_SUFFIXES.items():
                for path in _rules_below(start, folder / name, suffix):
                    self.add_rule(builder, path, folder)
        for path in start.nested(*_OTHERS_NAMES):
            builder.offer(path, "when it reads a file in that folder")
        for name, suffix in _RULE_SUFFIXES.items():
            for folder, path in start.nested_rules(name):
                if path.name.lower().endswith(suffix):
                    self.add_rule(builder, path, folder, is_nested=True)
        _skip_plain_markdown(builder, [folder / _OWN_RULES for folder in ends])

    def add_rule(self, builder: ContextBuilder, path: Path, folder: Path, *, is_nested: bool = False) -> None:
        file = builder.start.find(path)
        if not file:
            return
        header = builder.text(file).header
        globs = rule_files.globs_in(header, "applyto" if "applyto" in header.values else "paths")
        if not _NAMES_FOR_ITSELF.isdisjoint(header.list_of("excludeagent")):
            builder.skip(path, "its excludeAgent names the coding agent", Kind.RULE)
        elif not _EVERY_PATH.issuperset(globs):
            builder.offer(path, f"for {', '.join(globs)}", Kind.RULE, globs=globs, globs_folder=folder)
        elif is_nested:
            builder.offer(path, f"when it reads a file in {builder.name_of(folder)}", Kind.RULE)
        else:
            builder.load(path, "a rule for every path", Kind.RULE)

    def read(self, data: bytes) -> Text:
        text = decode_text(data)
        header = rule_files.header_on_first_line(text)
        if (line := header.lines.get("applyto")) and "applyTo" not in text.split("\n")[line - 1]:
            del header.values["applyto"]  # it knows that spelling alone
        return Text(characters=measuring.length(text), imports=_imports_in(text), header=header)

    def import_path(self, importer: FoundFile, target: str, start: Start) -> Path | None:
        if target.startswith(("~", "/")):
            return None
        top = start.git_top or start.folder
        if not importer.is_repositorys and start.locations and not importer.path.is_relative_to(top):
            top = self.folder(start.locations)
        path = Path(os.path.normpath(importer.path.parent / target))
        real_path = Path(os.path.realpath(path))
        if not real_path.is_relative_to(os.path.realpath(top)):
            return None
        return real_path if os.path.islink(path) else path  # its own imports start beside a link's target


class _Builder(ContextBuilder):
    """Remembers which texts were sent, since Copilot sends no instruction file that equals an earlier one."""

    def __init__(self, agent: Agent, start: Start) -> None:
        super().__init__(agent, start)
        self._first_with_text: dict[tuple[str, Path | None], Path] = {}

    @property
    def import_depth(self) -> int:
        """Set here, since on the agent it would make `@file` an import in its rules too."""
        return _IMPORT_DEPTH

    def load_once(self, wanted: Path, why: str) -> None:
        """Load the file with this name in any case, unless the same text has been loaded."""
        file = self.start.find(wanted) or self._find_in_any_case(wanted)
        if not file:
            return
        first = file.path
        if digest := self.start.parse(file, digest_of):
            # It compares the texts with their imports filled in, and those differ from folder to folder.
            imports_from = file.path.parent if self._has_imports(file) else None
            first = self._first_with_text.setdefault((digest, imports_from), file.path)
        if first == file.path:
            self.load(file.path, why)
        else:
            self.skip(file.path, f"the same text as {self.name_of(first)}, which is sent once")

    def load_imports(self, importer: FoundFile, depth: int = 0) -> None:
        if depth or _may_import(importer.path):
            super().load_imports(importer, depth)

    def _has_imports(self, file: FoundFile) -> bool:
        imports = self.text(file).imports if _may_import(file.path) else ()
        paths = (self.agent.import_path(file, found.target, self.start) for found in imports)
        return any(path and self.start.find(path, named_in=file) for path in paths)

    def _find_in_any_case(self, wanted: Path) -> FoundFile | None:
        names = (name for name in self.start.names_in(wanted.parent) if name.lower() == wanted.name.lower())
        name = next(names, None)
        return self.start.find(wanted.with_name(name)) if name else None


def _may_import(path: Path) -> bool:
    """Whether it follows the imports of a file that it found by itself. It does not in rules."""
    return path.name.lower() in ("agents.md", "claude.md", _OWN_NAME)


def _imports_in(text: str) -> tuple[Import, ...]:
    """Return the `@file` imports outside fences and backticks. A name needs a dot or a slash."""
    imports = []
    fence = ""
    for number, line in enumerate(text.split("\n") if "@" in text else (), 1):
        opening = line.lstrip()[:3]
        if fence:
            fence = "" if opening == fence else fence
        elif opening in ("```", "~~~"):
            fence = opening
        elif "@" in line:
            targets = (written.rstrip(_CLOSING_PUNCTUATION) for written in _IMPORT.findall(_CODE.sub(" ", line)))
            imports += [Import(target, number) for target in targets if _is_path(target)]
    return tuple(imports)


def _is_path(word: str) -> bool:
    return ("." in word or "/" in word) and "\0" not in word


def _rules_below(start: Start, folder: Path, suffix: str) -> list[Path]:
    """Return the files below a folder with a suffix in any case. It passes over hidden names and linked folders."""
    paths = [path for path in start.files_below(folder, ("",)) if path.name.lower().endswith(suffix)]
    return [path for path in paths if _is_reached(folder, path.relative_to(folder))]


def _is_reached(folder: Path, relative: Path) -> bool:
    is_hidden = any(part.startswith(".") for part in relative.parts)
    return not is_hidden and not any(os.path.islink(folder / parent) for parent in relative.parents[:-1])


def _skip_plain_markdown(builder: ContextBuilder, folders: list[Path]) -> None:
    """Add the Markdown files in these folders of rules that lack its suffix."""
    paths = [path for folder in folders for path in _rules_below(builder.start, folder, ".md")]
    plain = [path for path in paths if not path.name.lower().endswith(_RULE_SUFFIX)]
    right_paths = {path: path.with_name(_right_name(path.stem)) for path in plain}
    rule_files.skip_misnamed(builder, right_paths, f"only rules that end in {_RULE_SUFFIX} are read")


def _right_name(stem: str) -> str:
    """Return a rule's name with the right suffix, in the place of any attempt at it."""
    for attempt in (".instruction", "-instructions", "_instructions"):
        stem = stem.removesuffix(attempt)
    return stem + _RULE_SUFFIX
