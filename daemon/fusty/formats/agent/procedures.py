"""A project's skills, commands and subagent definitions, which are read for what they claim about the repository."""

from posixpath import basename

from msgspec.structs import replace

from fusty.agents import AGENTS
from fusty.formats.shared.ignores import ignores_in_text
from fusty.model import Document
from fusty.reading.reader import Reader
from fusty.text.patterns import lazy

# A skill that takes code from another branch speaks of the repository as it will be once that is done.
_BRINGS_IN_CODE = lazy(
    r"\bgit (?:show \S+:\S+ +>|checkout [\w/.-]+ -- |merge (?:--\S+ )*[\w-]+/(?!main|master|dev|trunk)\w)"
)


def read_procedures(reader: Reader) -> list[Document]:
    """Return the files in every agent's folders for these. A file that cannot be read is passed over in silence."""
    if reader.root.variant or reader.root.file:
        return []
    problems_before = len(reader.problems)
    skills = dict.fromkeys(folder for agent in AGENTS.values() for folder in agent.skill_folders)
    definitions = [folder for agent in AGENTS.values() for folder in agent.definition_folders]
    documents = reader.documents([path for folder in skills for path in reader.walk(folder)], _parse_skill)
    documents += reader.documents([path for folder in definitions for path in reader.walk(folder)], _parse_definition)
    del reader.problems[problems_before:]
    return documents


def _parse_skill(path: str, text: str) -> Document:
    """Parse a file of a skill. Those beside SKILL.md are mostly samples and other projects' manuals."""
    is_elsewhere = basename(path) != "SKILL.md" or bool(_BRINGS_IN_CODE.search(text))
    ignores = ignores_in_text(text)
    return Document(path=path, role="other", ignores=ignores, describes_present=True, is_often_borrowed=is_elsewhere)


def _parse_definition(path: str, text: str) -> Document:
    return replace(_parse_skill(path, text), is_often_borrowed=True)
