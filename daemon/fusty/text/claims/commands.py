"""Finding the scripts, targets and paths that a line of shell names. Nothing is run."""

import re
from collections.abc import Iterator
from posixpath import join, normpath

from fusty.text.claims.claim import CommandClaim, PathClaim
from fusty.text.claims.paths import path_in
from fusty.text.patterns import lazy

# Quoted text is data, and is full of made-up paths. What follows `>` is about to be made.
_NOT_CLAIMED = lazy(r"""'[^']*'|"[^"]*"|(?:^|\s)#.*|>+\s*\S+|\s(?:-o|--out\S*)[ =]\S+""")
_BETWEEN_COMMANDS = lazy(r"&&|\|\||[;|]")
_ASSIGNMENT = lazy(r"\w+=\S*")
_SLASH_COMMAND = lazy(r"/[\w-]+")  # typed to an agent, and shown with made-up arguments
_NAME = lazy(r"[A-Za-z][\w:./-]*")
# What these name need not exist.
_MAKERS = frozenset({"mkdir", "touch", "rm", "mv", "cp", "ln", "echo", "git", "tee", "curl", "wget", "test", "docker"})

_PACKAGE_RUNNERS = frozenset({"npm", "pnpm", "yarn", "bun"})
_TASK_RUNNERS = frozenset({"make", "just", "task", "poe"})
_PYTHON_RUNNERS = frozenset({"uv", "poetry", "pdm", "hatch", "rye"})
_NPM_SHORTHANDS = frozenset({"test", "start", "stop", "restart"})
# A package manager does these itself, whatever scripts there are.
_BUILT_IN_NAMES = "add audit ci create dlx exec init install link outdated pack publish remove update upgrade version x"
_BUILT_IN = frozenset(_BUILT_IN_NAMES.split())
# One or another of them does these too, so a script of such a name is surely reached only with `run`.
_SOMETIMES_BUILT_IN = """
bin build cache check config dedupe deploy doctor env fetch help import info licenses list login logout ls node patch
prune rebuild root server set setup store tag test uninstall unlink up why workspaces
"""
_BUILT_INTO_BUN = frozenset({"test", "build"})
_FOLDER_OPTIONS = frozenset({"-C", "--dir", "--cwd", "--prefix", "--directory", "--project", "-d"})
_WORKSPACE_OPTIONS = frozenset({"--filter", "-F", "--workspace", "-w", "workspace", "--package"})
_ALL_WORKSPACES = frozenset({"-r", "--recursive", "--workspaces", "-ws"})
_OTHER_MANIFEST_OPTIONS = frozenset({"-f", "--file", "--justfile", "-t", "--taskfile"})
_OPTIONS_WITH_A_VALUE = frozenset(
    {"--group", "--only-group", "--no-group", "--extra", "--python", "--env-file", "--loglevel", "--reporter"}
)
_OPTION_WITH_NO_VALUE = lazy(
    r"-[sqvkBn]|-j\d+|--no-(?:sync|dev|cache|bail|print-directory)|--all-\w+|--(?:silent|quiet|verbose|if-present"
    r"|parallel|stream|frozen|locked|dev|isolated|offline|active|bun|watch|force|dry-run)"
)


class Shell:
    """Reads the lines of one code block or span in turn, following each `cd`."""

    def __init__(self) -> None:
        self._folder = ""

    def claims_on(self, line: str, number: int) -> Iterator[CommandClaim | PathClaim]:
        """Yield what one line claims."""
        line = _NOT_CLAIMED.sub(" ", line.strip().removeprefix("$ "))
        for command in _BETWEEN_COMMANDS.split(line):
            words = [word for word in command.strip(" (").split() if not _ASSIGNMENT.fullmatch(word)]
            if not words or words[0] in _MAKERS or not re.fullmatch(r"[\w./-]+", words[0]):
                continue
            if _SLASH_COMMAND.fullmatch(words[0]):
                continue
            yield from self._paths(words, number)
            if words[0] == "cd":
                self._folder = normpath(join(self._folder, words[-1]))
            elif claim := self._command(words, number):
                yield claim

    def _paths(self, words: list[str], number: int) -> Iterator[PathClaim]:
        for word in words:
            # Go writes a folder with all below it as `./folder/...`, and pytest one test as `file::test`.
            path = path_in(word.removesuffix("..."))
            if "/" in path and not path.startswith("-"):
                yield PathClaim(number, path, folder=self._folder)

    def _command(self, words: list[str], number: int) -> CommandClaim | None:
        runner, *arguments = words
        if runner not in _PACKAGE_RUNNERS | _TASK_RUNNERS | _PYTHON_RUNNERS or _OTHER_MANIFEST_OPTIONS & {
            *arguments[:1]
        }:
            return None
        folder = self._folder
        in_workspace = False
        packages = []
        plain = []
        remaining = iter(arguments)
        for word in remaining:
            option, _, value = word.partition("=")
            if word == "--":
                break
            if option in _FOLDER_OPTIONS:
                folder = normpath(join(folder, value or next(remaining, "")))
            elif option in _WORKSPACE_OPTIONS:
                packages.append(value or next(remaining, ""))
            elif option in _ALL_WORKSPACES:
                in_workspace = True
            elif not word.startswith("-"):
                plain.append(word)
            elif word in _OPTIONS_WITH_A_VALUE:
                next(remaining, "")
            elif not (value or _OPTION_WITH_NO_VALUE.fullmatch(word) or _script_among(runner, plain)):
                return None  # the next word may be this option's value as well as a script
        name = _script_among(runner, plain)
        if not _NAME.fullmatch(name):
            return None
        return CommandClaim(
            number,
            name,
            runner,
            folder,
            in_workspace=in_workspace or any(packages),
            is_shorthand=runner in _PACKAGE_RUNNERS and plain[0] == name,
            package=packages[0] if len(packages) == 1 else "",
        )


def _script_among(runner: str, words: list[str]) -> str:
    """Return the script that a runner's arguments name, or nothing if they name none."""
    first, second, *_ = [*words, "", ""]
    if runner in _TASK_RUNNERS:
        return first
    if first in ("run", "run-script"):
        return second
    if runner == "npm":
        return first if first in _NPM_SHORTHANDS else ""
    is_built_in = first in _BUILT_IN or (runner == "bun" and first in _BUILT_INTO_BUN)
    return "" if is_built_in or runner in _PYTHON_RUNNERS else first


def needs_run(runner: str, script: str) -> bool:
    """Whether a package manager, given a script's name without the word `run`, might do something else."""
    if runner == "npm":
        return script not in _NPM_SHORTHANDS
    return script in _BUILT_IN or script in _SOMETIMES_BUILT_IN.split()
