"""Reading the scripts and versions in a repository's manifests. They are parsed, and never run."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from fnmatch import fnmatch, translate
from posixpath import basename
from typing import Any

from fusty.text import fields
from fusty.text.patterns import lazy

# What a manifest says. A key is a section and a name, such as `make lint`, and its value a recipe or a version.
Facts = dict[str, str]

NODE = "node"
MAKE = "make"
JUST = "just"
TASK = "task"
PYTHON = "python"
PACKAGE = "package"  # the manifest's own name
DEPENDENCY = "dependency"  # its value is a requirement
PIN = "pin"  # the one version of a tool that is used, which sets no minimum
ANY_NAME = "*"  # a catch-all rule, or rules or dependencies that come from a file which cannot be followed

_MAKE_RULE = lazy(r"^ *([^\s:=#][^:=#\n]*?)::?(?![:=])([^#\n]*)[^\n]*((?:\n\t[^\n]*)*)", re.MULTILINE)
_MAKE_DEFINITION = lazy(r"^(?:\w+ +)?define\b.*?^endef\b", re.MULTILINE | re.DOTALL)
# A line that is no rule, recipe, assignment, directive or comment. make and just both stop at one.
_STRAY_LINE = lazy(
    r"^(?!(?:ifn?def|ifn?eq|else|endif|[-s]?include|(?:un)?export|undefine|vpath|set|import|mod)\b)[\w<][^:=$\n]*$",
    re.MULTILINE,
)
_MAKE_INCLUDE = lazy(r"^-?include\s+(?!\S*\.env)", re.MULTILINE)
_RECIPE = lazy(r"^(?:alias +|@)?([A-Za-z_][\w-]*)(?: [^:\n]*)?:(?!=)[^\n]*((?:\n[ \t][^\n]*)*)", re.MULTILINE)
_JUST_ALIAS = lazy(r"^(?:alias +([\w-]+) *:=|mod\?? +([\w-]+))", re.MULTILINE)
_JUST_IMPORT = lazy(r"^import\b|^set +fallback", re.MULTILINE)
_REQUIREMENT = lazy(r"\s*([A-Za-z][\w.-]*)(?:\[[^]]*\])?\s*([^;#]*)")
_GO_LINE = lazy(r"^[^\S\n]*+(?:require\s+)?(go|[\w.-]+\.\w+/\S+)\s+v?(\d\S*)", re.MULTILINE)
# Nobody means a Go module by one of these, though many a module's path ends that way.
_PLAIN_MODULE_ENDS = frozenset({"go", "api", "sdk", "client", "server", "core", "cli", "auth", "proto", "protocol"})
_PINS = {".nvmrc": "node", ".node-version": "node", ".python-version": "python", "rust-toolchain": "rust"}
_TOOL_NAMES = {"nodejs": "node", "golang": "go"}


def facts_in(path: str, text: str) -> Facts | None:
    """Return what a manifest says, or None if it does not parse. An empty one is more likely half written."""
    if not text.strip() or "\0" in text:
        return None
    parser = _parser_for(path)
    try:
        return {f"{section} {name}": str(value) for section, name, value in parser(text)} if parser else None
    except (ValueError, TypeError, AttributeError, RecursionError):
        return None


def sections_in(path: str) -> frozenset[str]:
    """Return the sections that a file of this name can have: none, if it is no manifest."""
    name = basename(path).lower()
    if not _ANY_MANIFEST.match(name):
        return frozenset()
    return next((sections for pattern, _, sections in _MANIFESTS if fnmatch(name, pattern)), frozenset())


def package_name(name: str) -> str:
    """Return a package's name as it is compared, so that `Next.js` and `next` are alike."""
    plain = re.sub(r"[^a-z0-9]", "", name.lower().removesuffix(".js"))
    return _TOOL_NAMES.get(plain, plain)


_Fact = tuple[str, str, object]
_Parser = Callable[[str], Iterator[_Fact]]


def _parser_for(path: str) -> _Parser | None:
    name = basename(path).lower()
    if name in _PINS:
        return lambda text: iter([(PIN, _PINS[name], text.strip())])
    return next((parser for pattern, parser, _ in _MANIFESTS if fnmatch(name, pattern)), None)


def _table(values: Mapping[str, Any], dotted_key: str) -> Any:
    for key in dotted_key.split("."):
        values = values.get(key) or {}
    return values


def _package_json(text: str) -> Iterator[_Fact]:
    values = json.loads(text)
    yield PACKAGE, values.get("name", ""), ""
    for name, command in _table(values, "scripts").items():
        yield NODE, name, command
    for key in ("peerDependencies", "optionalDependencies", "devDependencies", "dependencies", "engines"):
        for name, requirement in _table(values, key).items():
            yield DEPENDENCY, package_name(name), requirement
    manager, _, version = values.get("packageManager", "").partition("@")
    if version:
        yield PIN, package_name(manager), version


def _makefile(text: str) -> Iterator[_Fact]:
    text = _MAKE_DEFINITION.sub("", text.replace("\\\n", " "))
    _refuse_stray_line(text)
    for targets, prerequisites, recipe in _MAKE_RULE.findall(text):
        for target in targets.split():
            yield MAKE, _as_pattern(target), prerequisites.strip() + recipe
    if _MAKE_INCLUDE.search(text):
        yield MAKE, ANY_NAME, ""


