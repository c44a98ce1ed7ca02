"""Keeping text that git ignores out of git, when a change moves it to another file."""

import re
from pathlib import Path

from fusty.edits.draft import Draft
from fusty.errors import FustyError
from fusty.evidence.git import repository_of
from fusty.formats.entry_ref import EntryRef


def keep_private(draft: Draft, item: EntryRef, destination: Path) -> None:
    """Have git ignore a file that takes text from an entry's, if it ignores that. Refuse one that is already shared."""
    is_private = item.reader.surroundings.would_ignore
    if not is_private(item.file) or is_private(destination) or repository_of(destination.parent) is None:
        return
    if destination.exists():
        cause = f"git ignores {item.file.name} but not this file, so private text would be shared"
        raise FustyError(cause, "Choose another file, or have git ignore this one.", path=destination)
    rules = destination.with_name(".gitignore")
    if rules.is_symlink():
        raise FustyError("it is a link, which git does not follow", "Make it a regular file.", path=rules)
    if not draft.exists(rules):
        draft.create(rules, b"# These hold text from files that git ignores.\n/.gitignore\n")
    rule = "/" + re.sub(r"[][*?\\]", r"\\\g<0>", destination.name)
    draft.rewrite(rules, lambda old: old if rule in old.text.split("\n") else old.insert(len(old.lines) + 1, rule))
