"""`fusty audit`, `apply` and `reindex`."""

import json
import sys
from datetime import date
from pathlib import Path

import click
from msgspec.structs import asdict

from fusty.catalogue import Catalogue
from fusty.cli.approval import Approval, ChangeOptions, change_options
from fusty.cli.options import format_option, path_argument, today_option
from fusty.cli.session import open_session
from fusty.edits.draft import Draft
from fusty.errors import UsageError
from fusty.formats.aria import AriaRoot
from fusty.formats.ctx import index_table
from fusty.formats.ctx.parsing import CtxDocument
from fusty.operations import apply as applying
from fusty.operations import marks, plans
from fusty.operations.aria import index as aria_index
from fusty.operations.audit import worksheet
from fusty.operations.audit.folder import aria_root
from fusty.operations.session import Session
from fusty.operations.targets import existing, targets_for
from fusty.report import as_json
from fusty.report.worksheet import markdown
from fusty.system.locations import resolved
from fusty.text.words import plural


def with_this_project(session: Session, path: Path | None) -> tuple[Catalogue, Path | None]:
    """An audit also looks at the current project's memory and code maps. Returns the ARIA folder at the path."""
    named = aria_root(Catalogue(session.scan(targets_for(session, [path])), session.folder)) if path else None
    targets = [*(targets_for(session, [path]) if path else ()), *(targets_for(session) if named or not path else ())]
    return Catalogue(session.scan(targets), session.folder), named[1].root.path if named else None


@click.command()
@path_argument
@click.option("--digest", is_flag=True, help="Include a digest of each captured transcript.")
@format_option("markdown")
@today_option
def audit(path: Path | None, digest: bool, output: str, today: date | None) -> None:
    """Print the audit worksheet, as Markdown or JSON. It changes nothing."""
    session = open_session(today)
    catalogue, named = with_this_project(session, path)
    declined = marks.marked(session, "declined-promotion")
    sheet = worksheet.build(catalogue, session.locations, session.today, declined, digests=digest, named=named)
    click.echo(as_json.document(**asdict(sheet)) if output == "json" else markdown(sheet))


@click.command()
@click.argument("file", metavar="PLAN", required=False, type=click.Path(path_type=Path, allow_dash=True))
@click.option("--schema", is_flag=True, help="Print the JSON Schema of a plan.")
@change_options
def apply(file: Path | None, schema: bool, options: ChangeOptions) -> None:
    """Check a filled-in PLAN (a JSON file, or - for stdin) and carry it out, whole or not at all."""
    if schema:
        click.echo(json.dumps(plans.schema(), indent=1))
        return
    if file is None:
        raise UsageError("name a plan", "`fusty apply --schema` prints what one may hold.")
    approval = Approval(options)
    session = approval.session
    plan = plans.parse(sys.stdin.buffer.read() if str(file) == "-" else existing(file).read_bytes(), str(file))
    catalogue, _ = with_this_project(session, resolved(plan.root) if plan.root else None)
    approval.changer.track(scan.scope for scan in catalogue.scans)
    draft = Draft(f"Apply a plan of {plural(len(plan.items), 'item')}")
    declined = applying.fill(draft, plan, str(file), catalogue, session.locations, approval.changer.now)
    if approval.carry_out(draft):
        marks.mark(session, "declined-promotion", declined)


def rebuild_indexes(approval: Approval, catalogue: Catalogue) -> bool:
    draft = Draft("Rebuild the index")
    for _, snapshot in catalogue.snapshots():
        if isinstance(snapshot.parsed, AriaRoot):
            aria_index.reindex(draft, snapshot, approval.session.today)
    for _, snapshot, document in catalogue.documents():
        if isinstance(document, CtxDocument) and document.index and not document.is_archive:
            draft.change(draft.open(snapshot.root, document)[0], index_table.reindexed)
    return approval.carry_out(draft, "Every index here is up to date.")


@click.command()
@path_argument
@change_options
def reindex(path: Path | None, options: ChangeOptions) -> None:
    """Rebuild ARIA's index.md, and any index table that a ctx file has."""
    approval = Approval(options)
    rebuild_indexes(approval, approval.changer.catalogue(path))
