"""Skills, commands and subagent definitions: where they lie, and the little parsing that they need.

A project may have hundreds, so each is one entry, named by its path, and is outlined only if it may have links.
"""

import os
from collections.abc import Iterable
from functools import cache
from posixpath import basename, dirname, splitext

from msgspec.structs import replace

from fusty.agents import AGENTS
from fusty.agents.skill_folders import SKILL_FILE
from fusty.formats.agent import layout
from fusty.formats.shared.ignores import ignores_in_text
from fusty.model import Document, Entry, Link, Role, Root, Shape
from fusty.reading.reader import Parser, Reader
from fusty.text.markdown import outline
from fusty.text.patterns import lazy
from fusty.text.source import count_lines

OWN_SKILLS = ("fusty-audit", "fusty-tidy")  # fusty writes and removes these, so they are nobody's knowledge
DEFINITION_SUFFIXES = (".md", ".toml")

# A skill that takes code from another branch speaks of the repository as it will be once that is done.
_BRINGS_IN_CODE = lazy(
    r"git (?:show \S+:\S+ +>|checkout [\w/.-]+ -- |merge (?:--\S+ )*[\w-]+/(?!main|master|dev|trunk)\w)"
)
_MAY_LINK_TO_A_FILE = lazy(r"\]\((?!https?:|#)")
_BEARS_ON_LINKS = lazy(r"\]\((?!https?:|#)|```|~~~|<!--|-->")  # a link, or the edge of a fence or a comment


def skill_folders(root: Root) -> list[str]:
    """Return the folders of a root that hold a folder for each skill."""
    if layout.is_user_wide(root):
        return ["skills"]
    if not layout.is_projects_own(root):
        return []
    return list(dict.fromkeys(folder for agent in AGENTS.values() for folder in agent.skill_folders))


def _definition_folders(root: Root) -> list[str]:
    """Return the folders of a root that hold commands and subagents. An agent's own has them by the same names."""
    in_project = [folder for agent in AGENTS.values() for folder in agent.definition_folders]
    if layout.is_user_wide(root):
        return list(dict.fromkeys(map(basename, in_project)))
    return list(dict.fromkeys(in_project)) if layout.is_projects_own(root) else []


def folders_of(root: Root) -> list[str]:
    """Return all the folders in which a root's skills, commands and subagents are looked for."""
    return skill_folders(root) + _definition_folders(root)


def paths_in(reader: Reader) -> list[str]:
    """Return the paths of a root's skills, the files beside them, and its commands and subagents."""
    root = reader.root
    problems_before = len(reader.problems)
    paths = []
    for folder in skill_folders(root):
        paths += [path for path in reader.walk(folder) if not _is_fustys(path)]
    for folder in _definition_folders(root):
        paths += reader.walk(folder, DEFINITION_SUFFIXES)
    del reader.problems[problems_before:]
    if layout.is_projects_own(root):
        paths += [path for path in reader.surroundings.in_nested_folders(root.path) if not layout.is_rule(root, path)]
    return paths


def _is_fustys(path: str) -> bool:
    return basename(dirname(path)) in OWN_SKILLS


def read(reader: Reader, paths: Iterable[str], taken: Iterable[Document]) -> list[Document]:
    """Return the documents at these paths, less those that are `taken` or another root's, under whatever name.

    One that cannot be read is passed over in silence: installers leave links to nothing, and `never-loaded` has those.
    """
    real_folder = cache(lambda folder: os.path.realpath(reader.absolute(folder)))

    def real_path(path: str) -> str:
        return f"{real_folder(dirname(path))}/{basename(path)}"

    def is_behind_a_link(path: str) -> bool:
        return real_path(path) != f"{real_folder('')}/{path}"

    problems_before = len(reader.problems)
    taken_paths = {real_path(document.path) for document in taken}
    shared = _shared_elsewhere(reader)
    documents = []
    # Real files come first, so that a finding names the file and not a link to it.
    for path in sorted(dict.fromkeys(paths), key=is_behind_a_link):
        real = real_path(path)
        if real not in taken_paths and not real.startswith(shared) and not _is_fustys(path):
            documents += reader.documents([path], parser_for(reader.root, path) or _parse_beside_skill)
    del reader.problems[problems_before:]
    return documents


