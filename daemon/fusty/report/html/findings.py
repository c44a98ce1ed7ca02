"""Gathering a project's findings for the report: in groups, each with what to do about it."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from fusty.checks.remedies import remedies_of
from fusty.delivery.lines import NudgeLine, answered_alone, lines_of, sentence_of
from fusty.delivery.policy import Policy, day_of
from fusty.delivery.wording import Wording
from fusty.model import Finding, Level, short_id
from fusty.operations.project_status import line_alone
from fusty.report.context import Namer
from fusty.report.html import view
from fusty.report.terminal import finding_text
from fusty.scan import Scan
from fusty.store.state import Answer

_FEWEST_FINDINGS_TO_FILTER = 4
_MOST_ROWS_TO_START_OPEN = 5
_ANSWER_WORDS = {"snooze": "snoozed", "accept": "accepted"}


def finding_list(scan: Scan, policy: Policy, wording: Wording, name: Namer) -> view.FindingList:
    """Return every finding of a scan in its group: the worst first, and last those that the person has answered."""
    grouper = _Grouper(scan, policy, wording, name)
    groups = [grouper.group(line, answer) for line, answer in _answered_lines(scan.findings, policy)]
    groups.sort(key=lambda group: (bool(group.answer), -group.level))
    by_level: Counter[Level] = Counter()
    by_check: Counter[str] = Counter()
    by_standing: Counter[str] = Counter()
    for group in groups:
        by_level[group.level] += len(group.rows)
        by_check[group.check] += len(group.rows)
        by_standing[group.answer or str(group.level)] += len(group.rows)
    return view.FindingList(
        groups=groups,
        total=by_level.total(),
        count_by_level=dict(sorted(by_level.items(), reverse=True)),
        count_by_check=dict(sorted(by_check.items())),
        count_by_standing=by_standing,
        has_filters=by_level.total() >= _FEWEST_FINDINGS_TO_FILTER,
    )


def answer_to(line: NudgeLine, policy: Policy) -> Answer | None:
    """Return how the person answered a line or its whole check. Nothing quietens a loss that still stands."""
    answers = policy.throttle.answers
    return None if line.is_loss else answers.get(line.id) or answers.get(line.check)


def answer_word(answer: Answer) -> str:
    """Return what an answer did, such as "snoozed"."""
    return _ANSWER_WORDS[answer.kind]


def _answered_lines(findings: Sequence[Finding], policy: Policy) -> Iterator[tuple[NudgeLine, Answer | None]]:
    """Yield lines that hold each finding once: those that a nudge would have, and then more for the rest.

    A nudge's line leaves out a finding that was answered by itself, and a minor one among worse ones.
    """
    placed: set[str] = set()
    for line in policy.lines(findings):
        placed.update(finding.id for finding in line.findings)
        yield line, answer_to(line, policy)
    answers = policy.throttle.answers
    answered_ids = answered_alone(findings, answers)
    rest: defaultdict[tuple[Answer | None, Level], list[Finding]] = defaultdict(list)
    for finding in findings:
        if not sentence_of(finding):
            yield line_alone(finding), None
        elif finding.id not in placed:
            answer = answers[answered_ids[finding.id]] if finding.id in answered_ids else None
            rest[answer, finding.level].append(finding)
    for (answer, _), alike in rest.items():
        yield from ((line, answer) for line in lines_of(alike))


class _Grouper:
    """Puts the lines of one scan into words."""

    def __init__(self, scan: Scan, policy: Policy, wording: Wording, name: Namer) -> None:
        self._answers = policy.throttle.answers
        self._scope_key = scan.scope.key
        self._wording = wording
        self._file_name = cache(lambda root, path: name(Path(os.path.normpath(os.path.join(root, path)))))

    def group(self, line: NudgeLine, answer: Answer | None) -> view.FindingGroup:
        """Return the group that shows a line's findings."""
        remedies = remedies_of(line.findings, most=1)
        has_one_remedy = len(remedies) == 1
        remedy = remedies[0] if has_one_remedy else "Each finding says what it needs."
        rows = [self._row(finding, with_remedy=not has_one_remedy) for finding in line.findings]
        return view.FindingGroup(
            anchor=f"findings-{short_id(self._scope_key)}-{line.first.id}",
            level=line.level,
            check=line.check,
            headline=self._headline(line),
            next_step=self._way_back(line) if answer else _next_step(line, remedy),
            is_sum_of_minor_points=all(finding.level < line.level for finding in line.findings),
            answer=answer_word(answer) if answer else "",
            answer_until=day_of(answer.until) if answer and answer.until else None,
            rows=rows,
            starts_open=line.level > Level.INFO and not answer and len(rows) <= _MOST_ROWS_TO_START_OPEN,
        )

    def _headline(self, line: NudgeLine) -> str:
        """Return what is wrong, in a sentence that can stand far from its findings."""
        first = line.first
        if len(line.findings) == 1:
            return first.message if first.path in first.message else finding_text(first)
        if first.brief:
            return f"{self._wording.text_for_person(line)}."
        return self._wording.text(line)

    def _way_back(self, line: NudgeLine) -> str:
        """Return how to take back the answer to a line, which `fusty review` passes over until then."""
        name = line.check if line.check in self._answers else line.first.id
        return f"`fusty resume {name}` takes that back."

    def _row(self, finding: Finding, *, with_remedy: bool) -> view.FindingRow:
        file = self._file_name(finding.root, finding.path)
        return view.FindingRow(
            id=finding.id,
            place=f"{file}:{finding.line}" if finding.line else file,
            message=finding.message,
            evidence=finding.evidence,
            remedy=finding.remedy if with_remedy else "",
        )


def _next_step(line: NudgeLine, remedy: str) -> str:
    """Return what to do about a line. For one that could be a nudge, that always names a command."""
    fixable = sum(finding.has_safe_fix for finding in line.findings)
    if fixable == len(line.findings):
        return f"Run `fusty fix`, which mends {'it' if fixable == 1 else 'them all'}."
    if fixable:
        return f"Run `fusty fix`, which mends {fixable:,} of them, and then `fusty review`."
    if "`fusty " in remedy or line.level == Level.INFO:
        return remedy.replace("`fusty accept ID`", f"`fusty accept {line.id}`")
    return f"{remedy} `fusty review` takes you through it."
