"""What Codex loads: first compared with the real one, and then what a comparison cannot show."""

import json
import random
import re

import pytest

from fusty.agents.context import Flaw, LimitSetting
from support.contexts import at_start, context_of, entries
from support.real_agents import NOT_SENT, WHOLE, Layout, compare, long_lines, run_agent, seeds, sent_text

CONFIG = "~/.codex/config.toml"
SUMMARY = "~/.codex/memories/memory_summary.md"
MEMORIES_ON = "[features]\nmemories = true\n"
FALLBACKS = "project_doc_fallback_filenames"


def limit(size):
    return f"project_doc_max_bytes = {size}\n"


def trust(level, folder="$PROJECT"):
    return f'[projects."{folder}"]\ntrust_level = "{level}"\n'


def wide_lines(count):
    """Return lines of characters that take three bytes each."""
    return f"\1 {'語' * 30}\n" * count


# Each layout, with what becomes of its files: the line of a cut, or else WHOLE or NOT_SENT.
FIXED = {
    "a limit below a table header is none, and imports are not followed": (
        Layout(
            {"AGENTS.md": "@docs/a.md\n" + long_lines(400), "docs/a.md": "", "CLAUDE.md": "", ".codex/AGENTS.md": ""},
            {CONFIG: f"[tui]\nnotifications = true\n\n{limit(131072)}"},
        ),
        [315, NOT_SENT, NOT_SENT, NOT_SENT],
    ),
    "the first fallback name that exists is read, unless it is a path": (
        Layout(
            {"CLAUDE.md": "", "TEAM.md": "", "a/AGENTS.md": "", "a/CLAUDE.md": "", "~/src/up.md": "", "a/b/c/d.md": ""},
            {CONFIG: f'{FALLBACKS} = ["../up.md", "c/d.md", " CLAUDE.md ", "TEAM.md"]'},
            start="a/b",
        ),
        [WHOLE, NOT_SENT, WHOLE, NOT_SENT, NOT_SENT, NOT_SENT],
    ),
    "the budget runs from the git top, and counts comments and front matter": (
        Layout(
            {
                "~/.codex/AGENTS.md": long_lines(400),
                "~/src/AGENTS.md": "",
                "AGENTS.md": f"---\nname: {'x' * 9000}\n---\n\0<!--\n{long_lines(100)}-->",
                "tests/AGENTS.md": long_lines(190),
                "tests/unit/AGENTS.md": "",
            },
            start="tests/unit",
        ),
        [WHOLE, NOT_SENT, WHOLE, 128, NOT_SENT],
    ),
    "a blank override hides a project's file, and not the user-wide one": (
        Layout(
            {"~/.codex/AGENTS.md": "", "AGENTS.md": "", "a/AGENTS.override.md": "", "a/AGENTS.md": ""},
            {"~/.codex/AGENTS.override.md": "\n", "AGENTS.override.md": " \n" * 20000},
            start="a",
        ),
        [WHOLE, NOT_SENT, WHOLE, NOT_SENT],
    ),
    "a limit of 0 leaves the user-wide file and memory": (
        Layout(
            {"~/.codex/AGENTS.md": "", "AGENTS.md": "", SUMMARY: "", "~/.codex/memories/MEMORY.md": ""},
            {CONFIG: limit(0) + MEMORIES_ON},
        ),
        [WHOLE, NOT_SENT, WHOLE, NOT_SENT],
    ),
    "outside git only the working folder is read": (
        Layout({"AGENTS.md": "", "a/AGENTS.md": "", SUMMARY: ""}, start="a", git=False),
        [NOT_SENT, WHOLE, NOT_SENT],
    ),
    "only the person can say what marks the top": (
        Layout(
            {"~/src/AGENTS.md": "", "AGENTS.md": ""},
            {
                CONFIG: 'project_root_markers = [".top"]',
                "~/src/.top": "",
                ".codex/config.toml": "project_root_markers = []",
            },
        ),
        [WHOLE, WHOLE],
    ),
    "the nearest config wins, and may cut inside a character": (
        Layout(
            {"AGENTS.md": wide_lines(50)},
            {
                CONFIG: limit(100) + trust("trusted"),
                ".codex/config.toml": limit(9000),
                "a/.codex/config.toml": limit(1044),
            },
            start="a/b",
        ),
        [13],
    ),
}


@pytest.mark.parametrize(("layout", "expected"), FIXED.values(), ids=FIXED)
def test_a_fixed_layout_loads_as_in_the_real_codex(world, layout, expected):
    assert list(compare(world, "codex", layout).values()) == expected


def random_config(chance):
    options = [
        limit(chance.choice([0, *(chance.randrange(2000, 70000) for _ in range(7))])),
        f"{FALLBACKS} = {json.dumps(chance.sample(['CLAUDE.md', 'TEAM.md', 'AGENTS.md', ''], 2))}\n",
        f"project_root_markers = {json.dumps(chance.sample(['.git', '.top', '.hg'], chance.randrange(3)))}\n",
    ]
    return "".join(option for option in options if chance.random() < 0.4)


