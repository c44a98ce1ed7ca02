"""Asking at a terminal: one key, one line, or a text in the editor."""

import os
import shlex
import subprocess
from collections.abc import Mapping
from pathlib import Path

import click

from fusty.errors import FustyError, Quit
from fusty.system import terminal

_EDITORS_THAT_TAKE_A_LINE = ("vi", "vim", "nvim", "nano", "emacs", "micro", "kak")


def choose(choices: Mapping[str, str]) -> str:
    """Offer each key with its label, and return the one that is pressed. Raise Quit on q, Ctrl-C or Ctrl-D."""
    labels = {**choices, "q": "quit"}
    offers = [f"{click.style(f'[{key}]', fg='cyan', bold=True)} {label}" for key, label in labels.items()]
    key = _read_key("  ".join(offers) + " › ")
    while key not in labels:
        key = _read_key("")
    click.echo(labels[key], err=True)
    if key not in choices:
        raise Quit
    return key


def _read_key(prompt: str) -> str:
    key = terminal.read_key(lambda: click.echo(prompt, nl=False, err=True))
    return "q" if key is None else key


def ask(question: str, default: str) -> str:
    """Return the line that the person types, or the default if it is blank. Raise Quit on Ctrl-C or Ctrl-D."""
    try:
        answer = str(click.prompt(question, default=default, err=True))
    except click.Abort:
        raise Quit from None
    return " ".join(answer.split()) or default


def edit_file(path: Path, line: int | None) -> None:
    """Open the file in the person's editor, at the line if the editor is known to take one."""
    command = shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi")
    editor = command[0]
    if line and os.path.basename(editor) in _EDITORS_THAT_TAKE_A_LINE:
        command.append(f"+{line}")
    try:
        subprocess.run([*command, path])
    except OSError as error:
        raise FustyError(f"the editor `{editor}` could not be run ({error.strerror})", "Set $EDITOR.") from None
