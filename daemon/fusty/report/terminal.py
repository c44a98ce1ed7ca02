"""Findings for a person at a terminal, grouped by root, with long lists rolled up."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime

from click import style
from msgspec import Struct

from fusty.checks.remedies import remedies_of
from fusty.delivery.lines import NudgeLine
from fusty.formats import format_of
from fusty.model import Finding, Level, Root
from fusty.scan import Scan
from fusty.settings.layers import Layered
from fusty.system.locations import Locations
from fusty.text.words import plural, printable

COLOURS = {Level.INFO: "blue", Level.NOTICE: "yellow", Level.WARNING: "magenta", Level.URGENT: "red"}
_IRREGULAR_NOUNS = {"entries": "entry", "backlog": "backlog entry"}
_INDENT = " " * 10  # puts a finding under the name of its check
_LONGEST_FULL_LIST = 3
_EXAMPLES = 2
_EXAMPLES_OF_INFO = 1
_LINES_IN_BRIEF = 6


class _RootFindings(Struct, frozen=True, kw_only=True):
    """A root's findings, in groups that each have one level and one check, worst first."""

    heading: str
    settings: Layered | None  # None if the root was not read
    groups: list[list[Finding]]


def dim(text: str) -> str:
    """Return the text made printable, in a faint colour."""
    return style(printable(text), dim=True)


def level_label(level: Level) -> str:
    """Return the level's name in its colour, padded so that what follows lines up."""
    return style(f"{level!s:<7}", fg=COLOURS[level], bold=level >= Level.WARNING)


def counts_text(counts: dict[str, int]) -> str:
    """Return a root's counts in words, such as "1 decision, 40 convention lines"."""
    if not counts:
        return "not read"
    return ", ".join(plural(count, _noun_for(name)) for name, count in counts.items())


def _noun_for(count_name: str) -> str:
    """Return what one of the things in a count is called."""
    if count_name in _IRREGULAR_NOUNS:
        return _IRREGULAR_NOUNS[count_name]
    return count_name.replace("_", " ").removesuffix("s")


def root_summary(root: Root, counts: dict[str, int], locations: Locations) -> str:
    """Return what a root is, or where in the project, and its counts, for a list under the project's name."""
    place = root.name.partition(":")[2]
    label = root.format if place == "." else locations.abbreviate(place)
    return f"{format_of(root).title_of(root).lower() or label}: {counts_text(counts)}"


def root_heading(root: Root, counts: dict[str, int], locations: Locations) -> str:
    """Return a root's full path in bold, followed by what it is and its counts."""
    label = format_of(root).title_of(root).lower() or root.format
    details = dim(f"{label}: {counts_text(counts)}")
    return f"{_bold(locations.abbreviate(root.location))}  {details}"


def line_heading(line: NudgeLine, locations: Locations) -> str:
    """Return the level, check, id and root of a nudge's line."""
    where = dim(f"[{line.id}] in {locations.abbreviate(line.first.root)}")
    return f"{level_label(line.level)} {_bold(line.check)} {where}"


def finding_text(finding: Finding) -> str:
    """Return the finding's message, led by its place unless it already names it."""
    place = f"{finding.path}:{finding.line}" if finding.line else finding.path
    if finding.message.startswith(finding.path):
        return printable(place + finding.message.removeprefix(finding.path))
    if finding.path == ".":
        return printable(finding.message)
    return printable(f"{place}: {finding.message}")


def setting_text(finding: Finding, settings: Layered | None, locations: Locations) -> str:
    """Say where a finding's limit was set, or how to set it. Return "" if no setting gives it."""
    if not finding.setting or not settings:
        return ""
    if layer := settings.layer_of(finding.setting):
        return f"the limit is {finding.setting}, set in {locations.abbreviate(layer.source)}"
    return f"the limit is fusty's default; `fusty config set {finding.setting} N` changes it"


