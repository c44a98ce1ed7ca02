"""`fusty review`."""

import contextlib
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import click

from fusty.catalogue import Catalogue, text_in
from fusty.cli import keys
from fusty.cli.approval import Approval, ChangeOptions
from fusty.cli.aria_audit import Auditor
from fusty.cli.console import say
from fusty.cli.fixes import AUDITS, fixes_for
from fusty.cli.options import path_argument, today_option
from fusty.delivery.lines import NudgeLine
from fusty.errors import FustyError, Quit, explain
from fusty.formats.aria import AriaRoot
from fusty.model import Finding
from fusty.operations import standing
from fusty.operations.standing import ProjectStatus
from fusty.operations.targets import existing
from fusty.report.terminal import dim, line_heading, sentence
from fusty.system.terminal import can_ask
from fusty.text.words import plural, printable

_LISTED, _EXCERPT = 8, 12


class Review:
    def __init__(self, approval: Approval, path: Path | None) -> None:
        self._approval, self._session, self._path = approval, approval.session, path
        self._passed: set[tuple[str, str]] = set()
        self._one_by_one: set[tuple[str, str]] = set()
        self._audited: set[str] = set()

    def _open_lines(self) -> list[tuple[ProjectStatus, NudgeLine]]:
        """Looked at afresh after every step, since one fix often settles several findings."""
        self._standings = standing.here(self._session, self._path)
        within = Catalogue([], self._session.folder, [existing(self._path)] if self._path else [])
        found = []
        for item in self._standings:
            key, answers = item.record.scope.key, item.policy.throttle.answers
            self._approval.changer.track([item.scan.scope])
            for line in item.lines:
                if line.id in answers or line.check in answers or (key, line.id) in self._passed:
                    continue
                if line.check in AUDITS and line.first.root in self._audited:
                    continue
                if any(within.covers(Path(f.root, f.path)) for f in line.findings):
                    parts = map(standing.alone, line.findings) if (key, line.id) in self._one_by_one else [line]
                    found += [(line.level, item, part) for part in parts if (key, part.id) not in self._passed]
        found.sort(key=lambda row: -row[0])
        self._nudging = sum(bool(level) for level, *_ in found)
        return [(item, line) for _, item, line in found]

    def run(self) -> None:
        minor = False
        while lines := self._open_lines():
            if not self._nudging and not minor:
                self._offer_audits()
                say(f"\nThat is all that can nudge. Left: {plural(len(lines), 'minor point')}.")
                if keys.choose({"y": "go through them", "n": "finish"}) == "n":
                    return
                minor = True
                continue
            try:
                self._step(*lines[0])
            except (FustyError, OSError) as error:
                say(f"fusty: {explain(error)}")
                if keys.choose({"r": "try again", "n": "skip"}) == "n":
                    self._passed.add((lines[0][0].record.scope.key, lines[0][1].id))
        self._offer_audits()
        say("\nThat is everything." if self._passed else "\nNothing needs attention.")

    def _offer_audits(self) -> None:
        """One that is not due yet may still be wanted."""
        for snapshot in (snapshot for item in self._standings for snapshot in item.scan.snapshots):
            parsed, root = snapshot.parsed, snapshot.root.path
            if not isinstance(parsed, AriaRoot) or str(root) in self._audited:
                continue
            if parsed.live or parsed.ideas or self._path:
                self._audited.add(str(root))
                say(f"\n{self._session.locations.abbreviate(root)} has {len(parsed.live) + len(parsed.ideas)} waiting.")
                if keys.choose({"r": "run the audit", "n": "not now"}) == "r":
                    Auditor(self._approval, root).run()

    def _show(self, item: ProjectStatus, findings: Sequence[Finding], line: NudgeLine) -> None:
        first = findings[0]
        click.echo(f"\n{line_heading(line, self._session.locations)}", err=True)
        for finding in findings[:_LISTED]:
            click.echo(f"  {sentence(finding)} {dim(finding.evidence)}", err=True)
        if findings[_LISTED:]:
            click.echo(dim(f"  … and {len(findings) - _LISTED:,} more"), err=True)
        if not findings[1:] and first.line and (snapshot := item.scan.snapshot_of(first)):
            entry = Catalogue([item.scan], self._session.folder).at(first)
            start, end = max(first.line - 1, 1), first.line + 1
            if entry and entry.entry.line == first.line:
                start, end = first.line, min(entry.entry.end, first.line + _EXCERPT)
            lines = text_in(item.scan, snapshot.root, first.path).split("\n")
            for number, text in enumerate(lines[start - 1 : end], start):
                click.echo(f"  {dim(f'{number:>5} │')} {printable(text[:200])}", err=True)

    def _step(self, item: ProjectStatus, line: NudgeLine) -> None:
        name, first = (item.record.scope.key, line.id), line.first
        self._show(item, line.findings, line)
        fixes = {key: (label, action) for key, label, action in fixes_for(self._approval, item.scan, line.findings)}
        if not fixes:
            click.secho(f"  → {printable(first.remedy)}", fg="green", err=True)
        choices = {key: label for key, (label, _) in fixes.items()}
        if line.findings[1:]:
            choices["o"] = "one by one"
        elif Path(first.root, first.path).is_file():
            choices["e"] = "edit"
        choices |= {"a": "it was meant"} if line.is_loss else {"s": "snooze", "a": "accept"}
        key = keys.choose(choices | {"n": "skip"})
        if key in fixes:
            fixes[key][1]()
            if fixes[key][0] == "run the audit":
                self._audited.add(first.root)
        elif key == "o":
            self._one_by_one.add(name)
        elif key == "e":
            keys.edit_file(Path(first.root, first.path), first.line)
        else:
            self._passed.add(name)
            if key != "n":
                until = self._session.now + item.policy.settings.snooze_days * 86400 if key == "s" else None
                standing.answer(self._session.refresher, [(item, line)], until)


@click.command()
@path_argument
@today_option
def review(path: Path | None, today: date | None) -> None:
    """Walk through the findings, worst first, and fix each with a key. Quitting keeps what you approved."""
    if not can_ask():
        raise FustyError("review needs a terminal", 'In an agent, say "tidy up". `fusty why` lists the findings.')
    with contextlib.suppress(Quit):
        Review(Approval(ChangeOptions(today=today), reviewing=True), path).run()
