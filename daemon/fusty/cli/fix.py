"""`fusty fix`."""

import click

from fusty.checks.registry import CHECKS
from fusty.cli.approval import Approval, ChangeOptions, change_options
from fusty.cli.console import say
from fusty.model import Finding
from fusty.operations import fix as fixing
from fusty.report import as_json
from fusty.report.terminal import finding_text
from fusty.text.words import plural

_FINDINGS_SHOWN = 5


def _checks_with_fixes(context: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    return [name for name, check in CHECKS.items() if check.fixes and name.startswith(start)]


@click.command()
@click.argument("names", nargs=-1, metavar="[ID|CHECK]...", shell_complete=_checks_with_fixes)
@change_options
def fix(names: tuple[str, ...], options: ChangeOptions) -> None:
    """Make every safe fix here, or those of some findings or checks, as one change.

    A fix is safe when there is one right edit. Any other is made only for a finding that is named by its own ID.
    """
    approval = Approval(options)
    catalogue = fixing.read_findings(approval.changer)
    selection = fixing.select(catalogue.findings(), names)
    draft = fixing.Repairer(catalogue.scans, approval.session.today).draft(selection.repairs)
    has_changed = approval.carry_out(
        draft,
        "Nothing here has a safe fix." if catalogue.findings() else "Nothing needs attention.",
        findings=[{**as_json.finding(repair.finding), "fix": repair.fix.name} for repair in selection.repairs],
        undecided=[as_json.finding(finding) for finding in selection.undecided],
    )
    undecided = selection.undecided if options.output == "text" else []
    if undecided and has_changed:  # the change may have mended or moved some of them
        ids = {finding.id for finding in undecided}
        undecided = [finding for finding in fixing.read_findings(approval.changer).findings() if finding.id in ids]
    if undecided:
        _say_undecided(undecided)


def _say_undecided(findings: list[Finding]) -> None:
    say(f"\nLeft for you to decide, with `fusty fix ID` or in `fusty review`: {plural(len(findings), 'finding')}.")
    for finding in findings[:_FINDINGS_SHOWN]:
        labels = ", or ".join(offered.label for offered in finding.fixes)
        say(f"  {finding.id}  {finding_text(finding)} Fix: {labels}.")
    if len(findings) > _FINDINGS_SHOWN:
        say(f"  … and {len(findings) - _FINDINGS_SHOWN:,} more, which `fusty check --all` lists.")
