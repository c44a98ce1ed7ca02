"""Naming an ADR in its folder's own numbering, and laying out a decision in an ADR's sections."""

import re
from pathlib import Path

from fusty.operations.aria import entry_text
from fusty.operations.aria.audit_run import AuditRun
from fusty.text.markdown import outline
from fusty.text.words import slug

_NUMBER_IN_YEAR = re.compile(r"(?P<year>\d{4})-(?P<number>\d{3})-")
_PLAIN_NUMBER = re.compile(r"(?P<number>0\d{3}|\d{1,3})-(?!\d\d-)")  # but not the start of a date
_USUAL_DIGITS = 3
# The labels whose text goes in each section. Text under any other stays with what is above it.
_SECTIONS = {
    "Context": ("context", "why", "rationale", "motivation"),
    "Decision": ("decision", "proposal"),
    "Alternatives Considered": ("alternatives", "alternatives considered"),
    "Consequences": ("consequences",),
}
_SECTION_OF_LABEL = {label: section for section, labels in _SECTIONS.items() for label in labels}


def file_for(audit: AuditRun, project: str | None, title: str) -> Path:
    """Return the file for a new ADR.

    ARIA numbers them `YYYY-NNN` across projects and `NNN` within one. A folder that has only the other kind keeps it.
    """
    folder = audit.file(f"projects/{project}/decisions" if project else "decisions")
    names = [file.name for file in (*folder.glob("*.md"), *audit.draft.paths) if file.parent == folder]
    yearly = [match for name in names if (match := _NUMBER_IN_YEAR.match(name))]
    plain = [match["number"] for name in names if (match := _PLAIN_NUMBER.match(name))]
    is_yearly = bool(yearly) if bool(yearly) != bool(plain) else not project
    if is_yearly:
        year = str(audit.today.year)
        number = f"{year}-{_number_after([match['number'] for match in yearly if match['year'] == year])}"
    else:
        number = _number_after(plain)
    return folder / f"{number}-{slug(title)}.md"


def _number_after(taken: list[str]) -> str:
    highest = max(taken, key=int, default="0" * _USUAL_DIGITS)
    return str(int(highest) + 1).zfill(len(highest))


def in_sections(body: str, occasion: str) -> str:
    """Return a decision under an ADR's headings, unless it has its own. `occasion` stands in for a missing context."""
    found = outline(body)
    if any(heading.level <= 2 and not heading.underlined for heading in found.headings):
        return body
    literal = found.literal_lines()
    headings = {heading.line: heading.title.lower() for heading in found.headings if not heading.underlined}
    lines: dict[str, list[str]] = {section: [] for section in _SECTIONS}
    section = "Decision"
    for number, line in enumerate(body.split("\n"), 1):
        if headings.get(number) in _SECTION_OF_LABEL:
            section = _SECTION_OF_LABEL[headings[number]]
            continue
        if number in headings:
            section = "Decision"
        label = None if number in literal else entry_text.LABEL.match(line)
        if label and entry_text.name_of(label) in _SECTION_OF_LABEL:
            section = _SECTION_OF_LABEL[entry_text.name_of(label)]
            line = line[label.end() :]
        starts_paragraph = label is not None or number in headings
        if starts_paragraph and lines[section] and lines[section][-1]:
            lines[section].append("")
        lines[section].append(line)
    texts = {section: "\n".join(of_section).strip() for section, of_section in lines.items()}
    texts["Context"] = texts["Context"] or occasion
    return "\n\n".join(f"## {section}\n\n{text}" for section, text in texts.items() if text)
