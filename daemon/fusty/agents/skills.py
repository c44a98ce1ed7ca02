"""Which skills an agent offers to the model."""

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fusty.agents.builder import ContextBuilder
from fusty.agents.context import ContextFile, Flaw, Kind, Loaded
from fusty.agents.skill_folders import SKILL_FILE, Skill, skills_in
from fusty.agents.skill_text import Fault
from fusty.agents.start import Start
from fusty.text.patterns import lazy

# The faults that leave an agent with no header at all.
UNREAD_HEADER = frozenset({Fault.UTF_16, Fault.NO_HEADER, Fault.HEADER_NOT_FIRST, Fault.HEADER_NOT_CLOSED})
# Those that a YAML parser refuses, unless the agent repairs the header first.
INVALID_YAML = frozenset({Fault.BROKEN_YAML, Fault.UNQUOTED_COLON, Fault.UNQUOTED_SYMBOL, Fault.REPEATED_KEY})
UNDESCRIBED = frozenset({Fault.NO_DESCRIPTION, Fault.EMPTY_DESCRIPTION})

# A folder in which skills are put out of use on purpose, or the `skills` of a package that was copied in whole.
_SET_ASIDE = lazy(r"(?i)[._].*|.*(?:archive|backup|deprecated|disabled|draft|example|template|unused).*|old|skills")


class Base(Enum):
    """What the path of a folder of skills starts from."""

    START = auto()  # the folder in which the agent is started
    UPWARD = auto()  # that, and each above it up to the top of the repository
    GIT_TOP = auto()
    OWN = auto()  # the agent's own folder
    HOME = auto()


class Place(Struct, frozen=True):
    """Where an agent looks for skills."""

    base: Base
    path: str


class Overflow(Enum):
    """What an agent does with more skills than its budget holds."""

    NAMES_FIRST = auto()  # all are named, and each description that still fits is added
    REST_BY_NAME = auto()  # from the first that does not fit, they are only named
    REST_DROPPED = auto()


class Listing(Struct, frozen=True, kw_only=True):
    """How an agent lists its skills for the model. Sizes are in characters."""

    markup: int  # around each skill's name and description
    has_descriptions: bool = True
    longest_description: int | None = None
    budget: int | None = None
    overflow: Overflow = Overflow.NAMES_FIRST


class _Offer(Struct, frozen=True):
    """A skill that is listed, and how much of that is its description."""

    entry: ContextFile
    description_length: int


class SkillRules(Struct, frozen=True, kw_only=True):
    """Where one agent looks for skills, and what it makes of their faults. Any fault not named here is harmless."""

    places: tuple[Place, ...]  # of two skills with one name, the earlier wins
    listing: Listing
    lost: frozenset[Fault] = frozenset()  # with these, the skill is not offered
    junk: frozenset[Fault] = frozenset()  # with these, a stray line or a part stands for its description
    obeys_manual: bool = False  # `disable-model-invocation` keeps a skill from the model
    looks_deeper: bool = False  # into folders that group skills
    looks_in_skills: bool = False  # into a skill's own folder, where samples may lie
    looks_in_hidden: bool = False  # into folders whose names start with a dot
    names_by_folder: bool = False  # whatever the header says
    keeps_namesakes: bool = False

    def add_skills(self, builder: ContextBuilder) -> None:
        """Add the skills of the project and of the person."""
        locations = builder.start.locations
        self._add(builder, self.places, builder.agent.folder(locations) if locations else None)

    def add_user_skills(self, builder: ContextBuilder) -> None:
        """Add the person's skills, for a start in the agent's own folder."""
        places = [place for place in self.places if place.base in (Base.OWN, Base.HOME)]
        self._add(builder, places, builder.start.folder)

    def listing_for(self, start: Start, own_folder: Path | None) -> Listing:
        """Return how it lists skills, which its settings may change."""
        return self.listing

    def takes_other_name(self, skill: Skill) -> bool:
        """Whether it takes a file for a skill, though that is not a SKILL.md in a folder of its own."""
        return False

    def is_manual(self, skill: Skill, start: Start) -> bool:
        """Whether the skill asks, in a way that this agent obeys, to be kept from the model."""
        return self.obeys_manual and Fault.MANUAL in skill.text.faults

    def _add(self, builder: ContextBuilder, places: Iterable[Place], own_folder: Path | None) -> None:
        start = builder.start
        tops = [base / place.path for place in places for base in _bases(place.base, start, own_folder)]
        skills = [skill for top in tops for skill in skills_in(start, top, with_samples=self.looks_in_skills)]
        if not skills:
            return
        listing = self.listing_for(start, own_folder)
        winners: dict[str, Skill] = {}
        taken: set[Path] = set()
        offers = []
        passed_over = []
        for skill in skills:
            if skill.file.real_path in taken:
                continue
            if refusal := self._out_of_reach(skill, start) or self._lost(skill):
                passed_over.append((skill, refusal))
                continue
            taken.add(skill.file.real_path)
            winner = winners.setdefault(self._name_of(skill), skill)
            if winner is not skill and not self.keeps_namesakes:
                builder.add(_entry(skill, Loaded.NEVER, f"{builder.name_of(winner.file.path)} has the same name"))
            elif self.is_manual(skill, start):
                builder.add(_entry(skill, Loaded.ON_DEMAND, Fault.MANUAL.cause, Flaw.MANUAL))
            else:
                offers.append(self._offer(skill, listing))
        for entry in _within_budget(offers, listing):
            builder.add(entry)
        for skill, refusal in passed_over:
            is_spare = refusal.flaw is Flaw.MISPLACED and self._name_of(skill) in winners
            builder.add(replace(refusal, flaw=None, right_path=None) if is_spare else refusal)

    def _name_of(self, skill: Skill) -> str:
        by_place = skill.folders[-1] if skill.folders else skill.file.path.stem
        return by_place if self.names_by_folder else skill.text.name or by_place

    def _out_of_reach(self, skill: Skill, start: Start) -> ContextFile | None:
        """Return the entry of a skill that the agent does not come upon, or None if it does."""
        path = skill.file.path
        if not self.looks_in_hidden and any(name.startswith(".") for name in skill.folders):
            return _entry(skill, Loaded.NEVER, "its folder is hidden")
        if len(skill.folders) > 1 and not self.looks_deeper:
            entry = _entry(skill, Loaded.NEVER, "a skill's folder must lie directly in the folder of skills")
            if any(map(_SET_ASIDE.fullmatch, skill.folders[:-1])):
                return entry
            # To move this file alone would part it from any that lie beside it.
            is_alone = start.names_in(path.parent) == [path.name]
            right_path = _if_free(skill, skill.folders[-1], start) if is_alone else None
            return replace(entry, flaw=Flaw.MISPLACED, right_path=right_path)
        if (skill.folders and path.name == SKILL_FILE) or self.takes_other_name(skill):
            return None
        if skill.folders:
            entry = _entry(skill, Loaded.NEVER, f"only the name {SKILL_FILE} is read", Flaw.MISNAMED)
            return replace(entry, right_path=path.with_name(SKILL_FILE)) if entry.flaw else entry
        entry = _entry(skill, Loaded.NEVER, f"a skill must be a {SKILL_FILE} in a folder of its own", Flaw.MISPLACED)
        folder_name = skill.text.name if path.name == SKILL_FILE else path.stem
        return replace(entry, right_path=_if_free(skill, folder_name, start))

    def _lost(self, skill: Skill) -> ContextFile | None:
        """Return the entry of a skill that the agent refuses, or None if it takes it."""
        faults = (Fault.LINKED, *skill.text.faults) if skill.is_linked else skill.text.faults
        fault = next((fault for fault in faults if fault in self.lost), None)
        return _entry(skill, Loaded.NEVER, fault.cause, fault.flaw) if fault else None

    def _offer(self, skill: Skill, listing: Listing) -> _Offer:
        entry = _entry(skill, Loaded.ON_DEMAND, "a skill")
        length = skill.text.description_length if listing.has_descriptions else 0
        longest = listing.longest_description
        fault = next((fault for fault in skill.text.faults if fault in self.junk), None)
        if fault and listing.has_descriptions:
            is_plain = fault in (Fault.UNQUOTED_HASH, Fault.EMPTY_DESCRIPTION)
            outcome = "" if is_plain else ", so a stray line stands for its description"
            entry = _entry(skill, Loaded.ON_DEMAND, fault.cause + outcome, fault.flaw)
        elif longest and length > longest:
            why = f"its description is cut off at {longest:,} characters"
            entry = _entry(skill, Loaded.ON_DEMAND, why, Flaw.LONG_DESCRIPTION)
            length = longest
        return _Offer(replace(entry, listed_characters=listing.markup + len(self._name_of(skill)) + length), length)


