"""Asking at a terminal: one key, one line, or a text in the editor."""

import os
import shlex
import subprocess
import sys
import termios
import tty
from collections.abc import Mapping
from pathlib import Path

import click

from fusty.errors import FustyError, Quit


def _key(prompt: str) -> str:
    """Unlike click.getchar, this keeps keys that were typed ahead, and prompts only once it is listening."""
    descriptor = sys.stdin.fileno()
    before = termios.tcgetattr(descriptor)
    try:
        tty.setcbreak(descriptor, termios.TCSANOW)
        click.echo(prompt, nl=False, err=True)
        return os.read(descriptor, 1).decode("latin-1")
    except (KeyboardInterrupt, OSError):
        return ""
    finally:
        termios.tcsetattr(descriptor, termios.TCSANOW, before)


def choose(choices: Mapping[str, str]) -> str:
    """Raises Quit on q, Ctrl-C or Ctrl-D."""
    labels = {**choices, "q": "quit"}
    prompt = (
        "  ".join(f"{click.style(f'[{key}]', fg='cyan', bold=True)} {label}" for key, label in labels.items()) + " › "
    )
    while (key := _key(prompt)) not in labels and key not in ("", "\x04"):
        prompt = ""
    click.echo(labels.get(key, "quit"), err=True)
    if key not in choices:
        raise Quit
    return key


def ask(question: str, default: str) -> str:
    try:
        return " ".join(str(click.prompt(question, default=default, err=True)).split()) or default
    except click.Abort:
        raise Quit from None


def edit_file(path: Path, line: int | None) -> None:
    editor = shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi")
    knows_lines = os.path.basename(editor[0]) in ("vi", "vim", "nvim", "nano", "emacs", "micro", "kak")
    try:
        subprocess.run([*editor, *([f"+{line}"] if line and knows_lines else []), path])
    except OSError as error:
        raise FustyError(f"the editor `{editor[0]}` could not be run ({error.strerror})", "Set $EDITOR.") from None
