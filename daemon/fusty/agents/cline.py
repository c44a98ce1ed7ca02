"""Cline: AGENTS.md and the rules of the folder in which it is started, of which one with each name is kept."""

from pathlib import Path

from msgspec.structs import replace

from fusty.agents import measuring, rule_files
from fusty.agents.base import SHARED_INSTRUCTIONS, Agent
from fusty.agents.builder import ContextBuilder, Text
from fusty.agents.context import Flaw, Kind, Loaded
from fusty.agents.skill_text import Fault
from fusty.agents.skills import INVALID_YAML, Base, Listing, Place, SkillRules
from fusty.agents.start import FoundFile, Start
from fusty.text import frontmatter
from fusty.text.source import decode_text

_RULES = ".clinerules"  # either one file or a folder of them
_SUFFIXES = (".md", ".markdown", ".txt")
_NOT_RULES = ("skills", "workflows", "hooks")
_RULES_IN_HOME = ("Cline/Rules", "Documents/Cline/Rules")


class Cline(Agent):
    """Cline, as its CLI loads files. The editor extension also heeds `paths`, and reads subfolders."""

    name = "cline"
    title = "Cline"
    default_folder = ".cline"
    prompted_by = ("cline", "--tui", "--auto-approve", "false")  # given a prompt, it would otherwise ask nothing
    folder_variable = "CLINE_DIR"

    project_files = (_RULES,)
    rule_folders = (_RULES, ".cline/rules")
    skill_folders = (".cline/skills", ".clinerules/skills")
    definition_folders = (".cline/agents", ".cline/workflows", ".clinerules/workflows")
    user_rule_folders = ("rules",)
    rule_suffixes = _SUFFIXES
    others_names = (SHARED_INSTRUCTIONS,)
    skills = SkillRules(
        places=(
            Place(Base.GIT_TOP, ".clinerules/skills"),
            Place(Base.GIT_TOP, ".cline/skills"),
            Place(Base.GIT_TOP, ".agents/skills"),
            Place(Base.GIT_TOP, ".claude/skills"),
            Place(Base.OWN, "skills"),
            Place(Base.HOME, ".agents/skills"),
        ),
        listing=Listing(markup=2, has_descriptions=False),
        lost=INVALID_YAML | {Fault.LIST_AS_DESCRIPTION, Fault.DISABLED, Fault.NO_BODY},
        looks_in_hidden=True,
    )

    def read(self, data: bytes) -> Text:
        text = decode_text(data)
        body_line = frontmatter.body_line(text) if text.startswith("---") else 1
        body = text.split("\n", body_line - 1)[-1]
        return Text(characters=measuring.length(body.strip()), header=rule_files.header_on_first_line(text))

    def add_user_files(self, builder: ContextBuilder, own_folder: Path) -> None:
        start = builder.start
        if start.locations:
            shared = start.locations.home / ".agents" / SHARED_INSTRUCTIONS
            _add(builder, shared, "user-wide instructions", Kind.INSTRUCTIONS)
        _add_rules(builder, self._user_rules(start), "a user-wide rule", later=[])

    def add_project_files(self, builder: ContextBuilder) -> None:
        start = builder.start
        _add(builder, start.folder / SHARED_INSTRUCTIONS, "project instructions", Kind.INSTRUCTIONS)
        places = [start.folder / name for name in self.rule_folders]
        rules = [file for place in places for file in _rules_at(start, place)]
        _add_rules(builder, rules, "a project rule", later=self._user_rules(start))
        for place in places:
            for path in start.files_below(place, _SUFFIXES):
                if path.parent != place and path.relative_to(place).parts[0] not in _NOT_RULES:
                    builder.skip(path, "only the editor extension reads rules in subfolders", Kind.RULE)
        for path in start.files_below(start.folder / _RULES / "workflows", _SUFFIXES, deep=False):
            builder.offer(path, "a workflow, when the person runs it", Kind.RULE)
        builder.skip_other_spellings(start.folder, SHARED_INSTRUCTIONS)

    def _user_rules(self, start: Start) -> list[FoundFile]:
        locations = start.locations
        if not locations:
            return []
        places = [self.folder(locations) / "rules", *(locations.home / name for name in _RULES_IN_HOME)]
        return [file for place in places for file in _rules_at(start, place)]


def _rules_at(start: Start, place: Path) -> list[FoundFile]:
    """Return the one rule file at a path, or those in the folder there."""
    paths = [path for path in start.files_below(place, ("",), deep=False) if path.suffix.lower() in _SUFFIXES]
    return [file for path in (place, *paths) if (file := start.find(path))]


def _add_rules(builder: ContextBuilder, rules: list[FoundFile], why: str, *, later: list[FoundFile]) -> None:
    """Add rules, but for those whose name is taken by one that is read after them, among these or the `later` ones."""
    last_by_name = {_name(builder, file): file for file in rules + later if _is_usable(builder.text(file))}
    for file in rules:
        last = last_by_name.get(_name(builder, file))
        if last and last.real_path != file.real_path and _is_usable(builder.text(file)):
            builder.hide(file.path, by=last.path)
        else:
            _add(builder, file.path, why, Kind.RULE)


def _name(builder: ContextBuilder, rule: FoundFile) -> str:
    return (builder.text(rule).header.text("name") or rule.path.stem).lower()


def _is_usable(text: Text) -> bool:
    return text.characters > 0 and not text.header.error


def _add(builder: ContextBuilder, path: Path, why: str, kind: Kind) -> None:
    """Load a file, unless its header is at fault or switches it off."""
    file = builder.start.find(path)
    if not file:
        return
    header = builder.text(file).header
    if header.error:
        builder.skip(path, f"in its header, {header.error.cause}", kind, flaw=Flaw.INVALID_HEADER)
    elif header.word("disabled") == "true" or header.word("enabled") == "false":
        builder.skip(path, "its header switches it off", kind)
    elif globs := rule_files.globs_in(header, "paths"):
        why = f"{why}, which only the editor extension keeps to {', '.join(globs)}"
        entry = builder.describe(file, kind, Loaded.START, why)
        builder.add(replace(entry, globs=globs, globs_folder=builder.start.folder))
    else:
        builder.load(path, why, kind)
