"""The core calls an interface and never compares a name.

So no format, check or agent is named outside its own package: not in a string, an identifier or an import. Docstrings
and comments may speak of them.
"""

import ast
import re
from fnmatch import fnmatch

import pytest

from fusty.agents import AGENTS
from fusty.checks.registry import CHECKS
from fusty.formats import FORMATS
from support.needs import REPOSITORY

PACKAGE = REPOSITORY / "daemon/fusty"
# Each names files, then what they may name, then why.
EXCEPTIONS = [
    ("cli/__init__.py", "log", "a command, and not the format"),
    ("checks/__init__.py checks/aria_*.py", "aria", "rules about ARIA's own backlogs, logs and index"),
    ("checks/code_maps.py checks/lesson_decay.py", "codemap playbook log", "rules about facts that few formats have"),
    ("operations/aria/* operations/audit/* report/worksheet.py", "aria", "the audit is ARIA's own"),
    ("formats/aria/* operations/aria/*", "claude codex gemini agent", "ARIA lives in these agents' folders"),
    (
        "formats/ctx/__init__.py formats/aria/__init__.py",
        "too-many-* file-too-* audit-*",
        "what their own hooks repeat",
    ),
    (
        "history/* operations/refresh.py",
        "knowledge-lost rule-changed review-due",
        "they raise these, which take two versions of a root",
    ),
    (
        "formats/agent/layout.py formats/log/__init__.py",
        "claude",
        "archives and logs lie in .claude/, whoever reads them",
    ),
    (
        "settings/schema.py operations/compact.py checks/size.py",
        "codemap playbook",
        "released setting and wording keys",
    ),
    ("cli/audit.py cli/log.py cli/options.py", "markdown", "a form of output, and not the format"),
    ("operations/promote/places.py", "agent", "it chooses among that format's files, by what each agent loads"),
    ("operations/context.py", "agent", "it shows what that format's files are to each agent"),
    ("install/demo.py", "claude", "its story needs one agent, with that agent's file and memory"),
    ("evidence/git.py", "log", "a command of git, and not the format"),
]
# Names that are also plain words count only as a whole string, or as a module that is imported.
PLAIN_WORDS = {
    "expired",
    "agent",
    "log",
    "markdown",
    "malformed",
    "orphan",
    "secret",
    "truncated",
    "unreadable",
    "unverified",
}


def module_of(thing):
    """The module or package under formats/, checks/ or agents/ in which something is defined."""
    return ".".join(thing.__module__.split(".")[:3])


OWNERS = {
    "formats": {name: module_of(type(found)) for name, found in FORMATS.items()},
    "agents": {name: module_of(type(agent)) for name, agent in AGENTS.items()},
    "checks": {name: module_of(check.rule) for name, check in CHECKS.items()},
}


def names_in(source, names):
    """The line of each use of one of these names, each of which is given with its module."""
    tree = ast.parse(source)
    distinctive = "|".join(sorted(names.keys() - PLAIN_WORDS, key=len, reverse=True))
    in_text = re.compile(rf"(?<![a-z])(?:{distinctive})(?![a-z])")
    docstrings = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        imports, whole, text = [], None, ""
        if isinstance(node, ast.ImportFrom):
            imports = [f"{node.module}.{alias.name}." for alias in node.names]
        elif isinstance(node, ast.Import):
            imports = [f"{alias.name}." for alias in node.names]
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and id(node) not in docstrings:
            whole = text = node.value
        else:
            identifier = next(filter(None, (getattr(node, key, None) for key in ("id", "attr", "name", "arg"))), "")
            text = re.sub("(?<=[a-z])(?=[A-Z])|_", " ", identifier)
        imported = [name for path in imports for name, module in names.items() if path.startswith(f"{module}.")]
        for name in {*imported, *in_text.findall(text.lower()), *names.keys() & {whole}}:
            yield name, node.lineno


def uses_outside_their_package():
    for file in sorted(PACKAGE.rglob("*.py")):
        path = str(file.relative_to(PACKAGE))
        for package, names in OWNERS.items():
            if not path.startswith(f"{package}/"):
                yield from ((path, name, line) for name, line in names_in(file.read_text(), names))


def covers(exception, path, name):
    files, names, _ = exception
    return any(fnmatch(path, glob) for glob in files.split()) and any(fnmatch(name, glob) for glob in names.split())


@pytest.fixture(scope="module")
def uses():
    return list(uses_outside_their_package())


def test_no_format_check_or_agent_is_named_outside_its_own_package(uses):
    unexcused = [
        f"{path}:{line} names `{name}`"
        for path, name, line in uses
        if not any(covers(exception, path, name) for exception in EXCEPTIONS)
    ]
    assert unexcused == []


@pytest.mark.parametrize("exception", EXCEPTIONS, ids=lambda exception: exception[0])
def test_each_exception_is_still_needed(uses, exception):
    assert any(covers(exception, path, name) for path, name, _ in uses)


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ('if root.format == "log": ...', "log"),
        ("from fusty.formats.log.parsing import LogDocument", "log"),
        ("from fusty.formats import markdown", "markdown"),
        ("is_pyrite = True", "pyrite"),
        ("class CodexOnly: ...", "codex"),
        ('folder = home / f".claude/{name}"', "claude"),
        ('SIZES = ("near-limit",)', "near-limit"),
        ("from fusty.checks.broken_link import broken_link", "broken-link"),
    ],
)
def test_a_name_is_noticed_however_it_is_written(source, name):
    noticed = {found for names in OWNERS.values() for found, _ in names_in(source, names)}
    assert noticed == {name}
