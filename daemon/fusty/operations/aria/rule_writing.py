"""Adding a rule to a file of rules. Of the person's own, ARIA loads only the headings that start `### U`."""

import re
from datetime import date
from pathlib import Path

from fusty.formats.aria import layout
from fusty.operations.aria import note_writing
from fusty.operations.aria.audit_run import AuditRun
from fusty.operations.aria.note_writing import UPDATED_LABEL
from fusty.operations.aria.tally import LogField
from fusty.text.markdown import atx_heading, outline
from fusty.text.source import Source

_NUMBER = re.compile(r"(?:Rule )?(?P<series>U?)(?P<number>\d{1,4})(?:[.:]| [—-]|$) *")
_LOWEST_TITLE_LEVEL = 4  # an entry's own headings are lowered below this
_PLACEHOLDER = re.compile(r"[*_]*(?:\((?:none|no rules) yet\b.*\)|(?:none|no rules) yet\.?)[*_]*", re.IGNORECASE)


def file_for(audit: AuditRun, project: str | None) -> Path:
    """Return the file of a project's rules, or of the person's own."""
    return audit.file(f"projects/{project}/rules/working-rules.md" if project else layout.USER_RULES)


def add(audit: AuditRun, file: Path, title: str, body: str) -> None:
    """Add a rule under the file's next number. A heading at the top of the body is its title."""
    draft = audit.draft
    exists = draft.exists(file)
    audit.log_file(LogField.EXTENDED_FILES if exists else LogField.NEW_FILES, file)
    if not exists:
        draft.append(file, f"# Rules\n\n{UPDATED_LABEL} {audit.today}")
    first_line, _, below = body.strip().partition("\n")
    heading = atx_heading(first_line, 1)
    if heading and heading.level <= _LOWEST_TITLE_LEVEL:
        title = heading.title
        body = below
    series = "U" if file == file_for(audit, project=None) else ""
    draft.rewrite(file, lambda source: _with_rule(source, series, title, body.strip()))
    draft.rewrite(file, lambda source: _redated(source, audit.today))


def _with_rule(source: Source, series: str, title: str, body: str) -> Source:
    heading = f"### {_numbered(title, series, _numbers_taken(source, series))}"
    return note_writing.extended(_without_placeholder(source), f"{heading}\n\n{body}".strip())


def _numbers_taken(source: Source, series: str) -> set[int]:
    """Return the numbers of a series that the file's headings have. A retired rule keeps its number."""
    matches = (_NUMBER.match(heading.title) for heading in outline(source.text).headings)
    return {int(match["number"]) for match in matches if match and match["series"] == series}


def _numbered(title: str, series: str, taken: set[int]) -> str:
    """Return a title with the next number, or with its own if that is free. A project's rules may have no numbers."""
    if not series and not taken:
        return title
    number = max(taken, default=0) + 1
    own = _NUMBER.match(title)
    if own and own["series"] == series and (series or "." in own[0]):  # "404: retry" has no number
        title = title[own.end() :]
        if int(own["number"]) not in taken:
            number = int(own["number"])
    return f"{series}{number}. {title}"


def _without_placeholder(source: Source) -> Source:
    for number, line in enumerate(source.lines, 1):
        if _PLACEHOLDER.fullmatch(line.strip()):
            return source.splice(number, number)
    return source


def _redated(source: Source, today: date) -> Source:
    return note_writing.dated(source, today) if UPDATED_LABEL in source.text else source
