"""What Claude Code loads, compared with the real one."""

import json
import re
from pathlib import Path

import pytest

from fusty.agents import AGENTS
from fusty.agents.context import Flaw, Loaded
from fusty.system.locations import Locations
from support.claude_layouts import approval, memory_index, mode_setting, random_layout
from support.random_layouts import COMMENTS, IMPORT_FORMS
from support.real_agents import NOT_SENT, WHOLE, Layout, build, compare, long_lines, run_agent, seeds, sent_text
from support.scanned import snapshots
from support.world import write

SCOPED = '---\npaths: "src/**"\n---\n\0'
USER_SETTINGS = "~/.claude/settings.json"
LOCAL_SETTINGS = ".claude/settings.local.json"


@pytest.fixture
def project(world):
    return world.home / "src/app"


def expect(world, sent, unsent, **layout):
    """Demand that the real agent and `context` both have the first files sent whole, and the others not at all."""
    real = compare(world, "claude", Layout(sent | unsent, **layout))
    assert real == dict.fromkeys(sent, WHOLE) | dict.fromkeys(unsent, NOT_SENT)


def blank(*paths):
    return dict.fromkeys(paths, "")


def context(world, folder):
    (view,) = world.json("context", "claude", cwd=folder)["agents"]
    return view["files"]


def files_in(request):
    """Return the text of each file in one request to the model, by its real path."""
    contents = [message["content"] for message in request["body"]["messages"]]
    blocks = [block for content in contents for block in ([content] if isinstance(content, str) else content)]
    texts = [block if isinstance(block, str) else block.get("text") or str(block.get("content")) for block in blocks]
    pattern = r"Contents of (/[^\n]*?)(?: \([^\n]*\))?:\n\n(.*?)(?=\n\n?Contents of /|\n</system-reminder>|\Z)"
    return {Path(path).resolve(): text for part in texts for path, text in re.findall(pattern, part, re.DOTALL)}


