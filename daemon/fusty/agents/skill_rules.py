"""How each agent finds skills."""

from pathlib import Path

from msgspec.structs import replace

from fusty.agents.settings import AgentSettings, SettingsParser, parse_json, parse_toml
from fusty.agents.skill_folders import Skill
from fusty.agents.skill_text import LONGEST_DESCRIPTION, Fault
from fusty.agents.skills import INVALID_YAML, UNDESCRIBED, UNREAD_HEADER, Base, Listing, Overflow, Place, SkillRules
from fusty.agents.start import Start
from fusty.text.patterns import lazy


def _setting(start: Start, paths: list[Path], parser: SettingsParser, key: str) -> object:
    """Return a setting from the first of these files that has it."""
    for path in paths:
        file = start.find(path)
        value = ((file and start.parse(file, parser)) or AgentSettings()).get(key)
        if value is not None:
            return value
    return None


class _ClaudeSkills(SkillRules, frozen=True, kw_only=True):
    """Claude Code gives its list of skills a share of the context window, and its own skills come first."""

    window: int = 3_000_000  # characters, with its default model
    default_share: float = 0.01
    built_in: int = 6300

    def listing_for(self, start: Start, own_folder: Path | None) -> Listing:
        files = [start.folder / ".claude/settings.local.json", start.folder / ".claude/settings.json"]
        if own_folder:
            files.append(own_folder / "settings.json")
        share = _setting(start, files, parse_json, "skillListingBudgetFraction")
        if not isinstance(share, int | float) or not 0 < share <= 1:
            share = self.default_share
        return replace(self.listing, budget=int(self.window * share) - self.built_in)


CLAUDE = _ClaudeSkills(
    places=(Place(Base.OWN, "skills"), Place(Base.UPWARD, ".claude/skills")),
    listing=Listing(markup=5, longest_description=1536),
    junk=UNREAD_HEADER | UNDESCRIBED | {Fault.BROKEN_YAML, Fault.LIST_AS_DESCRIPTION, Fault.UNQUOTED_HASH},
    obeys_manual=True,
    looks_in_hidden=True,
    names_by_folder=True,
)

_NO_IMPLICIT_USE = lazy(r"(?m)^[ \t]+allow_implicit_invocation:[ \t]*false\b")


def _forbids_implicit_use(data: bytes) -> bool:
    return bool(_NO_IMPLICIT_USE.search(data.decode(errors="replace")))


class _CodexSkills(SkillRules, frozen=True, kw_only=True):
    """Codex sends descriptions only if a feature is switched off, and takes a skill's policy from a file beside it."""

    def listing_for(self, start: Start, own_folder: Path | None) -> Listing:
        files = [own_folder / "config.toml"] if own_folder else []
        omits = _setting(start, files, parse_toml, "features.omit_skill_descriptions")
        return replace(self.listing, has_descriptions=omits is False)

    def is_manual(self, skill: Skill, start: Start) -> bool:
        folder = skill.file.path.parent
        policy = start.find(folder / "agents/openai.yaml") if "agents" in start.names_in(folder) else None
        return bool(policy and start.parse(policy, _forbids_implicit_use))


CODEX = _CodexSkills(
    places=(
        Place(Base.UPWARD, ".codex/skills"),
        Place(Base.UPWARD, ".agents/skills"),
        Place(Base.OWN, "skills"),
        Place(Base.HOME, ".agents/skills"),
    ),
    listing=Listing(markup=32, longest_description=LONGEST_DESCRIPTION, budget=21_000, overflow=Overflow.REST_DROPPED),
    lost=UNREAD_HEADER
    | UNDESCRIBED
    | {Fault.LINKED, Fault.BYTE_ORDER_MARK, Fault.BROKEN_YAML, Fault.LIST_AS_DESCRIPTION, Fault.LONG_NAME},
    junk=frozenset({Fault.UNQUOTED_HASH}),
    looks_deeper=True,
    looks_in_skills=True,
    keeps_namesakes=True,
)

GEMINI = SkillRules(
    places=(
        Place(Base.START, ".agents/skills"),
        Place(Base.START, ".gemini/skills"),
        Place(Base.HOME, ".agents/skills"),
        Place(Base.OWN, "skills"),
    ),
    listing=Listing(markup=150),
    lost=(UNREAD_HEADER - {Fault.UTF_16}) | {Fault.NO_DESCRIPTION, Fault.NO_NAME},
    junk=frozenset({Fault.EMPTY_DESCRIPTION, Fault.UNQUOTED_HASH}),
)

COPILOT = SkillRules(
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
    | {Fault.LIST_AS_HINT, Fault.LIST_AS_DESCRIPTION, Fault.EMPTY_DESCRIPTION, Fault.LONG_DESCRIPTION, Fault.LONG_NAME},
    junk=frozenset({Fault.NO_DESCRIPTION, Fault.UNQUOTED_HASH}),
    obeys_manual=True,
    looks_deeper=True,
)

OPENCODE = SkillRules(
    places=(
        Place(Base.UPWARD, ".opencode/skills"),
        Place(Base.UPWARD, ".opencode/skill"),
        Place(Base.UPWARD, ".agents/skills"),
        Place(Base.UPWARD, ".claude/skills"),
        Place(Base.OWN, "skills"),
        Place(Base.OWN, "skill"),
        Place(Base.HOME, ".opencode/skills"),
        Place(Base.HOME, ".agents/skills"),
        Place(Base.HOME, ".claude/skills"),
    ),
    listing=Listing(markup=150),
    lost=UNREAD_HEADER
    | UNDESCRIBED
    | (INVALID_YAML - {Fault.UNQUOTED_COLON})
    | {Fault.LIST_AS_DESCRIPTION, Fault.NO_NAME},
    junk=frozenset({Fault.UNQUOTED_HASH}),
    looks_deeper=True,
    looks_in_skills=True,
)


class _PiSkills(SkillRules, frozen=True, kw_only=True):
    """pi takes a file of any name: at the top of its own folders of skills, and below the top of the shared ones."""

    def takes_other_name(self, skill: Skill) -> bool:
        is_shared = skill.top.parent.name == ".agents"
        return bool(skill.folders) == is_shared


PI = _PiSkills(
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

QWEN = SkillRules(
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

CLINE = SkillRules(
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

# Its docs do not say what becomes of a faulty header, so none is held against a skill.
CURSOR = SkillRules(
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

KIRO = SkillRules(
    places=(Place(Base.START, ".kiro/skills"), Place(Base.OWN, "skills")),
    listing=Listing(markup=0),
    lost=UNREAD_HEADER | UNDESCRIBED | {Fault.NO_NAME},
)
