"""What Copilot loads, compared with the real CLI."""

import random

import pytest

from fusty.agents.context import Flaw, Loaded
from support.modelled import at_start, entries, flaws, header
from support.real_agents import WHOLE, Layout, build, compare, run_agent, seeds, sent_text

NAMES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".claude/CLAUDE.md", ".github/copilot-instructions.md")
RULES = (".claude/rules/r.md", ".github/instructions/r.instructions.md")
FOR_EVERY_PATH = ['applyTo: "**"', "applyTo: **", 'applyTo: ["*", "**/*"]', 'applyTo: ""', "paths: '**'"]
FOR_EVERY_PATH += ["applyto: src/**", "globs: src/**", "excludeAgent: code-review", 'paths: a/**\napplyTo: "**"']
NOT_AT_START = ["applyTo: **/*.md", 'applyTo: "src/**, **"', "paths:\n  - src/**", "excludeAgent: coding-agent"]
NOT_AT_START += ["description: a: b\napplyTo: src/**"]
IMPORTS = ["See @{}.", "(@{})", "<!-- @{} -->", "    @{}", '"@./{}"', "> @{}"]
NOT_IMPORTS = ["**@{}**", "`@{}`", "`open @{}", "~~~\n@{}\n~~~", "me@{}", "@{}#top", "@~/src/app/{}"]


def sent(world, layout):
    real = compare(world, "copilot", layout)
    return {path for path in real if real[path] == WHOLE}


def test_it_loads_every_makers_file_and_the_rules_of_the_top_and_of_its_own_folder(world):
    folders = ("~/src/", "", "pkg/", "pkg/in/", "pkg/in/deep/")
    loaded = {folder + name for folder in ("", "pkg/", "pkg/in/") for name in NAMES}
    loaded -= {".claude/CLAUDE.md", "pkg/in/.claude/CLAUDE.md"}
    loaded |= {folder + name for folder in ("", "pkg/in/") for name in RULES}
    loaded |= {"~/.copilot/copilot-instructions.md", "~/.copilot/instructions/x/a.instructions.md"}
    paths = {folder + name for folder in folders for name in NAMES + RULES}
    paths |= {"~/.claude/CLAUDE.md", "CLAUDE.local.md", ".github/instructions/plain.md", ".claude/rules/.hidden.md"}
    assert sent(world, Layout(dict.fromkeys(sorted(paths | loaded), ""), start="pkg/in")) == loaded


def test_headers_and_imports(world):
    loaded = {f".github/instructions/{n}.instructions.md": header(line) for n, line in enumerate(FOR_EVERY_PATH)}
    loaded[".claude/rules/blank-first.md"] = "\n" + header("paths: src/**") + "@../../no0.md"
    loaded |= {f"deep{n}.md": f"@deep{n + 1}.md" for n in range(1, 9)}
    loaded |= {f"yes{n}.md": "" for n in range(len(IMPORTS))}
    lines = [form.format(f"yes{n}.md") for n, form in enumerate(IMPORTS)]
    lines += [form.format(f"no{n}.md") for n, form in enumerate(NOT_IMPORTS)]
    loaded["AGENTS.md"] = "\n\n".join([*lines, "@deep1.md @Makefile @../outside.md @link.md"])
    loaded |= {"gemini.md": "@no0.md", "real/target.md": "@beside.md", "real/beside.md": ""}
    loaded |= {"~/.copilot/copilot-instructions.md": "@mine.md @../other.md", "~/.copilot/mine.md": ""}
    others = {f".claude/rules/{n}.md": header(line) for n, line in enumerate(NOT_AT_START)}
    others |= {f"no{n}.md": "" for n in range(len(NOT_IMPORTS))}
    others |= dict.fromkeys(["deep9.md", "Makefile", "~/src/outside.md", "~/other.md", "linked/a.md"], "")
    links = {"link.md": "real/target.md", ".claude/rules/folder": "linked"}
    assert sent(world, Layout(loaded | others, links=links)) == loaded.keys()


def test_instruction_files_with_the_same_text_are_sent_once_and_rules_each_time(world):
    same = dict.fromkeys(["AGENTS.md", "CLAUDE.md", ".claude/rules/r.md"], "TWIN\n") | {"GEMINI.md": "TWIN\n\n"}
    project = build(world, Layout({}, settings=same))(".")
    (view,) = world.json("context", "copilot", cwd=project)["agents"]
    assert [file["loaded"] for file in view["files"]] == ["start", "never", "start", "start"]
    assert sent_text(run_agent(world, "copilot", project)).count("TWIN") == 3


@pytest.mark.parametrize("seed", seeds(1, 10))
def test_a_random_layout(world, seed):
    dice = random.Random(seed)
    paths = [folder + name for folder in ("~/src/", "", "pkg/", "pkg/in/") for name in (*NAMES, *RULES, "claude.md")]
    files = {}
    for number, path in enumerate(dice.sample(paths, 18)):
        target = f"{dice.choice(['', '../', 'docs/'])}part{number}.md"
        head = header(dice.choice(FOR_EVERY_PATH + NOT_AT_START)) if path.endswith(RULES) else ""
        files[path] = head + dice.choice(IMPORTS + NOT_IMPORTS).format(target)
        files[f"{path.rpartition('/')[0] or '.'}/{target}"] = ""
    sent(world, Layout(files, start=dice.choice([".", "pkg", "pkg/in"]), git=dice.random() < 0.7))


def test_scoped_rules_and_nested_files_load_on_demand(world):
    rule = ".github/instructions/a.instructions.md"
    found = entries(world, "copilot", {rule: header('applyTo: "**/*.{ts,tsx},docs/**"'), "api/CLAUDE.md": "a"})
    assert {path: file.loaded for path, file in found.items()} == dict.fromkeys(
        [rule, "api/CLAUDE.md"], Loaded.ON_DEMAND
    )
    assert (found[rule].globs, found[rule].globs_folder) == (("**/*.{ts,tsx}", "docs/**"), world.project())


def test_plain_markdown_among_its_rules_is_misnamed_unless_it_has_another_use(world):
    names = ("python-instructions.md", "README.md", "linked.md")
    files = {f".github/instructions/{name}": "Use tabs." for name in names}
    found = entries(world, "copilot", files | {"AGENTS.md": "Read .github/instructions/linked.md."})
    assert at_start(found) == ["AGENTS.md"]
    assert flaws(found) == {".github/instructions/python-instructions.md": Flaw.MISNAMED}
    assert found[".github/instructions/python-instructions.md"].right_path.name == "python.instructions.md"


def test_the_rules_of_a_subfolder_wait_for_a_read_there(world):
    paths = [f"api/{path}" for path in RULES]
    found = entries(world, "copilot", dict.fromkeys(paths, "Use tabs."))
    assert {path: file.loaded for path, file in found.items()} == dict.fromkeys(paths, Loaded.ON_DEMAND)
