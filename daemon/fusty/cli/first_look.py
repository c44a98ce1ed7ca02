"""The end of `fusty init`: what fusty found here, the offer to mend it, and what happens from now on."""

import contextlib
from collections.abc import Sequence

import click

from fusty.cli.approval import Approval, ChangeOptions
from fusty.cli.console import say, say_error, short_path
from fusty.cli.review import review
from fusty.errors import FustyError, Quit
from fusty.install.setup import FirstLook, SetupPlan, look_around
from fusty.model import Finding
from fusty.operations import fix as fixing
from fusty.operations.session import Session
from fusty.report.terminal import findings_in_brief
from fusty.system.locations import Locations
from fusty.text.words import plural

_FILES_NAMED = 3


def show_and_offer(session: Session, plan: SetupPlan, *, may_ask: bool) -> None:
    """Show what needs attention here, and offer to mend it. Unless it `may_ask`, it only names the commands."""
    look = look_around(session)
    say(f"\n{_what_was_read(look, plan, session.locations)}")
    if look.waiting:
        click.echo("\n".join(findings_in_brief(look.waiting)), err=True)
    if look.minor_points:
        say(f"`fusty check` lists {plural(look.minor_points, 'minor point')}, which fusty never nudges about.")
    if look.files and plan.is_shallow_clone:
        say("This clone is shallow, and fusty tells a stale line by git's history. `git fetch --unshallow` gets it.")
    if look.waiting and may_ask:
        _offer_to_mend(session, look)
    elif look.waiting:
        say(_commands_that_mend(look.findings))
    messenger = "your agent will tell you" if plan.agents else "`fusty` will show you"
    say(f"\nFrom now on {messenger} when instructions or memory go stale, are cut off or are wiped.")
    if plan.agents:
        say("Other projects are watched as you start an agent in them.")


def _what_was_read(look: FirstLook, plan: SetupPlan, locations: Locations) -> str:
    """Return a sentence that names the first few files, and one that says whether anything is wrong."""
    if look.files:
        names = [short_path(path, locations) for path in look.files[:_FILES_NAMED]]
        if unnamed := len(look.files) - len(names):
            names.append(plural(unnamed, "more file"))
        *others, last = names
        read = f"It read {', '.join(others)} and {last}." if others else f"It read {last}."
    elif plan.project:
        read = "There are no instructions or memory here yet. It will see them when there are."
    else:
        read = "This folder is not a project. To see what fusty finds in one, run `fusty` there."
    if look.waiting:
        return f"{read}\nThis needs attention:"
    return f"{read}\nNothing needs attention." if look.files else read


def _commands_that_mend(findings: Sequence[Finding]) -> str:
    mendable = sum(finding.has_safe_fix for finding in findings)
    if not mendable:
        return "To decide what to do, run `fusty review`."
    rest = ", and `fusty review` goes through the rest" if mendable < len(findings) else ""
    return f"`fusty fix` would mend {plural(mendable, 'finding')}{rest}."


def _offer_to_mend(session: Session, look: FirstLook) -> None:
    """Offer the safe fixes, then a review of the rest. Set-up is done, so nothing here changes the exit status."""
    with contextlib.suppress(Quit, click.Abort):
        try:
            if _offer_safe_fixes(look.findings):
                look = look_around(session)
            _offer_review(look.findings)
        except (FustyError, OSError) as error:
            say_error(error)


def _offer_safe_fixes(findings: Sequence[Finding]) -> bool:
    """Put the safe fixes of these findings to the person as one change, and return whether it was made."""
    wanted = {(finding.root, finding.id) for finding in findings if finding.has_safe_fix}
    if not wanted:
        return False
    approval = Approval(ChangeOptions())
    catalogue = fixing.read_findings(approval.changer)
    current = [finding for finding in catalogue.findings() if (finding.root, finding.id) in wanted]
    repairs = fixing.select(current, names=()).repairs
    say(f"\nThis would mend {plural(len(repairs), 'finding')}:")
    return approval.carry_out(fixing.Repairer(catalogue.scans, approval.session.today).draft(repairs))


def _offer_review(findings: Sequence[Finding]) -> None:
    if not findings:
        return
    say()
    if click.confirm(f"Go through {plural(len(findings), 'finding')} now, a key at a time?", err=True):
        click.get_current_context().invoke(review)
    else:
        say("`fusty review` does that whenever you like.")
