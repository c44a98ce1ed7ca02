"""What Qwen Code loads: first compared with the real one, and then what a comparison cannot show."""

import json
import random
import re

import pytest

from fusty.agents.context import Flaw
from support.contexts import at_start, entries, import_chain, random_imports, sent_files
from support.real_agents import Layout, compare, long_lines, seeds

USER = "~/.qwen/settings.json"
PROJECT = ".qwen/settings.json"
USER_INDEX = "~/.qwen/memories/MEMORY.md"
RULES = ".qwen/rules"


def project_index(world):
    return f"~/.qwen/projects/{re.sub('[^a-zA-Z0-9]', '-', f'{world.home}/src/app')}/memory/MEMORY.md"


def test_its_files_imports_rules_and_memory_are_those_of_the_real_qwen(world):
    imports = (
        "<!-- @comment.md -->\n\nSee @stop.md. ` @code.md `\n\n~~~\n@fenced.md\n~~~\n\n    @indented.md\n\n"
        "- ` @listed.md `\n\n@~/home.md @../above.md @deep1.md"
    )
    whole = ["QWEN.md", "a/QWEN.md", "~/src/AGENTS.md", "~/.qwen/QWEN.md", "~/.qwen/AGENTS.md", ".qwen/QWEN.local.md"]
    whole += ["comment.md", "listed.md", "~/.qwen/rules/mine.md", "a/.qwen/output-language.md"]
    sent = {
        "AGENTS.md": imports,
        **dict.fromkeys(whole, ""),
        **import_chain("deep", 5),
        f"{RULES}/more/plain.md": "@../../../from-rule.md",
        f"{RULES}/capital.md": '---\nPaths: "src/**"\n---\n\0',
        f"{RULES}/blank-first.md": '\n---\npaths: "src/**"\n---\n\0',
        f"{RULES}/no-paths.md": "---\npaths: []\n---\n\0",
    }
    names = ["stop.md", "code.md", "fenced.md", "indented.md", "~/home.md", "~/src/above.md", "deep6.md", "~/QWEN.md"]
    names += ["from-rule.md", "a/b/QWEN.md", "QWEN.local.md", ".qwen/QWEN.md", "linked.md"]
    names += [f"{RULES}/other.mdc", f"a/{RULES}/nested.md"]
    unsent = dict.fromkeys(names, "") | {
        f"{RULES}/everything.md": '---\npaths:\n  - "**"\n---\n\0',
        f"{RULES}/unquoted.md": "---\npaths: **/*.py\n---\n\0",
    }
    indexes = {project_index(world): "\n\n\0" + long_lines(230), USER_INDEX: long_lines(150, width=300)}
    layout = Layout(sent | unsent | indexes, links={f"{RULES}/link.md": "linked.md"}, start="a")

    compared = compare(world, "qwen", layout)

    assert sent_files(compared) == list(sent)
    assert [compared[path] for path in indexes] == [203, 87]


def test_its_settings_work_outside_git_as_in_the_real_qwen(world):
    sent = dict.fromkeys(["TEAM.md", "~/TEAM.md", "~/.qwen/TEAM.md", "~/lib/TEAM.md", f"{RULES}/plain.md"], "")
    unsent = dict.fromkeys(["QWEN.md", "AGENTS.md", ".qwen/QWEN.local.md", USER_INDEX, project_index(world)], "")
    context = {"fileName": "TEAM.md", "includeDirectories": ["~/lib"], "loadFromIncludeDirectories": True}
    settings = {
        USER: json.dumps({"context": {"fileName": "AGENTS.md"}, "memory": {"enableManagedAutoMemory": False}}),
        PROJECT: f"/* ours */ {json.dumps({'context': context})}",
    }
    assert sent_files(compare(world, "qwen", Layout(sent | unsent, settings, git=False))) == list(sent)


