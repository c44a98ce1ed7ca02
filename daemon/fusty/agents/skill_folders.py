"""Finding the files in a folder of skills that are skills, or were meant to be. One search serves every agent."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from fusty.agents.skill_text import SkillText, read_skill
from fusty.agents.start import FoundFile, Start

SKILL_FILE = "SKILL.md"
_ABOUT_THE_SKILLS = ("readme.md", "index.md")
_DEEPEST = 6
_MOST_FOLDERS = 2000


class Skill(Struct, frozen=True, kw_only=True):
    """A file in a folder of skills."""

    file: FoundFile
    text: SkillText
    top: Path  # the folder of skills
    folders: tuple[str, ...]  # those between `top` and the file: one, where all is well
    is_linked: bool  # the file itself is a symbolic link
    is_sample: bool  # it lies within another skill's folder


def skills_in(start: Start, top: Path, *, with_samples: bool) -> list[Skill]:
    """Return the skills in a folder, in order. Only `with_samples` is a skill's own folder searched for more."""
    return start.once((skills_in, top, with_samples), lambda: list(_search(start, top, with_samples=with_samples)))


def _search(start: Start, top: Path, *, with_samples: bool) -> Iterator[Skill]:
    waiting = [(top, False)]
    for _ in range(_MOST_FOLDERS):
        if not waiting:
            return
        folder, is_in_skill = waiting.pop()
        below = start.folders_in(folder)
        depth = len(folder.parts) - len(top.parts)
        names = _skill_names(start.names_in(folder), is_top=depth == 0)
        for name in names:
            if skill := _skill_at(start, folder / name, top, is_sample=is_in_skill):
                yield skill
        is_in_skill = is_in_skill or (depth > 0 and bool(names))
        if depth < _DEEPEST and (with_samples or not is_in_skill):
            waiting += [(child, is_in_skill) for child in reversed(below)]


def _skill_names(names: list[str], *, is_top: bool) -> list[str]:
    """Return those of a folder's names that may be meant as a skill."""
    if is_top:
        return [name for name in names if name.endswith(".md") and name.lower() not in _ABOUT_THE_SKILLS]
    if SKILL_FILE in names:
        return [SKILL_FILE]
    return [name for name in names if name.lower() == SKILL_FILE.lower()]


def _skill_at(start: Start, path: Path, top: Path, *, is_sample: bool) -> Skill | None:
    file = start.once((_skill_at, path), lambda: start.find(path))
    if not file:
        return None
    text = start.once((read_skill, file.real_path), lambda: start.parse(file, read_skill))
    text = text or SkillText(characters=file.size)
    folders = path.parts[len(top.parts) : -1]
    # Beside the skills' folders, a file is only notes unless it has a skill's header.
    if not folders and not (text.name and text.description_length):
        return None
    is_linked = file.real_path != path and path.is_symlink()
    return Skill(file=file, text=text, top=top, folders=folders, is_linked=is_linked, is_sample=is_sample)
