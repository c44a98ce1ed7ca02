"""Writing a file in Claude Code's memory of a project, with its line in the index there."""

from pathlib import Path

from fusty.agents.base import MEMORY_INDEX
from fusty.agents.claude import ClaudeCode
from fusty.operations.aria import entry_text
from fusty.operations.aria.audit_run import AuditRun
from fusty.operations.aria.idea_destinations import listed_project
from fusty.operations.aria.tally import LogField
from fusty.operations.plans import MemoryType
from fusty.text.frontmatter import scalar
from fusty.text.words import shorten, slug

_DESCRIPTION_WIDTH = 120


def file_for(audit: AuditRun, project: str | None, memory_type: MemoryType, title: str) -> Path:
    """Return the file for a new memory of a project in ARIA's settings, or else of the one that the person is in."""
    folder = audit.folder
    listed = listed_project(project, folder) if project else None
    checkout = folder.snapshot.reader.surroundings.main_checkout(listed or folder.catalogue.folder)
    if project and not listed and checkout.name != project:
        cause = f"ARIA's projects_list leads to no folder for `{project}`"
        audit.draft.notes.append(f"{cause}, so this goes to the memory of {checkout}.")
    memory = ClaudeCode().memory_folder(folder.locations, checkout)
    return audit.draft.unused_path(memory / f"{memory_type}_{slug(title).replace('-', '_')}.md")


def write(audit: AuditRun, file: Path, memory_type: MemoryType, title: str, body: str) -> None:
    """Write a memory, and list it in the index beside it."""
    draft = audit.draft
    description = shorten(entry_text.first_line(body) or title, _DESCRIPTION_WIDTH)
    front_matter = f"---\nname: {scalar(title)}\ndescription: {scalar(description)}\ntype: {memory_type}\n---"
    draft.append(file, body, header=front_matter)

    index = file.parent / MEMORY_INDEX
    if not draft.exists(index):
        draft.create(index, b"")
    link_text = title.replace("[", "").replace("]", "")
    row = f"- [{link_text}]({file.name}) — {description}"
    draft.rewrite(index, lambda source: source.insert(len(source.lines) + 1, row))
    audit.tally.add(LogField.MEMORY, file.name)
