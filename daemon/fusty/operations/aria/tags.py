"""The notes' tags: finding those that are spelt in several ways, and changing them."""

import re
from collections import Counter
from functools import partial

from fusty.errors import UsageError
from fusty.formats.aria.index import known_tags
from fusty.operations import plans
from fusty.operations.aria import note_writing
from fusty.operations.aria.audit_run import AuditRun
from fusty.operations.aria.tally import LogField

_PUNCTUATION_OR_PLURAL = re.compile(r"[\W_]+|(?<=...)s$")


def spelling_groups(counts: Counter[str]) -> list[list[str]]:
    """Return the groups of tags that differ only in case, punctuation or a final `s`, each with its commonest first."""
    groups: dict[str, list[str]] = {}
    for tag, _ in counts.most_common():
        bare = _PUNCTUATION_OR_PLURAL.sub("", tag.lower())
        groups.setdefault(bare, []).append(tag)
    return [group for group in groups.values() if len(group) > 1]


def retag(audit: AuditRun, action: plans.Tags) -> None:
    """Change the tags of the named note, or else rename tags in every note. Also make tags known."""
    if action.path:
        paths = [action.path]
    elif action.add or action.remove:
        raise UsageError("`add` and `remove` need a `path`")
    else:
        paths = [note.path for note in audit.folder.active_notes if action.rename.keys() & set(note.tags)]
    retagged = partial(note_writing.retagged, add=action.add, remove=action.remove, rename=action.rename)
    for path in paths:
        audit.draft.rewrite(audit.note(path), retagged)
        audit.tally.add(LogField.INTEGRITY_FIXES, f"tags of {path}")
    audit.tally.known_tags += action.known
    # Otherwise ARIA would stop matching the notes of a known tag that is renamed.
    known = known_tags(audit.folder.parsed.index)
    audit.tally.known_tags += [new for old, new in action.rename.items() if old.lower() in known]