def _bases(base: Base, start: Start, own_folder: Path | None) -> list[Path]:
    match base:
        case Base.START:
            return [start.folder]
        case Base.UPWARD:
            return start.folders_from(start.git_top)[::-1]
        case Base.GIT_TOP:
            return [start.git_top or start.folder]
        case Base.OWN:
            return [own_folder] if own_folder else []
        case Base.HOME:
            return [start.locations.home] if start.locations else []


def _entry(skill: Skill, loaded: Loaded, why: str, flaw: Flaw | None = None) -> ContextFile:
    """Return a skill's entry. A sample was never meant to load, so it has no flaw."""
    return ContextFile(
        path=skill.file.path,
        real_path=skill.file.real_path,
        kind=Kind.SKILL,
        loaded=loaded,
        why=why,
        characters=skill.text.characters,
        flaw=None if skill.is_sample else flaw,
    )


def _if_free(skill: Skill, folder_name: str, start: Start) -> Path | None:
    """Return the path that a skill would have in a new folder of this name, if it can have that."""
    is_one_name = "/" not in folder_name and not folder_name.startswith(".")
    is_free = is_one_name and folder_name not in start.names_in(skill.top)
    return skill.top / folder_name / SKILL_FILE if is_free else None


def _within_budget(offers: list[_Offer], listing: Listing) -> Iterator[ContextFile]:
    """Yield each offer's entry, changed if the listing has no room for it."""
    if listing.budget is None:
        yield from (offer.entry for offer in offers)
        return
    room = listing.budget
    if listing.overflow is Overflow.NAMES_FIRST:
        room -= sum(offer.entry.listed_characters - offer.description_length for offer in offers)
    for offer in offers:
        name_length = offer.entry.listed_characters - offer.description_length
        match listing.overflow:
            case Overflow.NAMES_FIRST:
                fits = offer.description_length <= max(room, 0)
                room -= offer.description_length if fits else 0
            case Overflow.REST_BY_NAME:
                room -= offer.entry.listed_characters
                fits = room >= 0
            case Overflow.REST_DROPPED:
                room -= name_length
                fits = room >= 0
        if fits:
            yield offer.entry
        elif listing.overflow is Overflow.REST_DROPPED:
            why = "the list of skills is full"
            yield replace(offer.entry, loaded=Loaded.NEVER, why=why, flaw=Flaw.OVER_BUDGET, listed_characters=0)
        else:
            why = "the list of skills is full, so only its name is sent"
            yield replace(offer.entry, why=why, flaw=Flaw.OVER_BUDGET, listed_characters=name_length)