def _shared_elsewhere(reader: Reader) -> tuple[str, ...]:
    """Return the real path of the skills that all agents share, if this is one agent's root, which may link to them."""
    locations = reader.surroundings.locations
    if locations is None or reader.root.variant not in AGENTS:
        return ()
    shared = layout.shared_root(locations).path / "skills"
    real = os.path.realpath(shared)
    # The link may as well lead the other way, and then the files are this root's.
    is_own = real == os.path.realpath(reader.root.path) + "/skills"
    return () if is_own else (f"{real}/",)


def parser_for(root: Root, path: str) -> Parser[Document] | None:
    """Return the parser for a file, by its path alone, or None if it is no part of a skill, command or subagent."""
    if basename(path) == SKILL_FILE and (layout.is_projects_own(root) or layout.is_user_wide(root)):
        return _parse_skill
    if _lies_in(root, path, skill_folders(root)):
        return _parse_beside_skill
    # A folder of commands that lies among an agent's rules is read with those.
    is_definition = _lies_in(root, path, _definition_folders(root)) and not layout.is_rule(root, path)
    return _parse_definition if is_definition else None


def _lies_in(root: Root, path: str, folders: list[str]) -> bool:
    """Whether a file is in one of these folders: at the top of its root, or in a project also in any package."""
    if layout.is_projects_own(root):
        return layout.is_in_any(path, folders)
    return path.partition("/")[0] in folders


def noun_for(root: Root, path: str) -> str:
    """Return what a nudge calls a file of a skill, a command or a subagent, or "" for any other file."""
    parser = parser_for(root, path)
    if parser is _parse_definition:
        return f"a {_type_of_definition(path)}"
    return "a skill" if parser else ""


def _type_of_definition(path: str) -> str:
    is_subagent = layout.is_in_any(path, ["agents", "agent"]) and not layout.is_in_any(path, ["commands"])
    return "subagent" if is_subagent else "command"


def _parse_skill(path: str, text: str) -> Document:
    document = _parse(path, text, role="procedure", title=basename(dirname(path)), entry_type="skill")
    return replace(document, is_often_borrowed=bool(_BRINGS_IN_CODE.search(text)))


def _parse_beside_skill(path: str, text: str) -> Document:
    """Parse another file of a skill. These are mostly samples and other projects' manuals."""
    return _parse(path, text, role="note", title=splitext(basename(path))[0], entry_type="skill")


def _parse_definition(path: str, text: str) -> Document:
    """Parse a command or a subagent. Most come from collections that were written for any project."""
    title = basename(path).partition(".")[0]
    return _parse(path, text, role="procedure", title=title, entry_type=_type_of_definition(path))


def _parse(path: str, text: str, *, role: Role, title: str, entry_type: str) -> Document:
    entry = Entry(path=path, line=1, end=count_lines(text), title=title, type=entry_type, shape=Shape.FILE)
    return Document(
        path=path,
        role=role,
        entries=(entry,),
        links=_links_in(text),
        ignores=ignores_in_text(text),
        describes_present=True,
        is_often_borrowed=True,
    )


def _links_in(text: str) -> tuple[Link, ...]:
    """Return a text's links to files. A manual is long, so all lines that have no bearing on those are blanked."""
    if not _MAY_LINK_TO_A_FILE.search(text):
        return ()
    lines = [line.lstrip() if _BEARS_ON_LINKS.search(line) else "" for line in text.split("\n")]
    return tuple(link for link in outline("\n".join(lines), brief=True).links if link.kind == "path")