def _refuse_stray_line(text: str) -> None:
    if stray := _STRAY_LINE.search(text):
        raise ValueError(stray[0])


def _as_pattern(target: str) -> str:
    """Return a make target with a wildcard for any part that is computed. A rule for files is left as it is."""
    if target == ".DEFAULT":
        return ANY_NAME
    return target if re.search("[./]", target) else re.sub(r"%|\$[({].*", ANY_NAME, target)


def _justfile(text: str) -> Iterator[_Fact]:
    _refuse_stray_line(text)
    for name, recipe in _RECIPE.findall(text):
        yield JUST, name, recipe
    for alias, module in _JUST_ALIAS.findall(text):
        yield JUST, alias or f"{module}{ANY_NAME}", ""
    if _JUST_IMPORT.search(text):
        yield JUST, ANY_NAME, ""


def _taskfile(text: str) -> Iterator[_Fact]:
    parsed = fields.load(text)
    if parsed.error:
        raise ValueError(parsed.error)
    for name, task in _table(parsed.values, "tasks").items():
        yield TASK, name, task
        for alias in task.get("aliases", []) if isinstance(task, dict) else []:
            yield TASK, alias, ""
    for name, include in _table(parsed.values, "includes").items():
        is_flattened = isinstance(include, dict) and include.get("flatten")
        yield TASK, ANY_NAME if is_flattened else f"{name}:{ANY_NAME}", ""


def _pyproject(text: str) -> Iterator[_Fact]:
    import tomllib

    values = tomllib.loads(text)
    hatch = [f"tool.hatch.envs.{name}.scripts" for name in _table(values, "tool.hatch.envs")]
    for key in (
        "project.scripts",
        "tool.poetry.scripts",
        "tool.pdm.scripts",
        "tool.rye.scripts",
        "tool.poe.tasks",
        *hatch,
    ):
        for name, command in _table(values, key).items():
            yield PYTHON, name, command
    groups = [*_table(values, "project.optional-dependencies").values(), *_table(values, "dependency-groups").values()]
    for group in (*groups, _table(values, "project.dependencies")):
        yield from _requirements("\n".join(item for item in group if isinstance(item, str)))
    yield from _versioned(_table(values, "tool.poetry.dependencies"))
    if "dependencies" in _table(values, "project.dynamic"):
        yield DEPENDENCY, ANY_NAME, ""
    if python := _table(values, "project.requires-python"):
        yield DEPENDENCY, "python", python


def _requirements(text: str) -> Iterator[_Fact]:
    for line in text.split("\n"):
        if requirement := _REQUIREMENT.match(line):
            yield DEPENDENCY, package_name(requirement[1]), requirement[2].strip()


def _versioned(table: Mapping[str, Any]) -> Iterator[_Fact]:
    for name, value in table.items():
        yield DEPENDENCY, package_name(name), value.get("version", "") if isinstance(value, dict) else value


def _go_mod(text: str) -> Iterator[_Fact]:
    for module, version in _GO_LINE.findall(text):
        name = basename(re.sub(r"/v\d+$", "", module))
        if name == module or name not in _PLAIN_MODULE_ENDS:
            yield DEPENDENCY, package_name(name), version


def _cargo(text: str) -> Iterator[_Fact]:
    import tomllib

    values = tomllib.loads(text)
    for key in ("dev-dependencies", "dependencies", "workspace.dependencies"):
        yield from _versioned(_table(values, key))
    for key in ("package.rust-version", "workspace.package.rust-version"):
        if isinstance(rust := _table(values, key), str):
            yield DEPENDENCY, "rust", f">={rust}"
    if channel := _table(values, "toolchain.channel"):
        yield PIN, "rust", channel


def _tool_versions(text: str) -> Iterator[_Fact]:
    for tool, version in re.findall(r"^([\w-]+)\s+(\d\S*)", text, re.MULTILINE):
        yield PIN, package_name(tool), version


_VERSIONS = frozenset({DEPENDENCY, PIN})
# Each is a pattern for a file's name in lower case, its parser, and its sections.
_MANIFESTS: tuple[tuple[str, _Parser | None, frozenset[str]], ...] = (
    ("package.json", _package_json, _VERSIONS | {NODE}),
    ("*makefile", _makefile, frozenset({MAKE})),
    ("*.mk", _makefile, frozenset({MAKE})),
    ("*justfile", _justfile, frozenset({JUST})),
    ("taskfile*.y*ml", _taskfile, frozenset({TASK})),
    ("pyproject.toml", _pyproject, _VERSIONS | {PYTHON}),
    ("requirements*.txt", _requirements, _VERSIONS),
    ("go.mod", _go_mod, _VERSIONS),
    ("cargo.toml", _cargo, _VERSIONS),
    ("rust-toolchain.toml", _cargo, _VERSIONS),
    (".tool-versions", _tool_versions, _VERSIONS),
    *((name, None, _VERSIONS) for name in _PINS),
)
# Every name that a repository ever had is tried, so one match rules out nearly all of them.
_ANY_MANIFEST = lazy("|".join(translate(pattern) for pattern, _, _ in _MANIFESTS))