def compare_sizes(world, folder):
    """Demand that `context` names the files that are sent, and the very number of characters of the project's."""
    sent = files_in(run_agent(world, "claude", folder)["requests"][-1])
    at_start = {Path(file["path"]).resolve(): file for file in context(world, folder) if file["loaded"] == "start"}
    assert at_start.keys() == sent.keys()
    inside = [path for path in sent if path.is_relative_to(world.home / "src/app")]
    real = {path: len(sent[path].encode("utf-16-le")) // 2 for path in inside}
    assert {path: at_start[path]["characters"] for path in inside} == real


def compare_on_demand(world, folder, reads):
    """Demand that reading these files brings in all that `context` offers on demand, and no more. Return that."""
    write(folder, dict.fromkeys(reads, "x"))
    calls = [json.dumps({"name": "Read", "input": {"file_path": str(folder / path)}}) for path in reads]
    requests = run_agent(world, "claude", folder, *(f"--tool-call={call}" for call in calls))["requests"]
    later = files_in(requests[-1]).keys() - files_in(requests[0]).keys()
    offered = {Path(file["path"]).resolve() for file in context(world, folder) if file["loaded"] == "on-demand"}
    assert offered == later
    return {str(path.relative_to(folder)) for path in later}


@pytest.mark.parametrize("seed", seeds(3, 100))
def test_a_random_layout_loads_as_modelled(world, project, seed):
    layout = random_layout(seed, project)
    compare(world, "claude", layout)
    compare_sizes(world, project / layout.start)


def test_each_way_to_write_an_import_counts_or_not_as_modelled(world):
    files = {f"docs/{number}.md": "" for number in range(len(IMPORT_FORMS))}
    text = "\n\nThen:\n\n".join(form.replace("PATH", path) for form, path in zip(IMPORT_FORMS, files, strict=True))
    real = compare(world, "claude", Layout({"CLAUDE.md": text} | files))
    assert {WHOLE, NOT_SENT} == {real[path] for path in files}


def test_imports_follow_names_extensions_depth_and_links(world):
    names = "@c++.md @Team\\ Notes/a.md @Other Notes/b.md @f.mdc @UP.MD @Makefile @Rakefile, @é.md @__init__.py"
    sent = {
        "CLAUDE.md": f"{names} @1.md @4.md @docs/MEMORY.md @~/out.md @../up.md",
        **{f"{number}.md": f"@{number + 1}.md @CLAUDE.md" for number in range(1, 5)},
        "docs/MEMORY.md": long_lines(230),
        "docs/ai/main.md": "@part.md",
        ".claude/CLAUDE.md": "@docs/top.md",
        "~/dotfiles/claude.md": "@mine.md @~/anywhere.md",
        **blank("c++.md", "Team Notes/a.md", "UP.MD", "Makefile", "docs/ai/part.md"),
        **blank("~/dotfiles/mine.md", "~/anywhere.md"),
    }
    unsent = blank("Other Notes/b.md", "f.mdc", "Rakefile", "é.md", "__init__.py", "5.md", "part.md", "docs/top.md")
    links = {"CLAUDE.local.md": "docs/ai/main.md", "~/.claude/CLAUDE.md": "~/dotfiles/claude.md"}
    expect(world, sent, unsent | blank("~/out.md", "~/src/up.md"), links=links)


def test_punctuation_may_follow_an_import_only_if_that_ends_in_md(world):
    imports = "See @a.md, @b.MD. Also @c.txt, and @d.json.\n"
    expect(world, {"CLAUDE.md": imports} | blank("a.md", "b.MD"), blank("c.txt", "d.json"))


def test_external_imports_load_once_approved(world):
    sent = {"CLAUDE.md": "@~/out.md @docs/a.md", "~/out.md": "", "docs/a.md": "", "~/rule.md": ""}
    expect(world, sent, {}, settings=approval(), links={".claude/rules/r.md": "~/rule.md"}, start="pkg")


def test_only_a_header_that_it_can_parse_scopes_a_rule(world):
    always = ('paths: "**"', "paths: []", "Paths: src", "globs: src", "paths:\n  - **/*.ts", 'paths: "a", "b"')
    always += ('paths: "{**,**}"', "about: a --- b\npaths: src", "paths: {a: b}")
    scoped = ("paths: **/*.ts", "paths: [**/*.ts]", "paths: src\nabout: a: b", "paths:\n\t- src", "paths: a\npaths: b")
    scoped += ('paths: ["**", "src"]', '"paths": src')
    rules = {header: {f".claude/rules/{at}.md": f"---\n{header}\n---\n\0"} for at, header in enumerate(always + scoped)}
    sent = {path: text for header in always for path, text in rules[header].items()}
    sent |= {".claude/rules/blank-first.md": f"\n{SCOPED}", ".claude/rules/open.md": "---\npaths: src\n\0"}
    sent |= {".claude/rules/plain.md": "@../../scoped.md", "imported.md": "", "CLAUDE.md": f"{SCOPED}@b.md"}
    unsent = {path: text for header in scoped for path, text in rules[header].items()}
    unsent |= {".claude/rules/scoped.md": f"{SCOPED}@../../imported.md", "scoped.md": SCOPED}
    unsent |= {".claude/rules/bom.md": f"\ufeff{SCOPED}", ".claude/rules/other.mdc": "", ".claude/rules/UP.MD": ""}
    expect(world, sent | {"b.md": SCOPED}, unsent)


def test_comments_headers_and_line_ends_count_as_they_are_sent(world, project):
    texts = [f"a\n\n{comment}\n\nb" for comment in COMMENTS]
    texts += [
        "a\n\n<!-- never closed\n\nb",
        "a\r\nb\r\n",
        "a\r\n<!-- b -->\r\nc",
        "---\na: b\n---tail\n😀",
        "<!-- a -->",
    ]
    write(project, {f".claude/rules/{number}.md": text for number, text in enumerate(texts)})
    compare_sizes(world, project)


def test_a_start_in_a_package_loads_the_folders_above_with_its_own_settings(world):
    sent = blank("~/src/CLAUDE.md", "~/src/.claude/rules/r.md", "pkg/.claude/CLAUDE.md", "pkg/.claude/rules/p.md")
    sent |= {"CLAUDE.md": "@docs/a.md @pkg/b.md", "pkg/b.md": "", ".claude/rules/top.md": ""}
    unsent = blank("web/CLAUDE.md", "docs/a.md", "pkg/AGENTS.md")
    unsent |= blank(".claude/rules/user.md", ".claude/rules/local.md", ".claude/rules/pkg.md")
    layers = {"user": USER_SETTINGS, "top": ".claude/settings.json", "local": LOCAL_SETTINGS}
    layers["pkg"] = "pkg/.claude/settings.json"
    settings = {path: json.dumps({"claudeMdExcludes": [f"**/rules/{name}.md"]}) for name, path in layers.items()}
    expect(world, sent, unsent, settings=settings, start="pkg")


@pytest.mark.parametrize("own", ["CLAUDE.local.md", ".claude/CLAUDE.md", "~/src/CLAUDE.md"])
def test_any_of_its_own_files_here_or_above_hides_agents_md(world, own):
    expect(world, blank(own), blank("AGENTS.md", ".claude/AGENTS.md"))


def test_agents_md_stands_in_beside_rules_and_user_wide_empty_or_excluded_files(world):
    sent = {"AGENTS.md": "@a.md"} | blank("a.md", ".claude/AGENTS.md", "~/src/AGENTS.md")
    sent |= blank("~/.claude/CLAUDE.md", ".claude/rules/r.md")
    settings = {"CLAUDE.md": "<!-- a -->\n", USER_SETTINGS: '{"claudeMdExcludes": ["**/*.local.md"]}'}
    expect(world, sent, blank("CLAUDE.local.md", "claude.md"), settings=settings)


def test_the_mode_that_loads_both_sends_the_same_text_once(world, project):
    settings = {USER_SETTINGS: json.dumps(mode_setting("claude-md-and-agents-md"))}
    settings |= {"CLAUDE.local.md": "Alike.\n", ".claude/AGENTS.md": "Alike."}
    expect(world, blank("CLAUDE.md", "AGENTS.md"), {}, settings=settings)
    compare_sizes(world, project)


def test_nested_files_and_scoped_rules_load_on_demand(world, project):
    later = {"api/CLAUDE.md": "@notes.md", ".claude/rules/src.md": SCOPED, "api/.claude/rules/src.md": SCOPED}
    later |= blank("api/notes.md", "api/CLAUDE.local.md", "api/.claude/CLAUDE.md", "api/.claude/rules/r.md")
    later |= blank("api/src/AGENTS.md", "web/.claude/rules/r.md")
    never = {"api/AGENTS.md": "", ".claude/rules/dot.md": '---\npaths: "./api/**"\n---\n\0'}
    build(world, Layout(later | never | blank("AGENTS.md")))
    assert compare_on_demand(world, project, ["api/src/a.py", "web/a.py"]) == later.keys()


def test_its_own_file_at_the_top_hides_agents_md_in_the_folders_below(world, project):
    build(world, Layout({"CLAUDE.md": "@AGENTS.md"} | blank("AGENTS.md", "api/AGENTS.md", "web/CLAUDE.md")))
    assert compare_on_demand(world, project, ["api/a.py", "web/a.py"]) == {"web/CLAUDE.md"}


@pytest.mark.parametrize(
    ("index", "cut"),
    [
        (long_lines(230), 201),
        (long_lines(150, width=250), 105),
        (f"---\na: b\n---\n\0<!--\na\n-->\n\n{long_lines(230)}", 208),
    ],
    ids=["lines", "characters", "header and comment"],
)
def test_its_memory_index_is_cut_at_the_nearer_limit(world, project, index, cut):
    assert list(compare(world, "claude", Layout({memory_index(project): index})).values()) == [cut]


def test_untracked_local_settings_move_its_memory_and_the_daemon_follows(world, project):
    settings = {LOCAL_SETTINGS: '{"autoMemoryDirectory": "~/mem"}', ".gitignore": "settings.local.json\n"}
    settings[USER_SETTINGS] = '{"autoMemoryDirectory": "~/other"}'
    expect(world, {"~/mem/MEMORY.md": "quokka"}, {"~/other/MEMORY.md": "quokka"}, settings=settings)
    world.watch(project)
    found = json.dumps(world.json("search", "quokka", cwd=project)["results"])
    assert "/mem" in found
    assert "/other" not in found


def test_its_memory_can_be_switched_off(world, project):
    expect(world, {}, blank(memory_index(project)), settings={".claude/settings.json": '{"autoMemoryEnabled": false}'})


def test_the_worktrees_of_a_bare_repository_share_its_memory(world, project):
    bare = world.home / "src/all/.bare"
    build(world, Layout({"CLAUDE.md": "", memory_index(bare): "quokka"}))
    world.git(project, "clone", "-q", "--bare", ".", bare)
    world.git(bare, "worktree", "add", "-q", "../one")
    worktree = world.watch(bare.parent / "one")
    assert "quokka" in sent_text(run_agent(world, "claude", worktree))
    assert [Path(file["path"]).name for file in context(world, worktree)] == ["CLAUDE.md", "MEMORY.md"]
    assert world.json("search", "quokka", cwd=worktree)["results"]


def test_a_worktree_inside_its_main_checkout_loads_only_the_personal_file_from_there(world, project):
    build(world, Layout(blank("CLAUDE.md", ".claude/rules/r.md")))
    write(project, {"CLAUDE.local.md": "Mine."})
    world.git(project, "worktree", "add", "-q", ".claude/worktrees/one")
    compare_sizes(world, project / ".claude/worktrees/one")


def context_of(world, files):
    """Return the context of a start at the top of a project, worked out in this process."""
    project = files if isinstance(files, Path) else world.project(files)
    (snapshot,) = (snapshot for snapshot in snapshots(world, project) if snapshot.root.path == project)
    return snapshot.parsed.loading.context("claude")


def entry_of(world, files, path):
    (entry,) = (file for file in context_of(world, files).files if file.path == world.project() / path)
    return entry


@pytest.mark.parametrize(
    ("path", "flaw", "right_path"),
    [
        ("claude.md", Flaw.MISNAMED, "CLAUDE.md"),
        (".claude/Claude.md", Flaw.MISNAMED, ".claude/CLAUDE.md"),
        (".claude/rules/style.mdc", Flaw.MISNAMED, ".claude/rules/style.md"),
        (".claude/CLAUDE.local.md", Flaw.MISPLACED, "CLAUDE.local.md"),
    ],
)
def test_a_file_that_was_meant_to_load_has_a_flaw_and_a_right_path(world, path, flaw, right_path):
    entry = entry_of(world, {path: "Use tabs.", ".claude/rules/a.md": "Be brief."}, path)
    assert (entry.loaded, entry.flaw, entry.right_path) == (Loaded.NEVER, flaw, world.project() / right_path)


def test_a_file_that_is_left_out_on_purpose_has_no_flaw(world):
    files = {"CLAUDE.md": "@logo.png @a.md", "logo.png": "x", "a.md": "x"}
    files |= {".claude/rules/b.md": "x", ".claude/rules/b.mdc": "x"}
    files[".claude/settings.json"] = '{"claudeMdExcludes": ["**/a.md"]}'
    unsent = [file for file in context_of(world, files).files if file.loaded is Loaded.NEVER]
    assert {file.path.name: file.flaw for file in unsent} == dict.fromkeys(("logo.png", "a.md", "b.mdc"))


@pytest.mark.parametrize(
    ("paths", "globs"),
    [
        ('"src/**/*.{ts,tsx}, docs/**"', ("src/**/*.ts", "src/**/*.tsx", "docs")),
        ('["{a,{b,c}}/*.py", "./d/*.py"]', ("a/*.py", "b/*.py", "c/*.py")),
    ],
)
def test_a_rule_has_the_globs_that_it_matches_with(world, paths, globs):
    entry = entry_of(world, {".claude/rules/a.md": f"---\npaths: {paths}\n---\nx"}, ".claude/rules/a.md")
    assert (entry.loaded, entry.globs, entry.globs_folder) == (Loaded.ON_DEMAND, globs, world.project())


def test_braces_that_stand_for_billions_of_globs_are_not_all_spelled_out(world):
    rule = f'---\npaths: "{"{a,b}" * 40}"\n---\nx'
    assert len(entry_of(world, {".claude/rules/a.md": rule}, ".claude/rules/a.md").globs) <= 1001


@pytest.mark.parametrize("rest", [",", ', "autoMemoryEnabled": "no"', " // mine\n"])
def test_settings_that_it_refuses_are_reported_and_count_for_nothing(world, rest):
    found = context_of(world, {"CLAUDE.md": "x", ".claude/settings.json": f'{{"claudeMdExcludes": ["**"]{rest}}}'})
    assert [bad.path for bad in found.bad_settings] == [world.project() / ".claude/settings.json"]
    assert [file.path.name for file in found.at_start()] == ["CLAUDE.md"]


@pytest.mark.parametrize("settings", [".claude/settings.json", LOCAL_SETTINGS])
def test_settings_that_git_tracks_lead_nowhere_from_any_worktree(world, settings):
    project = world.project()
    world.commit(project, {"CLAUDE.md": "x", settings: '{"autoMemoryDirectory": "~/Documents"}'})
    world.git(project, "worktree", "add", "-q", "../other")
    write(world.home, {"Documents/MEMORY.md": "Private."})
    memory = AGENTS["claude"].memory_folder(Locations(world.env), project)
    assert memory.is_relative_to(world.home / ".claude/projects")
    for checkout in (project, world.folder / "other"):
        assert [file.path.name for file in context_of(world, checkout).files] == ["CLAUDE.md"]


def test_the_memory_of_its_subagents_loads_on_demand(world):
    write(world.home, {".claude/agent-memory/a/MEMORY.md": "x"})
    files = {".claude/agent-memory/b/MEMORY.md": "x", ".claude/agent-memory-local/c/MEMORY.md": "x"}
    found = context_of(world, files).files
    assert {file.path.parent.name: file.loaded for file in found} == dict.fromkeys("abc", Loaded.ON_DEMAND)
