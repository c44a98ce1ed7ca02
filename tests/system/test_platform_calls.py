"""Every call that differs by platform is in system/, so that a port has one folder to read."""

import ast

import pytest

from support.needs import REPOSITORY

PACKAGE = REPOSITORY / "daemon/fusty"
PLATFORM_NAMES = {"sys.platform", "time.tzset", "os.execv", "fcntl", "termios", "tty", "pwd", "ctypes", "plistlib"}


def names_in(node):
    """Return the modules and dotted names that one node imports or uses."""
    match node:
        case ast.Import(names=names):
            return [alias.name.partition(".")[0] for alias in names]
        case ast.ImportFrom(module=str(module), names=names):
            return [module.partition(".")[0], *(f"{module}.{alias.name}" for alias in names)]
        case ast.Attribute(value=ast.Name(id=module), attr=attribute):
            return [f"{module}.{attribute}"]
    return []


def platform_calls(source):
    found = {name for node in ast.walk(ast.parse(source)) for name in names_in(node)} & PLATFORM_NAMES
    if "/proc/" in source:
        found.add("/proc/")
    return found


def test_no_module_outside_system_makes_a_call_that_differs_by_platform():
    outside = [path for path in PACKAGE.rglob("*.py") if not path.is_relative_to(PACKAGE / "system")]
    assert outside
    calls = {str(path.relative_to(PACKAGE)): platform_calls(path.read_text(encoding="utf-8")) for path in outside}
    assert {path: names for path, names in calls.items() if names} == {}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("import os, fcntl", {"fcntl"}),
        ("import ctypes.util", {"ctypes"}),
        ("def home():\n    from pwd import getpwuid", {"pwd"}),
        ("from sys import platform", {"sys.platform"}),
        ("linux = sys.platform == 'linux'", {"sys.platform"}),
        ("open(f'/proc/{pid}/stat')", {"/proc/"}),
        ("tty = sys.stdin.isatty()  # not pwd", set()),
    ],
)
def test_a_platform_call_is_found_however_it_is_written(source, expected):
    assert platform_calls(source) == expected
