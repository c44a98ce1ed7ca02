"""`fusty purge`."""

import os
from pathlib import Path

import click

from fusty.catalogue import Catalogue, text_in
from fusty.cli.approval import Approval, ChangeOptions
from fusty.cli.console import say
from fusty.cli.entries import catalogue_for
from fusty.cli.options import dry_run_option
from fusty.edits.draft import Draft
from fusty.errors import FustyError, UsageError
from fusty.evidence.snapshot import Snapshot
from fusty.formats.ctx import index_table
from fusty.operations import purge as purging
from fusty.system.terminal import can_ask
from fusty.text.source import decode_text
from fusty.text.words import plural, shorten

_SHORTEST = 4
_TELLING = 12


def _owns(snapshot: Snapshot, file: Path) -> bool:
    root = snapshot.root
    if not file.is_relative_to(root.path):
        return False
    shares_its_folder = root.file or root.format in ("agent", "codemap")
    return not shares_its_folder or any(root.absolute(item.path) == file for item in snapshot.parsed.documents)


def _doomed(draft: Draft, catalogue: Catalogue, name: str) -> tuple[str, str]:
    """Plan its deletion. Returns what it is, and its text."""
    file = Path(os.path.normpath(catalogue.folder / name))
    for _, snapshot in catalogue.snapshots():
        if file.is_file() and _owns(snapshot, file):
            return f"the file {name}", decode_text(draft.delete(draft.within(snapshot.root, str(file))))
    item = catalogue.find(name)
    if item.entry.is_file:
        return f"the file {item.entry.path}", decode_text(draft.delete(draft.open(item.root, item.document)[0]))
    draft.cut(item)
    if item.root.format == "ctx":
        draft.change(item.file, index_table.reindexed)
    return f'the entry "{item.entry.title}" in {item.entry.path}', f"{item.entry.title}\n{item.text()}"


def _warn(doomed: list[tuple[str, str]], found: purging.Traces) -> None:
    say("This will be lost for good:")
    for what, text in doomed:
        say(f"  {what} ({plural(len(text.splitlines()), 'line')}): {shorten(text, 200)}")
    say(f"  that text, in {plural(len(found.versions), 'backup')} and in the search index")
    for change, _ in found.changes:
        say(f"  the means to undo {change.id} ({change.title})")
    for path in found.damaged:
        say(f"  {path.name}, a damaged database that cannot be searched")


@click.command()
@click.argument("names", nargs=-1, metavar="[ENTRY]...")
@click.option("--text", "texts", multiple=True, help="Remove this text, such as a secret. Pass - to type it unseen.")
@dry_run_option
def purge(names: tuple[str, ...], texts: tuple[str, ...], dry_run: bool) -> None:
    """Remove text from fusty's backups, journal and indexes, for good. It needs a terminal.

    Each ENTRY (an id, a file, or FILE:LINE) is also deleted from your files, with no archive and no undo.
    """
    if not dry_run and not can_ask():
        raise FustyError("purge cannot be undone, so it needs a terminal", "Run it yourself. Nothing was changed.")
    texts = tuple(click.prompt("Text", hide_input=True, err=True) if text == "-" else text for text in texts)
    needles = {line.strip() for text in texts for line in text.splitlines() if line.strip()}
    if (not names and not needles) or any(len(needle) < _SHORTEST for needle in needles):
        raise UsageError(f"name an entry, or give --text of at least {_SHORTEST} characters")
    approval = Approval(ChangeOptions(dry_run=dry_run))
    locations, catalogue, draft = approval.session.locations, catalogue_for(approval, names), Draft("Purge")
    doomed = [_doomed(draft, catalogue, name) for name in names]
    plan = draft.plan()
    remaining = {
        file: decode_text(draft.content(file) or b"")
        if file in draft.paths
        else text_in(scan, snapshot.root, document.path)
        for scan, snapshot, document in catalogue.documents()
        for file in [snapshot.root.absolute(document.path)]
    }
    kept = "\n".join(remaining.values())
    lines = {line.strip() for _, text in doomed for line in text.split("\n")}
    sought = needles | {line for line in lines if len(line) >= _TELLING and line not in kept}
    if not dry_run:
        approval.changer.refresh()
    deleted = [write.path for write in plan.writes if write.new is None]
    found = purging.traces(locations, sought, deleted)
    _warn(doomed, found)
    for file in (file for file, text in remaining.items() if any(needle in text for needle in needles)):
        say(f"It is still in {approval.short_path(file)}. Remove it there first, or it will be backed up again.")
    if dry_run or not click.confirm("Purge it? Git's history is not touched.", err=True):
        return
    with approval.changer.executor.lock():
        approval.changer.executor.destroy(plan)
        approval.changer.refresh()
        purging.erase(locations, purging.traces(locations, sought, deleted), sought)
    approval.changer.refresh(record.scope for record in approval.session.records())
    say("Purged.")
