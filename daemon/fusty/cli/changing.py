"""What every command that edits knowledge does: recover, scan, show the diff, ask, execute, and update the queue."""

import os
import time
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

import click

from fusty.catalogue import Catalogue
from fusty.cli import keys
from fusty.cli.console import at_terminal, confirm, say
from fusty.cli.options import F, dry_run_option, format_option, today_option, yes_option
from fusty.cli.session import Session
from fusty.edits.draft import Draft, Plan
from fusty.edits.executor import Executor
from fusty.errors import FustyError
from fusty.model import Scope
from fusty.operations import standing
from fusty.report import as_json, diff
from fusty.text.words import printable


def change_options(command: F) -> F:
    """Adds the options that `Changer` takes."""
    for option in (today_option, format_option(), yes_option, dry_run_option):
        command = option(command)
    return command


class Changer:
    def __init__(
        self,
        *,
        today: datetime | None = None,
        output: str = "text",
        yes: bool = False,
        dry_run: bool = False,
        by_key: bool = False,
    ) -> None:
        self.session = Session(today, forgiving=by_key)
        self.output, self.yes, self.dry_run, self._by_key = output, yes, dry_run, by_key
        self.executor = Executor(self.session.locations, time.time())
        self.scopes: dict[str, Scope] = {}
        if not dry_run:
            for message in self.executor.recover():
                say(message)

    @property
    def now(self) -> datetime:
        return datetime.fromtimestamp(self.session.now)

    @property
    def asks(self) -> bool:
        return not self.yes and not self.dry_run and at_terminal()

    def catalogue(self, *paths: Path | None, as_format: str | None = None) -> Catalogue:
        scans = self.session.scan(self.session.targets(paths, as_format))
        self.scopes |= {scan.scope.key: scan.scope for scan in scans}
        if not self._by_key and (broken := [error for scan in scans for error in scan.finder.broken_settings]):
            raise broken[0]
        return Catalogue(scans, self.session.folder, [self.session.existing(path) for path in paths if path])

    def catalogue_of(self, path: Path | None, as_format: str | None) -> Catalogue:
        """A file or a partial `.context` that no root covers is read as what it looks like."""
        catalogue = self.catalogue(path, as_format=as_format)
        if not path or as_format or any(catalogue.documents()):
            return catalogue
        real = self.session.existing(path)
        in_context = real.parent.name == ".context" and real.name in ("LEARNINGS.md", "DECISIONS.md")
        if in_context or real.name == ".context" or (real / ".context").is_dir():
            return self.catalogue(path, as_format="ctx")
        return self.catalogue(path, as_format="log") if real.suffix == ".md" and real.is_file() else catalogue

    def name(self, path: Path) -> str:
        return min(os.path.relpath(path), self.session.locations.abbreviate(path), key=len)

    def approved(self, plan: Plan) -> bool:
        """Show the plan, and ask unless told not to."""
        lines, cut = diff.render(plan, self.name, whole=self.dry_run)
        if self.output == "text" or self.asks:
            click.echo("\n".join(lines), err=self.output != "text")
        for note in plan.notes:
            say(note)
        if self.dry_run:
            return False
        if not self._by_key and not (cut and self.asks):
            return confirm(f"{printable(plan.title)}?", yes=self.yes)
        say(f"{plan.title}?")
        while (key := keys.choose({"y": "yes", "n": "no"} | ({"d": "the whole diff"} if cut else {}))) == "d":
            click.echo("\n".join(diff.render(plan, self.name, whole=True)[0]), err=True)
        return key == "y"

    def carry_out(self, draft: Draft, nothing: str = "Nothing to change.", **result: object) -> bool:
        plan, change = draft.plan(), None
        if not plan.writes:
            say(nothing)
        elif self.approved(plan):
            # First, so that what others removed is not put down to this change.
            self.refresh()
            change = self.executor.execute(plan)
            self.refresh()
            say(f"Done. `fusty undo {change.id}` takes it back.")
        self.print_result(plan, change.id if change else None, **result)
        return change is not None

    def print_result(self, plan: Plan, change: str | None, **result: object) -> None:
        if self.output == "json":
            files = [{"path": write.path, "action": diff.action(write)} for write in plan.writes]
            click.echo(
                as_json.document(**result, applied=change is not None, change=change, changes=files, notes=plan.notes)
            )

    def refresh(self, scopes: Iterable[Scope] = ()) -> None:
        try:
            standing.refresh(self.session.refresher, [*self.scopes.values(), *scopes])
        except (FustyError, OSError) as error:
            self.session.warn([f"the queue could not be brought up to date: {error}"])
