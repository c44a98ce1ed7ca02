"""The `fusty` command. Each command's module is imported only when it runs."""

import contextlib
import gc
import os
import sys
from importlib import import_module
from typing import cast

import click

from fusty.errors import FustyError, Quit, explain

# For each command: the module that holds it, and its line in --help, which must not cost an import.
COMMANDS = {
    "Set up": {
        "init": ("setup", "Watch this project, install the hook and start the daemon."),
        "uninstall": ("setup", "Reverse `init`, keeping your settings and backups."),
        "add": ("watching", "Watch a project or a root."),
        "remove": ("watching", "Stop watching a project or a root, for good."),
        "hook": ("hooks", "Install or uninstall the hook in an agent's settings."),
        "service": ("service", "Install or uninstall the systemd or launchd service."),
        "config": ("config", "Get, set or edit settings."),
        "doctor": ("doctor", "Test the chain from a file to a nudge, link by link."),
        "demo": ("demo", "See a nudge arrive, in a throwaway home."),
    },
    "Run": {
        "daemon": ("running", "Run the daemon in the foreground."),
        "start": ("running", "Start the daemon in the background."),
        "stop": ("running", "Stop the daemon."),
    },
    "Look": {
        "status": ("status", "Show the daemon, the projects and what needs attention."),
        "check": ("check", "Check knowledge files now. Needs no daemon."),
        "why": ("why", "Explain a finding or a check."),
        "search": ("search", "Search the entries of every format."),
        "report": ("report", "Write a health report as one HTML file."),
        "audit": ("audit", "Print the audit worksheet."),
        "mcp": ("serve", "Serve search and findings to an agent, read-only."),
    },
    "Answer": {
        "snooze": ("answers", "Keep a finding quiet for a time."),
        "accept": ("answers", "Keep a finding quiet until it gets worse."),
        "pause": ("answers", "Keep everything quiet."),
        "resume": ("answers", "End a pause, or take back an answer."),
    },
    "Change": {
        "review": ("review", "Walk through the findings and fix them."),
        "consolidate": ("consolidate", "Merge overlapping entries, archiving the originals."),
        "split": ("split", "Move entries or sections to side files."),
        "compact": ("compact", "Archive what has served its purpose."),
        "archive": ("entries", "Archive one entry."),
        "restore": ("entries", "Bring back an archived or lost entry."),
        "verify": ("entries", "Record that an entry still holds."),
        "reindex": ("audit", "Rebuild ARIA's index and ctx's index tables."),
        "apply": ("audit", "Carry out a filled-in plan."),
        "undo": ("undo", "Revert a change."),
        "purge": ("purge", "Remove text from backups, journal and indexes, for good."),
    },
}
_MODULES = {name: module for section in COMMANDS.values() for name, (module, _) in section.items()}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        return cast(click.Command, getattr(import_module(f"fusty.cli.{_MODULES[cmd_name]}"), cmd_name))

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _MODULES and not args[0].startswith("-") and not ctx.resilient_parsing:
            from difflib import get_close_matches

            nearest = get_close_matches(args[0], _MODULES, n=1)
            ctx.fail(f"No such command {args[0]!r}." + (f" Did you mean {nearest[0]!r}?" if nearest else ""))
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{name:<11}", summary) for name, (_, summary) in section.items()])


@click.group(cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="fusty", prog_name="fusty")
@click.pass_context
def fusty(ctx: click.Context) -> None:
    """Watch the files in which coding agents keep knowledge. It detects, it nudges, you decide."""
    if os.environ.get("NO_COLOR"):
        ctx.color = False
    if ctx.invoked_subcommand is None:
        ctx.invoke(import_module("fusty.cli.status").status)


def _drop_refused_output() -> None:
    """On its way out Python would try again what a full disk refused, complain, and exit with 120."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def main() -> None:
    # A scan makes many small objects and no cycles, so frequent collection is wasted on it.
    gc.set_threshold(50_000, 20, 20)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        fusty(prog_name="fusty")
    except Quit:
        sys.exit(0)
    except (FustyError, OSError) as raised:
        from fusty.text.words import printable

        error = explain(raised)
        with contextlib.suppress(OSError):
            click.echo("fusty: " + "\n".join(map(printable, str(error).split("\n"))), err=True)
        _drop_refused_output()
        sys.exit(error.exit_code)
