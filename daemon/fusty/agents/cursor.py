"""Cursor: AGENTS.md and CLAUDE.md, and `.mdc` rules whose headers say when they load."""

from pathlib import Path

from fusty.agents import rule_files
from fusty.agents.base import SHARED_INSTRUCTIONS, Agent
from fusty.agents.builder import ContextBuilder
from fusty.agents.context import Flaw, Kind
from fusty.agents.hooks import FlatHook
from fusty.agents.skills import Base, Listing, Place, SkillRules
from fusty.text.fields import Fields

_RULES = ".cursor/rules"


def _missing_line(header: Fields) -> str:
    """Return the line that keeps a rule from being manual, if its header says nothing about when it loads."""
    says_when = "alwaysapply" in header.values or rule_files.globs_in(header, "globs") or header.text("description")
    return "" if says_when else "alwaysApply: true"


class Cursor(Agent):
    """The Cursor editor and CLI. Its user-wide rules are kept in its settings, and not in files."""

    name = "cursor"
    title = "Cursor"
    default_folder = ".cursor"
    prompted_by = ("cursor-agent",)
    is_from_docs = True

    project_files = (".cursorrules",)
    rule_folders = (_RULES,)
    skill_folders = (".cursor/skills",)
    definition_folders = (".cursor/agents", ".cursor/commands")
    others_names = (SHARED_INSTRUCTIONS, "CLAUDE.md")
    rule_suffixes = (".mdc",)
    # Its docs do not say what becomes of a faulty header, so none is held against a skill.
    skills = SkillRules(
        places=(
            Place(Base.START, ".cursor/skills"),
            Place(Base.START, ".agents/skills"),
            Place(Base.START, ".claude/skills"),
            Place(Base.START, ".codex/skills"),
            Place(Base.OWN, "skills"),
            Place(Base.HOME, ".agents/skills"),
            Place(Base.HOME, ".claude/skills"),
            Place(Base.HOME, ".codex/skills"),
        ),
        listing=Listing(markup=0),
        obeys_manual=True,
        looks_deeper=True,
    )
    # Cursor documents no way to add context at a prompt.
    hook = FlatHook(
        settings_file="hooks.json",
        shim_name="cursor",
        start_event="sessionStart",
        allows_comments=True,
        is_tested=False,
        after_install="Cursor's hook follows its documentation and is untested. It speaks only when a chat starts.",
        if_never_fired="Start a new chat in Cursor.",
    )

    def add_project_files(self, builder: ContextBuilder) -> None:
        start = builder.start
        super().add_project_files(builder)
        for path in start.nested(SHARED_INSTRUCTIONS):
            builder.offer(path, "when it works in that folder")
        plain_files = start.files_below(start.folder / _RULES)
        for folder, path in start.nested_rules(_RULES):
            if path.suffix == ".mdc":
                self.add_rule(builder, path, folder)
            else:
                plain_files.append(path)
        right_paths = {path: path.with_suffix(".mdc") for path in plain_files}
        rule_files.skip_misnamed(builder, right_paths, "only rules that end in .mdc are read", _missing_line)

    def add_rule(self, builder: ContextBuilder, path: Path, folder: Path) -> None:
        file = builder.start.find(path)
        if not file:
            return
        header = builder.text(file).header
        if header.word("alwaysapply") == "true":
            if folder == builder.start.folder:
                builder.load(path, "a rule with alwaysApply", Kind.RULE)
            else:
                builder.offer(path, f"when it works in {builder.name_of(folder)}", Kind.RULE)
        elif globs := rule_files.globs_in(header, "globs"):
            builder.offer(path, f"for {', '.join(globs)}", Kind.RULE, globs=globs, globs_folder=folder)
        elif header.text("description") or not file.may_read:
            builder.offer(path, "when the model picks it by its description", Kind.RULE)
        else:
            why = "only when the person mentions it, as it has no alwaysApply, globs or description"
            builder.offer(path, why, Kind.RULE, flaw=Flaw.MANUAL)
