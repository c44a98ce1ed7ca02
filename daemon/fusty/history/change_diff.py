"""What a change did, in the words and lines that every view of it shares."""

from fusty.history.changes import Change
from fusty.text.alignment import align
from fusty.text.credentials import masked_lines

_CONTEXT_LINES = 1


def diff_lines(change: Change) -> list[str]:
    """Return the lines that a change removed and wrote, each behind its sign, with a little of what is around them."""
    old = change.before.lines if change.before else []
    new = change.after.lines if change.after else []
    shown_old = masked_lines(old)
    shown_new = masked_lines(new)
    lines = []
    old_start = 0
    new_start = 0
    for old_end, new_end in [*align(old, new).items(), (len(old), len(new))]:
        lines += [f"- {line}" for line in shown_old[old_start:old_end]]
        lines += [f"+ {line}" for line in shown_new[new_start:new_end]]
        lines += [f"  {line}" for line in shown_new[new_end : new_end + 1] if line]
        old_start = old_end + 1
        new_start = new_end + 1
    if old == new and not change.place.is_file:
        return lines
    differing = (index for index, line in enumerate(lines) if not line.startswith(" "))
    near = {index + step for index in differing for step in range(-_CONTEXT_LINES, _CONTEXT_LINES + 1)}
    shown: list[str] = []
    for index in sorted(near.intersection(range(len(lines)))):
        if shown and index - 1 not in near:
            shown.append("  …")
        shown.append(lines[index])
    return shown


def rule_fate(change: Change) -> str:
    """Return the word for what a change did to a firm rule, or nothing if it touched none."""
    if change.reversed_rules:
        return "reversed"
    return "removed" if change.removed_rules else ""