def findings_text(scans: Sequence[Scan], locations: Locations, *, everything: bool) -> Iterator[str]:
    """Yield the lines that list the scans' findings, and a summary. Only `everything` shows a long group whole."""
    rolled_up = 0
    for scan in scans:
        for root in _by_root(scan, locations):
            yield root.heading
            for group in root.groups:
                shown = group if everything else _examples_of(group)
                rolled_up += len(group) - len(shown)
                yield from _group_text(group, shown, root.settings, locations)
            yield ""
    findings = [finding for scan in scans for finding in scan.findings]
    last_line = summary(findings)
    if rolled_up:
        last_line += dim(f" {rolled_up:,} are rolled up; --all lists them.")
    yield last_line
    if fixable := sum(finding.has_safe_fix for finding in findings):
        yield f"`fusty fix` would mend {plural(fixable, 'finding')}."


def _by_root(scan: Scan, locations: Locations) -> Iterator[_RootFindings]:
    """Yield every root that was read, even with no findings, and then any other that has findings."""
    snapshots = {snapshot.root.name: snapshot for snapshot in scan.snapshots}
    findings_by_root: dict[str, list[Finding]] = {name: [] for name in snapshots}
    for finding in scan.findings:
        findings_by_root.setdefault(finding.root_name, []).append(finding)
    for name, findings in findings_by_root.items():
        if snapshot := snapshots.get(name):
            heading = root_heading(snapshot.root, snapshot.parsed.counts, locations)
            yield _RootFindings(heading=heading, settings=snapshot.settings, groups=_grouped(findings))
        else:
            heading = _bold(locations.abbreviate(findings[0].root))
            yield _RootFindings(heading=heading, settings=None, groups=_grouped(findings))


def _grouped(findings: list[Finding]) -> list[list[Finding]]:
    groups: dict[tuple[Level, str], list[Finding]] = {}
    for finding in sorted(findings, key=lambda finding: -finding.level):
        groups.setdefault((finding.level, finding.check), []).append(finding)
    return list(groups.values())


def _examples_of(group: list[Finding]) -> list[Finding]:
    """Return the findings to show of a group: all of a short one, and the first one or two of a long one."""
    if len(group) <= _LONGEST_FULL_LIST:
        return group
    count = _EXAMPLES_OF_INFO if group[0].level == Level.INFO else _EXAMPLES
    return group[:count]


def _group_text(
    group: list[Finding], shown: list[Finding], settings: Layered | None, locations: Locations
) -> Iterator[str]:
    """Yield a group's heading, the findings that are shown, how many are not, and each remedy once."""
    first = group[0]
    count = f" ({len(group):,})" if len(group) > 1 else ""
    yield f"  {level_label(first.level)} {_bold(first.check)}{count}"
    for finding in shown:
        yield f"{_INDENT}{finding_text(finding)} " + dim(f"[{finding.id}]")
        reasons = [text for text in (finding.evidence, setting_text(finding, settings, locations)) if text]
        if reasons:
            yield f"{_INDENT}  " + dim("; ".join(reasons))
    if left_out := len(group) - len(shown):
        yield _INDENT + dim(f"… and {left_out:,} more")
    for remedy in remedies_of(shown, most=_LONGEST_FULL_LIST):
        yield _INDENT + style(f"→ {printable(remedy)}", fg="green")


def findings_in_brief(lines: Sequence[NudgeLine]) -> Iterator[str]:
    """Yield a row for each of the first few findings of the first few lines, and a count of the rest."""
    shown = [finding for line in lines[:_LINES_IN_BRIEF] for finding in line.findings[:_LONGEST_FULL_LIST]]
    for finding in shown:
        yield f"  {level_label(finding.level)} {finding_text(finding)}"
    if left_out := sum(len(line.findings) for line in lines) - len(shown):
        yield _INDENT + dim(f"… and {left_out:,} more, which `fusty check --all` lists")


def summary(findings: Sequence[Finding]) -> str:
    """Return a sentence that counts the findings by level, worst first."""
    if not findings:
        return "Nothing needs attention."
    counts = Counter(finding.level for finding in findings)
    by_level = ", ".join(f"{counts[level]:,} {level}" for level in sorted(counts, reverse=True))
    return f"{plural(len(findings), 'finding')}: {by_level}."


def time_text(timestamp: float) -> str:
    """Return the local date and time, or the date alone at midnight."""
    return f"{datetime.fromtimestamp(timestamp):%Y-%m-%d %H:%M}".removesuffix(" 00:00")


def _bold(text: str) -> str:
    return style(printable(text), bold=True)
