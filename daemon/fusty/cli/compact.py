"""`fusty compact`."""

import contextlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import click
from msgspec.structs import replace

from fusty.cli import keys
from fusty.cli.approval import Approval, ChangeOptions, change_options
from fusty.cli.console import say
from fusty.cli.options import as_option, path_argument
from fusty.errors import Quit
from fusty.model import SpentRule
from fusty.operations import compact as compacting
from fusty.operations.compact import Candidate
from fusty.report.terminal import dim
from fusty.text.words import plural, printable, shorten

_CANDIDATES_SHOWN = 15
_TITLE_WIDTH = 70
_EXCERPT_WIDTH = 400


@click.command()
@path_argument
@as_option
@click.option("--only", multiple=True, metavar="ID", help="Only this candidate.")
@click.option(
    "--rule",
    "rules",
    multiple=True,
    type=click.Choice([rule.value for rule in SpentRule]),
    help="Only the candidates of this rule.",
)
@click.option("--renew", multiple=True, metavar="ID", help="Renew this lesson instead of archiving it.")
@click.option("--force", is_flag=True, help="Archive decayed lessons even from a file with fewer than 20.")
@change_options
def compact(
    path: Path | None,
    as_format: str | None,
    only: tuple[str, ...],
    rules: tuple[str, ...],
    renew: tuple[str, ...],
    force: bool,
    options: ChangeOptions,
) -> None:
    """Archive what has served its purpose, by each format's own rule. Age alone never counts."""
    approval = Approval(options)
    catalogue = approval.changer.catalogue(path, as_format=as_format)
    found = compacting.current_candidates(approval.session, catalogue, force=force)
    if rules:
        found = [candidate for candidate in found if candidate.rule in rules]
    compact_candidates(approval, compacting.select(found, only=only, renew=renew))


def compact_candidates(approval: Approval, candidates: Sequence[Candidate]) -> None:
    """List the candidates, and archive or renew those that the person approves."""
    if approval.options.output == "text":
        _list(candidates, every_one=approval.options.dry_run)
    has_a_choice = len(candidates) > 1 or any(map(compacting.can_be_renewed, candidates))
    if approval.asks and has_a_choice:
        candidates = _choose(candidates)
    draft = compacting.draft_compacting(candidates, approval.changer.now)
    approval.carry_out(draft, "Nothing to compact.", candidates=[_as_json(candidate) for candidate in candidates])


def _list(candidates: Sequence[Candidate], *, every_one: bool) -> None:
    shown = candidates if every_one else candidates[:_CANDIDATES_SHOWN]
    for candidate in shown:
        entry = candidate.item.entry
        details = dim(f"{candidate.reason} ({entry.path}:{entry.line}) [{candidate.item.id}]")
        click.echo(f"{printable(shorten(entry.title, _TITLE_WIDTH))} {details}")
    if more := len(candidates) - len(shown):
        say(f"… and {more:,} more, which `fusty compact --dry-run` lists.")
    rules = compacting.by_rule(candidates)
    if len(rules) > 1:
        counts = ", ".join(f"{rule} {len(own):,}" for rule, own in rules.items())
        say(f"By rule, which `--rule` picks: {counts}.")


def _choose(candidates: Sequence[Candidate]) -> Sequence[Candidate]:
    """Ask which of the candidates to archive, and which to renew."""
    rules = compacting.by_rule(candidates)
    choices = {"a": "all of them", "r": "rule by rule", "o": "one by one"}
    if len(rules) == 1:
        del choices["r"]
    key = keys.choose(choices)
    if key == "a":
        return candidates
    return _rule_by_rule(rules) if key == "r" else _one_by_one(candidates)


def _rule_by_rule(rules: Mapping[SpentRule, Sequence[Candidate]]) -> list[Candidate]:
    chosen: list[Candidate] = []
    with contextlib.suppress(Quit):  # those chosen so far are kept
        for rule, candidates in rules.items():
            say(f"\nThe rule `{rule}` offers {plural(len(candidates), 'entry')}:")
            _list(candidates, every_one=False)
            key = keys.choose({"y": "all of these", "o": "one by one", "n": "none"})
            if key != "n":
                chosen += candidates if key == "y" else _one_by_one(candidates)
    return chosen


def _one_by_one(candidates: Sequence[Candidate]) -> list[Candidate]:
    chosen = []
    with contextlib.suppress(Quit):  # those chosen so far are kept
        for candidate in candidates:
            say(f"\n{shorten(candidate.item.text(), _EXCERPT_WIDTH)}\n{candidate.reason}")
            choices = {"y": "archive", "r": "renew", "n": "keep"}
            if not compacting.can_be_renewed(candidate):
                del choices["r"]
            key = keys.choose(choices)
            if key != "n":
                chosen.append(replace(candidate, renew=key == "r"))
    return chosen


def _as_json(candidate: Candidate) -> dict[str, object]:
    action = "renew" if candidate.renew else "archive"
    return {**candidate.item.described(), "reason": candidate.reason, "rule": candidate.rule.value, "action": action}
