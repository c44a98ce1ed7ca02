"""pi: one instruction file from every folder above it, and two files that change its system prompt."""

from pathlib import Path

from fusty.agents.base import SHARED_INSTRUCTIONS, Agent
from fusty.agents.builder import ContextBuilder
from fusty.agents.hooks import PluginHook
from fusty.agents.skill_folders import Skill
from fusty.agents.skill_text import Fault
from fusty.agents.skills import INVALID_YAML, UNDESCRIBED, UNREAD_HEADER, Base, Listing, Place, SkillRules
from fusty.agents.start import Start

_BY_PREFERENCE = ("AGENTS.override.md", SHARED_INSTRUCTIONS, "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD")
_PROMPT_FILES = {"SYSTEM.md": "replaces its system prompt", "APPEND_SYSTEM.md": "added to its system prompt"}


class _Skills(SkillRules, frozen=True, kw_only=True):
    """pi takes a file of any name: at the top of its own folders of skills, and below the top of the shared ones."""

    def takes_other_name(self, skill: Skill) -> bool:
        is_shared = skill.top.parent.name == ".agents"
        return bool(skill.folders) == is_shared


class Pi(Agent):
    """The pi coding agent, in a project that the person has told it to trust."""

    name = "pi"
    title = "pi"
    default_folder = ".pi/agent"
    folder_variable = "PI_CODING_AGENT_DIR"
    prompted_by = ("pi",)

    project_files = (".pi/APPEND_SYSTEM.md", ".pi/SYSTEM.md")
    skill_folders = (".pi/skills",)
    definition_folders = (".pi/prompts",)
    user_files = ("AGENTS.override.md", SHARED_INSTRUCTIONS, "CLAUDE.md", *_PROMPT_FILES)
    others_names = (SHARED_INSTRUCTIONS, "CLAUDE.md")
    skills = _Skills(
        places=(
            Place(Base.START, ".pi/skills"),
            Place(Base.UPWARD, ".agents/skills"),
            Place(Base.OWN, "skills"),
            Place(Base.HOME, ".agents/skills"),
        ),
        listing=Listing(markup=150),
        lost=UNREAD_HEADER | UNDESCRIBED | INVALID_YAML | {Fault.LIST_AS_DESCRIPTION},
        junk=frozenset({Fault.UNQUOTED_HASH}),
        obeys_manual=True,
        looks_deeper=True,
    )
    hook = PluginHook(settings_file="extensions/fusty.js", shim_name="pi", shares_program_name=True)

    def add_user_files(self, builder: ContextBuilder, own_folder: Path) -> None:
        for name, why in _PROMPT_FILES.items():
            projects = builder.start.folder / ".pi" / name
            if builder.start.find(projects):
                builder.hide(own_folder / name, by=projects)
            else:
                builder.load(own_folder / name, why)
        _load_first(builder, _candidates(builder.start, own_folder), "user-wide instructions")

    def add_project_files(self, builder: ContextBuilder) -> None:
        start = builder.start
        for name, why in _PROMPT_FILES.items():
            builder.load(start.folder / ".pi" / name, f"{why}, if the project is trusted")
        replaced = _replaced_by_worktree(start)
        for folder in start.all_folders():
            candidates = _candidates(start, folder)
            if candidates and candidates[0] == replaced:
                builder.skip(replaced, "the worktree has its own copy")
            else:
                why = "project instructions" if start.is_in_repository(folder) else "instructions in a folder above"
                _load_first(builder, candidates, why)
        if not _candidates(start, start.folder):
            builder.skip_other_spellings(start.folder, SHARED_INSTRUCTIONS, "CLAUDE.md")


def _candidates(start: Start, folder: Path) -> list[Path]:
    """Return a folder's instruction files, with the one that it reads first."""
    return [folder / name for name in _BY_PREFERENCE if start.find(folder / name)]


def _load_first(builder: ContextBuilder, candidates: list[Path], why: str) -> None:
    """Load the first of some files, which hides the others."""
    if candidates:
        first, *others = candidates
        builder.load(first, why)
        for path in others:
            builder.hide(path, by=first)


def _replaced_by_worktree(start: Start) -> Path | None:
    """Return the main checkout's copy of a worktree's instructions, if that worktree lies inside the checkout."""
    top = start.git_top
    if top is None or start.main_checkout not in top.parents:
        return None
    own = _candidates(start, top)
    is_checkout = start.find(start.main_checkout / ".git/HEAD")  # and not a folder that holds a bare repository
    return start.main_checkout / own[0].name if own and is_checkout else None
