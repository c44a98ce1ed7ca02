"""Random layouts that mix all that Claude Code loads, or fails to."""

import json

from fusty.agents.claude import project_folder_name
from support.random_layouts import Draft

_FOLDERS = ("~/src/", "", "pkg/", "pkg/api/")
_NAMES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/AGENTS.md")
_INSIDE = (
    *("docs/a.md", "docs/b_c.md", "docs/deep/d.txt", "pkg/e.md", "pkg/f.md", "pkg/Team Notes/g.md", "c++.md"),
    *("pkg/h.mdc", "pkg/Makefile", "docs/i.md"),
)
_OUTSIDE = ("~/notes/j.md", "~/src/k.md")  # fusty does not read what a repository leads to here, so these are plain
_IMPORTED = _INSIDE + _OUTSIDE
_HEADERS = (
    *('paths: "**/*.py"', "paths:\n  - '**/*.{py,ts}'", "paths: *.py, *.ts", "paths: [nowhere/**]", 'paths: "**"'),
    *("paths:\n  - **/*.py", 'Paths: "**/*.py"', "globs: nowhere", "paths: []", "about: a: b\npaths: nowhere"),
)
_EXCLUDES = (
    *("**/CLAUDE.local.md", "**/app/CLAUDE.md", "**/pkg/**", "**/{a,e}.md", "**/rules/**", "**/AGENTS.md"),
    *("$PROJECT/.claude/rules/first.md", "CLAUDE.md", "**/docs", "**/linked.md", "**/target.md"),
)
_MODES = ("claude-md-and-agents-md", "claude-md-and-agents-md", "claude-md", "managed-only")
_SETTINGS = ("~/.claude/settings.json", ".claude/settings.json", ".claude/settings.local.json")


def memory_index(checkout):
    """Return the usual place of a checkout's memory index."""
    return f"~/.claude/projects/{project_folder_name(checkout)}/memory/MEMORY.md"


def mode_setting(mode):
    return {"pluginConfigs": {"agents-md@builtin": {"options": {"instructionFiles": mode}}}}


def approval():
    """Return the record that the project may import from outside."""
    return {"~/.claude.json": json.dumps({"projects": {"$PROJECT": {"hasClaudeMdExternalIncludesApproved": True}}})}


def random_layout(seed, project):
    draft = Draft(seed)
    _add_imported(draft)
    _add_instructions(draft)
    _add_rules(draft)
    _add_memory(draft, project)
    _add_settings(draft)
    start = draft.pick((".", ".", "pkg"))
    # Without git a package is a project by itself, and fusty reads nothing that it leads to in the folder above.
    return draft.layout(start=start, git=start != "." or draft.chance(0.8))


def _header(draft, share):
    if not draft.chance(share):
        return ""
    blank_line = "\n" if draft.chance(0.1) else ""
    return f"{blank_line}---\n{draft.pick(_HEADERS)}\n---\n\0"


def _add_imported(draft):
    """Add files that import one another in a ring, with some short cuts."""
    ring = draft.random.sample(_INSIDE, len(_INSIDE))
    for path, following in zip(ring, [*ring[1:], ring[0]], strict=True):
        targets = [following, *draft.some((*_IMPORTED, "CLAUDE.md", "AGENTS.md"), 0.04)]
        draft.files[path] = _header(draft, 0.15) + draft.body(path, targets)
    draft.files |= dict.fromkeys(_OUTSIDE, "")


def _add_instructions(draft):
    own_share = draft.pick((0.05, 0.3, 0.5))
    paths = draft.some(("~/.claude/CLAUDE.md", "claude.md"), 0.3)
    for folder in _FOLDERS:
        paths += [folder + name for name in _NAMES if draft.chance(0.4 if "AGENTS" in name else own_share)]
    for number, path in enumerate(paths):
        home = path
        if draft.chance(0.15):
            home = f"~/dotfiles/{number}.md" if path.startswith("~/") else f"docs/ai/{number}.md"
            draft.links[path] = home
        draft.files[home] = _header(draft, 0.1) + draft.body(home, draft.some(_IMPORTED, 0.12))


def _add_rules(draft):
    """Add folders of rules. In each only one has imports, since the file system decides which is opened first."""
    for holder in draft.some(("~/", "~/src/", "", "pkg/"), 0.6):
        folder = f"{holder}.claude/rules"
        first = f"{folder}/first.md"
        draft.files[first] = _header(draft, 0.5) + draft.body(first, draft.some(_IMPORTED, 0.12))
        for name in draft.some(("second.md", "deep/third.md", "other.mdc", "notes.txt"), 0.4):
            draft.files[f"{folder}/{name}"] = _header(draft, 0.6) + draft.body(name)
        if draft.chance(0.3):
            place = "~/common" if holder.startswith("~/") else draft.pick(("common", "pkg/common"))
            target = f"{place}/{len(draft.links)}/target.md"
            draft.files[target] = _header(draft, 0.3)
            draft.links[f"{folder}/linked.md"] = target


def _add_memory(draft, project):
    for path in (memory_index(project), "~/mine/MEMORY.md", "~/local/MEMORY.md"):
        # Its warning quotes the start of the first lost line, so a short one would seem to have arrived.
        lines, width = draft.pick(((200, 110), (100, 250), (190, 130), (20, 30)))
        draft.files[path] = _header(draft, 0.3) + draft.long_text(lines, width)


def _add_settings(draft):
    layers = {path: {} for path in (*_SETTINGS, "pkg/.claude/settings.json", "pkg/.claude/settings.local.json")}
    for path, values in layers.items():
        if draft.chance(0.25):
            values["claudeMdExcludes"] = draft.some(_EXCLUDES, 0.2)
        if draft.chance(0.1):
            values["autoMemoryEnabled"] = draft.chance(0.4)
        if draft.chance(0.35):
            values |= mode_setting(draft.pick(_MODES))
        if path.startswith("~/") and draft.chance(0.25):
            values["autoMemoryDirectory"] = "~/mine"
        if path.endswith(".local.json") and draft.chance(0.2):
            values["autoMemoryDirectory"] = draft.pick(("~/local", "~/local", "relative"))
        if values:
            draft.settings[path] = ("// a comment\n" if draft.chance(0.08) else "") + json.dumps(values)
    draft.settings[".gitignore"] = "settings.local.json\n"
    if draft.chance(0.35):
        draft.settings |= approval()
