"""The health report: one HTML file that asks the network for nothing."""

import base64
import hashlib
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from importlib.resources import files

from fusty.catalogue import Ages
from fusty.checks.agents import AGENT_NAMES, loads_in_use
from fusty.delivery.lines import NudgeLine, lines_of
from fusty.delivery.wording import Wording
from fusty.evidence.commits import CommitHistories
from fusty.evidence.snapshot import Snapshot
from fusty.formats.agent import AgentRoot
from fusty.model import Finding, Level, short_id
from fusty.projects.scopes import throttle_key_of
from fusty.report import growth
from fusty.report.markup import Html, bars, line_chart, tag
from fusty.report.terminal import counts_text, moment, sentence
from fusty.scan import Scan
from fusty.store.state import State
from fusty.system.locations import Locations
from fusty.text.words import plural

_AGES = ("under a month", "1–3 months", "3–6 months", "6–12 months", "over a year", "unknown")
_AGE_DAYS = (30, 90, 182, 365)
_CHARACTERS_PER_TOKEN = 4


def _badge(level: Level) -> Html:
    return tag(f"span.badge.{level}", str(level))


def _anchor(root: str, name: str) -> str:
    return f"root-{short_id(root, name)}"


def _coded(text: str) -> list[str]:
    return [tag("code", part) if at % 2 else part for at, part in enumerate(text.split("`"))]


class Report:
    def __init__(
        self, scans: Sequence[Scan], state: State, locations: Locations, histories: CommitHistories, today: date
    ) -> None:
        self._scans, self._state, self._locations, self._histories, self._today = (
            scans,
            state,
            locations,
            histories,
            today,
        )
        self._wording = Wording(locations)
        self._nudges = state.nudges()

    def html(self) -> str:
        style, script = (
            files("fusty.report").joinpath(name).read_text("utf-8") for name in ("health.css", "health.js")
        )
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        policy = f"default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-{digest}'"
        head = tag(
            "head",
            tag("meta", charset="utf-8"),
            tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
            tag("meta", http_equiv="Content-Security-Policy", content=policy),
            tag("link", rel="icon", href="data:,"),
            tag("title", f"Knowledge health, {self._today}"),
            tag("style", Html(style)),
        )
        roots = sum(len(scan.snapshots) for scan in self._scans)
        lead = f"{self._today} · {plural(len(self._scans), 'place')} · {plural(roots, 'root')}"
        lines = {scan.scope.key: lines_of(scan.findings) for scan in self._scans}
        worst = sorted(self._scans, key=lambda scan: -max((line.level for line in lines[scan.scope.key]), default=-1))
        body = (
            tag("header", tag("h1", "Knowledge health"), tag("p", lead)),
            self._attention(lines),
            *(self._project(scan) for scan in worst if scan.snapshots or scan.findings),
            tag("footer", _coded("Made by `fusty report`. To fix what is here, run `fusty review` in the project.")),
        )
        return "<!doctype html>\n" + tag(
            "html", head, tag("body", tag("main", body), tag("script", Html(script))), lang="en"
        )

    def _attention(self, lines: dict[str, list[NudgeLine]]) -> Html:
        rows = []
        for scan in self._scans:
            answers = self._state.throttle(throttle_key_of(scan.scope)).answers
            for line in (line for line in lines[scan.scope.key] if line.level):
                answer = answers.get(line.id) or answers.get(line.check)
                text = self._wording.text(line) if line.findings[1:] else sentence(line.first)
                where = scan.scope.path.name + (
                    f" · {'snoozed' if answer.kind == 'snooze' else 'accepted'}" if answer else ""
                )
                link = tag("a", text, href=f"#{_anchor(line.first.root, line.first.root_name)}")
                rows.append(
                    (
                        bool(answer),
                        -line.level,
                        tag("li.answered" if answer else "li", _badge(line.level), link, tag("small", where)),
                    )
                )
        items = [item for *_, item in sorted(rows, key=lambda row: row[:2])]
        listing = tag("ul.attention", items) if items else tag("p.well", "Nothing needs attention.")
        return tag("section.card", tag("h2", "Needs attention"), listing)

    def _project(self, scan: Scan) -> Html:
        names = {snapshot.root.name for snapshot in scan.snapshots}
        loose = [finding for finding in scan.findings if finding.root_name not in names]
        heading = tag("h2", scan.scope.path.name, tag("small", self._locations.abbreviate(scan.scope.path)))
        cards = [self._root(scan, snapshot) for snapshot in scan.snapshots]
        if loose:
            cards.append(tag("article.card", _findings(loose), id=_anchor(loose[0].root, loose[0].root_name)))
        return tag("section.project", heading, cards, self._history(scan))

    def _root(self, scan: Scan, snapshot: Snapshot) -> Html:
        root, ages = snapshot.root, Ages(scan, snapshot, self._histories)
        name = root.name.partition(":")[2]
        title = (
            "Instructions"
            if root.format == "agent" and name == "."
            else self._locations.abbreviate(root.location.name if name == "." else name)
        )
        charts = [
            line_chart(series)
            for series in growth.series_of(snapshot, ages.ages, self._state.counts(root), self._today)
        ]
        findings = [finding for finding in scan.findings if finding.root_name == root.name]
        return tag(
            "article.card",
            tag("h3", title, tag("span.format", root.format), tag("small", counts_text(snapshot.parsed.counts))),
            tag("div.figures", charts, self._ages(snapshot, ages), _loads(snapshot)),
            _findings(findings) if findings else tag("p.well", "No findings."),
            id=_anchor(str(root.path), root.name),
        )

    def _ages(self, snapshot: Snapshot, ages: Ages) -> Iterator[Html]:
        by_type: dict[str, Counter[int]] = {}
        for document in snapshot.parsed.documents:
            for entry in (entry for entry in document.entries if entry.lifecycle == "active"):
                day = ages.of(document, entry).day
                bucket = bisect_right(_AGE_DAYS, (self._today - day).days) if day else len(_AGES) - 1
                by_type.setdefault(entry.type.replace("_", " ") or "note", Counter())[bucket] += 1
        if ordered := sorted(by_type.items(), key=lambda pair: -pair[1].total())[:10]:
            rows = {
                kind: [(f"age{at}", f"{counts[at]:,} {label}", counts[at]) for at, label in enumerate(_AGES)]
                for kind, counts in ordered
            }
            used = [
                tag("span", tag(f"i.age{at}"), label)
                for at, label in enumerate(_AGES)
                if any(counts[at] for _, counts in ordered)
            ]
            totals = {kind: f"{counts.total():,}" for kind, counts in ordered}
            yield tag("figure", tag("figcaption", "Ages by type"), bars(rows, totals), tag("div.legend", used))

    def _history(self, scan: Scan) -> Iterator[Html]:
        throttle = throttle_key_of(scan.scope)
        nudges = [(at, nudge) for at, nudge in self._nudges if nudge.throttle_key == throttle][-20:]
        now, answers = {line.id: line for line in lines_of(scan.findings)}, self._state.throttle(throttle).answers
        rows = []
        for at, nudge in reversed(nudges):
            for number, spoken in enumerate(nudge.lines):
                line, answer = now.get(spoken.id), answers.get(spoken.id) or answers.get(spoken.check)
                if not line or not line.level:
                    outcome = tag("td.well", "cleared")
                elif answer:
                    outcome = tag("td", "snoozed" if answer.kind == "snooze" else "accepted")
                else:
                    outcome = tag("td", "unchanged" if line.size == spoken.size else f"now {line.size:,}")
                rows.append(tag("tr", tag("td.when", "" if number else moment(at)), tag("td", spoken.text), outcome))
        if rows:
            yield tag("article.card", tag("h3", "Nudges, and what followed"), tag("table.nudges", tag("tbody", rows)))