@pytest.mark.parametrize("seed", seeds(1, 10))
def test_a_random_layout_loads_as_in_the_real_qwen(world, seed):
    chance = random.Random(seed)
    files = random_imports(chance, ["~/.qwen/", "~/", "~/src/", "", "a/"], ["QWEN.md", "AGENTS.md"])
    headers = ["", "---\npaths: src/**\n---\n", "---\ndescription: Style\n---\n", "---\npaths:\n---\n"]
    for folder in ("~/", "", "a/"):
        files[f"{folder}{RULES}/style.md"] = f"{chance.choice(headers)}\0"
    for index in (USER_INDEX, project_index(world)):
        files[index] = long_lines(chance.randrange(150, 250), width=chance.randrange(60, 200))
    names = json.dumps({"context": {"fileName": chance.choice([[], ["AGENTS.md"], ["note0.md", "QWEN.md"]])}})
    settings = {chance.choice([USER, PROJECT]): names, ".gitignore": "settings.json"}
    compare(world, "qwen", Layout(files, settings, start=chance.choice([".", "a"]), git=chance.random() < 0.8))


def test_all_files_of_one_name_come_before_those_of_the_next(world):
    order = ["~/.qwen/QWEN.md", "QWEN.md", "~/.qwen/AGENTS.md", "AGENTS.md", ".qwen/QWEN.local.md", f"{RULES}/a.md"]
    assert at_start(world, "qwen", Layout(dict.fromkeys(order, ""))) == order


def test_a_scoped_rule_waits_for_its_globs_and_a_comma_does_not_part_them(world):
    rule = entries(world, "qwen", Layout({f"{RULES}/a.md": '---\npaths: "src/*.{ts,js}"\n---\n\0'}))[f"{RULES}/a.md"]
    assert (rule.loaded, rule.globs, rule.globs_folder) == ("on-demand", ("src/*.{ts,js}",), world.home / "src/app")


def test_the_header_and_comments_of_a_rule_do_not_count(world):
    layout = Layout({}, {f"{RULES}/a.md": "---\ndescription: Style\n---\n<!-- why -->Use tabs.\n"})
    assert entries(world, "qwen", layout)[f"{RULES}/a.md"].characters == len("Use tabs.")


@pytest.mark.parametrize(
    ("path", "flaw", "right_path"),
    [
        ("qwen.md", Flaw.MISNAMED, "QWEN.md"),
        (".qwen/QWEN.md", Flaw.MISPLACED, "QWEN.md"),
        ("QWEN.local.md", Flaw.MISPLACED, ".qwen/QWEN.local.md"),
        (f"{RULES}/a.mdc", Flaw.MISNAMED, f"{RULES}/a.md"),
    ],
)
def test_a_file_that_was_meant_to_load_is_given_its_right_place(world, path, flaw, right_path):
    file = entries(world, "qwen", Layout({path: "", "CLAUDE.md": ""}))[path]
    assert (file.flaw, file.right_path) == (flaw, world.home / "src/app" / right_path)


def test_a_linked_rule_is_a_flaw_unless_the_whole_folder_is_the_link(world):
    links = {RULES: "shared", "shared/link.md": "docs/b.md"}
    found = entries(world, "qwen", Layout({"QWEN.md": "", "shared/a.md": "", "docs/b.md": ""}, links=links))
    assert (found[f"{RULES}/a.md"].loaded, found[f"{RULES}/link.md"].flaw) == ("start", Flaw.LINKED)


@pytest.mark.parametrize(("asks", "sent"), [(True, []), (False, ["QWEN.md", f"{RULES}/a.md"])])
def test_trust_counts_only_once_it_is_switched_on(world, asks, sent):
    settings = {
        USER: json.dumps({"security": {"folderTrust": {"enabled": asks}}}),
        "~/.qwen/trustedFolders.json": '{"$PROJECT": "DO_NOT_TRUST"}',
    }
    assert at_start(world, "qwen", Layout({"QWEN.md": "", f"{RULES}/a.md": ""}, settings)) == sent