def random_layout(chance):
    layout = Layout({}, start=chance.choice([".", "a", "a/b", "a/b"]), git=chance.random() < 0.85)
    for folder in ("~/.codex/", "~/src/", "", "a/", "a/b/", "c/"):
        for name, share in {"AGENTS.md": 0.7, "AGENTS.override.md": 0.2, "CLAUDE.md": 0.3, "TEAM.md": 0.2}.items():
            if chance.random() > share:
                continue
            if chance.random() < 0.15:
                layout.settings[folder + name] = chance.choice(["", "\n", " \n" * 5000])
            else:
                layout.files[folder + name] = chance.choice([long_lines, wide_lines])(chance.choice([5, 90, 200, 350]))
    for folder in ("", "a/"):
        if chance.random() < 0.3:
            layout.settings[f"{folder}.codex/config.toml"] = random_config(chance)
    layout.files[SUMMARY] = ""
    layout.settings[chance.choice(["~/src/.top", ".top", "a/.top"])] = ""
    trusted = "".join(trust("trusted", folder) for folder in ("$PROJECT", "$PROJECT/a"))
    layout.settings[CONFIG] = random_config(chance) + chance.choice(["", "", MEMORIES_ON]) + trusted
    return layout


@pytest.mark.parametrize("seed", seeds(4, 100))
def test_a_random_layout_loads_as_in_the_real_codex(world, seed):
    compare(world, "codex", random_layout(random.Random(seed)))


def test_a_long_summary_loses_its_middle_as_in_the_real_codex(world):
    layout = Layout({"AGENTS.md": "", SUMMARY: "\n\n\0" + long_lines(200)}, {CONFIG: MEMORIES_ON})
    summary = entries(world, "codex", layout)[SUMMARY]
    sent = sent_text(run_agent(world, "codex", world.home / "src/app"))
    whole = {int(line) for line in re.findall(r"F1L(\d+)X x{94}", sent)}
    assert summary.cut_at_line == min(set(range(5, 205)) - whole)
    assert 204 in whole
    assert summary.characters == 10_000


def test_an_untrusted_project_gives_nothing(world):
    layout = Layout(
        {"~/.codex/AGENTS.md": "", "AGENTS.md": "", "a/AGENTS.md": ""}, {CONFIG: trust("untrusted")}, start="a"
    )
    assert at_start(world, "codex", layout) == ["~/.codex/AGENTS.md"]


def test_the_config_of_an_untrusted_folder_is_ignored(world):
    settings = {CONFIG: trust("trusted") + trust("untrusted", "$PROJECT/a"), "a/.codex/config.toml": limit(0)}
    assert at_start(world, "codex", Layout({"AGENTS.md": ""}, settings, start="a/b")) == ["AGENTS.md"]


def test_the_summary_is_not_sent_when_memories_are_only_written(world):
    layout = Layout({"AGENTS.md": "", SUMMARY: ""}, {CONFIG: MEMORIES_ON + "[memories]\nuse_memories = false"})
    assert at_start(world, "codex", layout) == ["AGENTS.md"]


@pytest.mark.parametrize(
    ("settings", "where"),
    [
        ({}, ".codex/config.toml"),
        ({CONFIG: limit(500)}, ".codex/config.toml"),
        ({CONFIG: limit(90000), ".codex/config.toml": limit(500)}, "src/app/.codex/config.toml"),
    ],
)
def test_a_cut_names_the_file_in_which_raising_the_limit_would_count(world, settings, where):
    cut = entries(world, "codex", Layout({"AGENTS.md": long_lines(400)}, settings))["AGENTS.md"].cut
    assert cut.setting == LimitSetting(world.home / where, "project_doc_max_bytes")


@pytest.mark.parametrize(("size", "line"), [(2, 1), (3, 2), (4, 2), (7, 3), (12, None)])
def test_a_line_that_loses_only_its_line_end_is_whole(world, size, line):
    layout = Layout({}, {"AGENTS.md": "one\ntwo\nsix\n", CONFIG: limit(size)})
    assert entries(world, "codex", layout)["AGENTS.md"].cut_at_line == line


def test_a_file_is_never_sent_if_those_above_fill_the_limit_exactly(world):
    layout = Layout({"a/AGENTS.md": ""}, {"AGENTS.md": "one\n", CONFIG: limit(4)}, start="a")
    lost = entries(world, "codex", layout)["a/AGENTS.md"]
    assert (lost.loaded, lost.cut.first_lost_line) == ("never", 1)


@pytest.mark.parametrize("text", ["[broken", limit('"many"'), limit(-1), limit("true"), "projects = 3"])
def test_settings_that_codex_refuses_are_reported_and_the_defaults_hold(world, text):
    context = context_of(world, "codex", Layout({"AGENTS.md": ""}, {CONFIG: text}))
    assert [bad.path for bad in context.bad_settings] == [world.home / ".codex/config.toml"]
    assert context.files[0].cut.limit == 32768


def test_an_override_hides_agents_md_in_any_folder_and_a_fallback_is_only_passed_over(world):
    names = ["AGENTS.override.md", "AGENTS.md", "CLAUDE.md", "a/AGENTS.override.md", "a/AGENTS.md"]
    found = entries(world, "codex", Layout(dict.fromkeys(names, ""), {CONFIG: f'{FALLBACKS} = ["CLAUDE.md"]'}))
    assert [name for name in names if found[name].hidden_by] == ["AGENTS.md", "a/AGENTS.md"]
    assert [found[name].loaded for name in names] == ["start", "never", "never", "on-demand", "never"]


@pytest.mark.parametrize(("path", "flaw"), [("agents.md", Flaw.MISNAMED), (".codex/AGENTS.md", Flaw.MISPLACED)])
def test_a_file_that_was_meant_to_load_is_given_its_right_place(world, path, flaw):
    file = entries(world, "codex", Layout({path: "", "CLAUDE.md": ""}))[path]
    assert (file.flaw, file.right_path) == (flaw, world.home / "src/app/AGENTS.md")


def test_a_file_in_the_wrong_place_is_no_flaw_if_the_right_place_is_taken(world):
    assert entries(world, "codex", Layout({".codex/AGENTS.md": "", "AGENTS.md": ""}))[".codex/AGENTS.md"].flaw is None
