"""Findings for a person at a terminal, grouped by root, with long lists rolled up."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime

from click import style

from fusty.delivery.lines import NudgeLine
from fusty.model import Finding, Level, Root
from fusty.scan import Scan
from fusty.settings.layers import Layered
from fusty.system.locations import Locations
from fusty.text.words import plural, printable

COLOURS = {Level.INFO: "blue", Level.NOTICE: "yellow", Level.WARNING: "magenta", Level.URGENT: "red"}
_NOUNS = {"decisions": "decision", "learnings": "learning", "entries": "entry", "backlog": "backlog entry"}
_INDENT = " " * 10


def dim(text: str) -> str:
    return style(printable(text), dim=True)


def level_label(level: Level) -> str:
    return style(f"{level!s:<7}", fg=COLOURS[level], bold=level >= Level.WARNING)


def counts_text(counts: dict[str, int]) -> str:
    nouns = {name: _NOUNS.get(name, name.replace("_", " ").removesuffix("s")) for name in counts}
    return ", ".join(plural(count, nouns[name]) for name, count in counts.items()) or "not read"


def root_summary(root: Root, counts: dict[str, int]) -> str:
    where = root.name.partition(":")[2]
    return f"{root.format}{'' if where == '.' else f' {where}'}: {counts_text(counts)}"


def root_heading(root: Root, counts: dict[str, int], locations: Locations) -> str:
    name = style(printable(locations.abbreviate(root.location)), bold=True)
    return f"{name}  {dim(f'{root.format}: {counts_text(counts)}')}"


def line_heading(line: NudgeLine, locations: Locations) -> str:
    where = dim(f"[{line.id}] in {locations.abbreviate(line.first.root)}")
    return f"{level_label(line.level)} {style(line.check, bold=True)} {where}"


def sentence(finding: Finding) -> str:
    """The message, led by its place unless it already names it."""
    where = finding.path + (f":{finding.line}" if finding.line else "")
    if finding.message.startswith(finding.path):
        return printable(where + finding.message[len(finding.path) :])
    return printable(finding.message if finding.path == "." else f"{where}: {finding.message}")


def setting_text(finding: Finding, settings: Layered | None, locations: Locations) -> str:
    if not finding.setting or not settings:
        return ""
    return f"{finding.setting}, from {locations.abbreviate(settings.source_of(finding.setting))}"


def findings_text(scans: Sequence[Scan], locations: Locations, *, everything: bool) -> Iterator[str]:
    hidden = 0
    for scan in scans:
        by_root: dict[str, list[Finding]] = {snapshot.root.name: [] for snapshot in scan.snapshots}
        for finding in scan.findings:
            by_root.setdefault(finding.root_name, []).append(finding)
        snapshots = {snapshot.root.name: snapshot for snapshot in scan.snapshots}
        for name, findings in by_root.items():
            if snapshot := snapshots.get(name):
                yield root_heading(snapshot.root, snapshot.parsed.counts, locations)
            else:
                yield style(printable(locations.abbreviate(findings[0].root)), bold=True)
            groups: dict[tuple[Level, str], list[Finding]] = {}
            for finding in sorted(findings, key=lambda finding: -finding.level):
                groups.setdefault((finding.level, finding.check), []).append(finding)
            for (level, _), group in groups.items():
                examples = 2 if level else 1
                shown = len(group) if everything or len(group) <= 3 else examples
                hidden += len(group) - shown
                yield from _group_text(group, shown, snapshot.settings if snapshot else None, locations)
            yield ""
    yield summary([finding for scan in scans for finding in scan.findings]) + (
        dim(f" {hidden:,} are rolled up; --all lists them.") if hidden else ""
    )


def _group_text(group: list[Finding], shown: int, settings: Layered | None, locations: Locations) -> Iterator[str]:
    first = group[0]
    yield f"  {level_label(first.level)} {style(first.check, bold=True)}" + (f" ({len(group):,})" if group[1:] else "")
    for finding in group[:shown]:
        evidence = "; ".join(filter(None, (finding.evidence, setting_text(finding, settings, locations))))
        yield f"{_INDENT}{sentence(finding)} {dim(f'[{finding.id}]')}"
        if evidence:
            yield f"{_INDENT}  {dim(evidence)}"
    if len(group) > shown:
        yield f"{_INDENT}{dim(f'… and {len(group) - shown:,} more')}"
    for remedy in dict.fromkeys(finding.remedy for finding in group[:shown]):
        yield f"{_INDENT}{style(f'→ {printable(remedy)}', fg='green')}"


def summary(findings: Sequence[Finding]) -> str:
    levels = Counter(finding.level for finding in findings)
    parts = ", ".join(f"{levels[level]:,} {level}" for level in sorted(levels, reverse=True))
    return f"{plural(len(findings), 'finding')}: {parts}." if findings else "Nothing needs attention."


def moment(timestamp: float) -> str:
    return f"{datetime.fromtimestamp(timestamp):%Y-%m-%d %H:%M}".removesuffix(" 00:00")
