"""The keys that `fusty review` offers for a line: one for each of its check's tools that can help, and for each fix."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from fusty.cli import archive, compact, consolidate, keys, memory_care, purge, reindex, restore, split, verify
from fusty.cli.approval import Approval
from fusty.cli.aria_audit import run_audit
from fusty.cli.console import say
from fusty.cli.memory_review import review_memory
from fusty.model import Level, Tool
from fusty.operations import fix, prune
from fusty.operations.consolidate import open_proposals
from fusty.operations.line_subject import LineSubject
from fusty.operations.promote import rules
from fusty.operations.purge import request_for
from fusty.operations.review import Offer
from fusty.text.words import plural

_FIX_KEYS = "fgh"  # for a line's first fix, its second and its third


def offers_for(approval: Approval, subject: LineSubject) -> Iterator[Offer]:
    """Return what the person can do about a line, besides editing its file and answering it."""
    for tool in subject.tools:
        if offer := _TOOL_OFFERS[tool](approval, subject):
            yield offer
    for key, repairs in zip(_FIX_KEYS, fix.by_fix(subject.findings), strict=False):
        yield Offer(key, repairs[0].fix.label, partial(_repair, approval, subject, repairs))


def _repair(approval: Approval, subject: LineSubject, repairs: list[fix.Repair]) -> None:
    approval.carry_out(fix.Repairer([subject.scan], approval.session.today).draft(repairs))


def _restore(approval: Approval, subject: LineSubject) -> Offer:
    return Offer("r", "restore", partial(restore.restore_lost, approval, [subject.scan.scope], [subject.first.id]))


def _purge(approval: Approval, subject: LineSubject) -> Offer | None:
    texts = subject.credential_texts()
    if not texts:
        return None
    return Offer("p", "edit it out, then purge", partial(_edit_and_purge, approval, subject, texts))


def _edit_and_purge(approval: Approval, subject: LineSubject, texts: list[str]) -> None:
    """Open each file, and then offer the purge. They are one step, since the finding goes with the edit."""
    first_lines: dict[Path, int | None] = {}
    for finding in subject.findings:
        first_lines.setdefault(Path(finding.root, finding.path), finding.line)
    for file, line in first_lines.items():
        keys.edit_file(file, line)
    say("Revoke it too: a purge cannot take back what an agent or git has seen.")
    purge.confirm_and_purge(approval, request_for([], texts))


def _consolidate(approval: Approval, subject: LineSubject) -> Offer | None:
    merges = open_proposals(approval.session, subject.with_memories)
    if not merges:
        return None
    label = f"consolidate ({plural(len(merges), 'group')})"
    return Offer("c", label, partial(consolidate.merge_one_by_one, approval, merges))


def _promote(approval: Approval, subject: LineSubject) -> Offer | None:
    snapshot = subject.scan.snapshot_of(subject.first)
    by_finding = rules.proposals(approval.changer, snapshot) if snapshot else {}
    own = [by_finding[finding.id] for finding in subject.findings if finding.id in by_finding]
    promotions = own or list(by_finding.values())  # a full index gains from any of them
    if not promotions:
        return None
    label = "make it a rule" if len(own) == 1 else f"make rules ({plural(len(promotions), 'lesson')})"
    return Offer("i", label, partial(memory_care.promote_one, approval, promotions))


def _prune(approval: Approval, subject: LineSubject) -> Offer | None:
    candidates = prune.candidates(subject.with_memories)
    if not candidates:
        return None
    return Offer("x", f"archive some ({len(candidates):,})", partial(memory_care.archive_some, approval, candidates))


def _split(approval: Approval, subject: LineSubject) -> Offer | None:
    if not subject.can_split():
        return None
    least = min(subject.first.level, Level.NOTICE)
    return Offer("p", "split", partial(split.split_files, approval, subject.files, least=least))


def _compact(approval: Approval, subject: LineSubject) -> Offer | None:
    candidates = subject.compact_candidates()
    if not candidates:
        return None
    return Offer("m", f"compact ({len(candidates):,})", partial(compact.compact_candidates, approval, candidates))


def _audit(approval: Approval, subject: LineSubject) -> Offer:
    return Offer("r", "run the audit", partial(run_audit, approval, subject.root_folder), Tool.AUDIT)


def _review_memory(approval: Approval, subject: LineSubject) -> Offer:
    return Offer("r", "review the memory", partial(review_memory, approval, subject.scan.scope, subject.root_folder))


def _reindex(approval: Approval, subject: LineSubject) -> Offer:
    return Offer("r", "rebuild the index", partial(reindex.rebuild_indexes, approval, subject.whole_root))


def _verify(approval: Approval, subject: LineSubject) -> Offer | None:
    if not subject.can_verify():
        return None
    label = _for_each_entry("renew" if subject.renews() else "verify", subject)
    return Offer("v", label, partial(verify.verify_entries, approval, subject.whole_root, subject.entries))


def _archive(approval: Approval, subject: LineSubject) -> Offer | None:
    if not subject.entries:
        return None
    return Offer("x", _for_each_entry("archive", subject), partial(archive.archive_entries, approval, subject.entries))


def _for_each_entry(verb: str, subject: LineSubject) -> str:
    return f"{verb} all" if len(subject.entries) > 1 else verb


_TOOL_OFFERS: dict[Tool, Callable[[Approval, LineSubject], Offer | None]] = {
    Tool.RESTORE: _restore,
    Tool.PURGE: _purge,
    Tool.CONSOLIDATE: _consolidate,
    Tool.PROMOTE: _promote,
    Tool.PRUNE: _prune,
    Tool.SPLIT: _split,
    Tool.COMPACT: _compact,
    Tool.AUDIT: _audit,
    Tool.REVIEW_MEMORY: _review_memory,
    Tool.REINDEX: _reindex,
    Tool.VERIFY: _verify,
    Tool.ARCHIVE: _archive,
}