def _loads(snapshot: Snapshot) -> Iterator[Html]:
    settings = snapshot.settings.values
    if isinstance(snapshot.parsed, AgentRoot) and (loads := loads_in_use(snapshot.parsed, settings)):
        limit = settings.limits.context_characters
        rows = {
            AGENT_NAMES[load.agent]: [
                ("heavy" if 0 < limit < load.total else "light", f"{load.total:,} characters", load.total)
            ]
            for load in loads
        }
        totals = {AGENT_NAMES[load.agent]: f"≈{round(load.total / _CHARACTERS_PER_TOKEN, -1):,.0f}" for load in loads}
        note = (
            f"At four characters a token. The limit is about {limit // _CHARACTERS_PER_TOKEN:,}." if limit > 0 else ""
        )
        yield tag(
            "figure",
            tag("figcaption", "Tokens loaded at every start"),
            bars(rows, totals, limit),
            tag("div.legend", note),
        )


def _findings(findings: Sequence[Finding]) -> Html:
    ordered = sorted(findings, key=lambda finding: (-finding.level, finding.check))
    checks, levels = Counter(f.check for f in ordered), Counter(str(f.level) for f in ordered)

    def menu(name: str, counts: Counter[str]) -> Html:
        options = (tag("option", f"{value} ({count:,})", value=value) for value, count in counts.items())
        return tag(
            "select", tag("option", f"Every {name}", value=""), options, name=name, aria_label=f"Filter by {name}"
        )

    search = tag("input", type="search", name="words", placeholder="Filter by words", aria_label="Filter by words")
    items = (
        tag(
            "li",
            _badge(f.level),
            tag(
                "div",
                tag("p", f.message),
                tag(
                    "small",
                    tag("code", f.path + (f":{f.line}" if f.line else "")),
                    f" {f.check}",
                    f.evidence and f" · {f.evidence}",
                    " · ",
                    _coded(f.remedy),
                ),
            ),
            data_level=f.level,
            data_check=f.check,
        )
        for f in ordered
    )
    controls = (
        [tag("div.filters", menu("level", levels), menu("check", checks), search, tag("output"))]
        if findings[3:]
        else []
    )
    opened = {"open": ""} if ordered[0].level else {}
    return tag(
        "details.findings", tag("summary", plural(len(findings), "finding")), controls, tag("ul", items), **opened
    )
