"""The `fusty` command. Each subcommand has a module of its name here, which is imported only when it runs."""

import contextlib
import gc
import os
import sys
from importlib import import_module
from typing import cast

import click

from fusty.errors import FustyError, Quit, explain

# Each command's line in --help, by section. It stands here because --help must not cost an import.
COMMANDS = {
    "Set up": {
        "init": "Set fusty up, and show what it finds in this project.",
        "uninstall": "Reverse `init`, keeping your settings and backups.",
        "add": "Watch another project, or a folder of notes.",
        "remove": "Stop watching one, for good.",
        "hook": "Install or uninstall the hook in an agent's settings.",
        "service": "Install or uninstall the systemd or launchd service.",
        "config": "Get, set or edit settings.",
        "doctor": "Find out why no nudge arrives.",
        "demo": "See fusty at work, in a throwaway home.",
    },
    "Run": {
        "daemon": "Run the daemon in the foreground.",
        "start": "Start the daemon in the background.",
        "stop": "Stop the daemon.",
    },
    "Look": {
        "status": "Show what needs attention. Plain `fusty` does the same.",
        "check": "Check knowledge files now. Needs no daemon.",
        "why": "Explain a finding or a check.",
        "context": "Show what each agent loads here, and what it never sees.",
        "log": "Show what changed in instructions and memory.",
        "search": "Search the entries of every format.",
        "show": "Print one entry, whole.",
        "report": "Write a health report as one HTML file.",
        "audit": "Print the audit worksheet.",
        "mcp": "Serve search and findings to an agent, read-only.",
    },
    "Answer": {
        "snooze": "Keep a finding quiet for a time.",
        "accept": "Keep a finding quiet until it gets worse.",
        "pause": "Keep everything quiet.",
        "resume": "End a pause, or take back an answer.",
    },
    "Change": {
        "review": "Go through the other findings, a key at a time.",
        "fix": "Mend every finding that has one right edit.",
        "consolidate": "Merge overlapping entries, archiving the originals.",
        "split": "Move entries or sections to side files.",
        "compact": "Archive what has served its purpose.",
        "archive": "Archive one entry.",
        "restore": "Bring back lost text, an old version or an archived entry.",
        "verify": "Record that an entry still holds.",
        "reindex": "Rebuild the indexes that some formats keep.",
        "apply": "Carry out a filled-in plan.",
        "undo": "Take back a change that fusty made.",
        "purge": "Remove text from backups, journal and indexes, for good.",
    },
}
# These lead --help, in the order in which a person meets them.
EVERYDAY = ("init", "status", "fix", "review", "context", "log", "restore")
_SUMMARIES = {name: summary for section in COMMANDS.values() for name, summary in section.items()}
_NAMES = list(_SUMMARIES)
# A command and its opposite share a module.
_SHARED_MODULES = {
    "add": "add_remove",
    "remove": "add_remove",
    "start": "start_stop",
    "stop": "start_stop",
    "pause": "pause_resume",
    "resume": "pause_resume",
}
# A scan makes many small objects and no cycles, so frequent collection is wasted on it.
_GC_THRESHOLDS = (50_000, 20, 20)


def _load(name: str) -> click.Command:
    module = import_module(f"fusty.cli.{_SHARED_MODULES.get(name, name)}")
    return cast(click.Command, getattr(module, name))


class _LazyGroup(click.Group):
    """A group that knows its commands from the table, and imports only the one that runs."""

    def list_commands(self, context: click.Context) -> list[str]:
        return list(_NAMES)

    def get_command(self, context: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in _NAMES else None

    def resolve_command(
        self, context: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        if name not in _NAMES and not name.startswith("-") and not context.resilient_parsing:
            from difflib import get_close_matches

            nearest = get_close_matches(name, _NAMES, n=1)
            suggestion = f" Did you mean {nearest[0]!r}?" if nearest else ""
            context.fail(f"No such command {name!r}.{suggestion}")
        return super().resolve_command(context, args)

    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _NAMES))  # the same in every section, so that they line up
        others = {title: [name for name in section if name not in EVERYDAY] for title, section in COMMANDS.items()}
        for title, names in {"Every day": EVERYDAY, **others}.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), _SUMMARIES[name]) for name in names])


@click.group(cls=_LazyGroup, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="fusty", prog_name="fusty")
@click.pass_context
def fusty(context: click.Context) -> None:
    """Watch your coding agents' instructions and memory, and say when they go stale, get cut off or are wiped.

    New here? Run `fusty init` in a project, or `fusty demo` anywhere.
    """
    if os.environ.get("NO_COLOR"):
        context.color = False
    if context.invoked_subcommand is None:
        context.invoke(_load("status"))


def main() -> None:
    """Run the command line, turning an error into its message and its exit code."""
    gc.set_threshold(*_GC_THRESHOLDS)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        fusty(prog_name="fusty")
    except Quit:
        sys.exit(0)
    except (FustyError, OSError) as error:
        from fusty.cli.console import say_error

        with contextlib.suppress(OSError):
            say_error(error)
        _drop_refused_output()
        sys.exit(explain(error).exit_code)
    finally:
        gc.freeze()  # on its way out Python would search every object for cycles, several times


def _drop_refused_output() -> None:
    """Discard what a full disk refused. On its way out Python would try it again, complain, and exit with 120."""
    for stream in (sys.stdout, sys.stderr):
        if stream is None:
            continue
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
