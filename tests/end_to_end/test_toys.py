"""A format, a check with a fix and an agent, each in one module, work everywhere once they are registered."""

import json
import subprocess

import pytest

from support.extended import TOYS, extend
from support.needs import REPOSITORY
from support.terminal import Terminal
from support.world import append, tree, until

LOUD = "# Terms\n\n- root: a body of knowledge!!!\n- entry: one note.\n"
CALM = "# Terms\n\n- root: a body of knowledge.\n- entry: one note.\n"


@pytest.fixture(autouse=True)
def toys(world):
    extend(world, ["glossary", "shouting", "robin"])


def apply(world, project, *items, **options):
    return world.run("apply", "-", "--yes", cwd=project, input=json.dumps({"items": items}), **options)


def test_check_finds_the_root_and_reports_the_finding_with_its_fix(world):
    project = world.project({"GLOSSARY.md": LOUD})

    result = world.check(project)

    assert result["roots"] == [
        {"path": str(project), "format": "glossary", "counts": {"terms": 2}, "file": "GLOSSARY.md"}
    ]
    (finding,) = result["findings"]
    assert (finding["check"], finding["line"]) == ("shouting", 3)
    assert finding["fixes"] == [{"name": "calm", "label": "end with a full stop", "safe": True}]


def test_add_as_takes_the_format_and_the_settings_file_keeps_it(world):
    project = world.project({".git/keep": "", "docs/words.md": LOUD})

    world.run("add", "docs/words.md", "--as", "glossary", cwd=project)

    assert 'format = "glossary"' in world.settings_file.read_text()
    assert [finding["path"] for finding in world.stored("shouting")] == ["words.md"]


def test_the_daemon_queues_the_checks_own_sentence(world):
    project = world.add(world.project({"GLOSSARY.md": CALM}))
    world.daemon()
    until(lambda: any(world.state.glob("summary/*")), "the first scan")

    append(project / "GLOSSARY.md", "- nudge: a message!!\n")

    assert "An entry in GLOSSARY.md shouts." in until(lambda: world.nudge(project), "the nudge")


def test_review_offers_the_fix(world):
    project = world.project({"GLOSSARY.md": LOUD})

    Terminal(world, "review", cwd=project).answer_all(("end with a full stop", "yes"))

    assert (project / "GLOSSARY.md").read_text() == CALM


def test_fix_makes_the_edit_and_undo_takes_it_back(world):
    project = world.project({"GLOSSARY.md": LOUD})

    world.run("fix", "--yes", cwd=project)
    assert (project / "GLOSSARY.md").read_text() == CALM

    world.run("undo", "--yes", cwd=project)
    assert (project / "GLOSSARY.md").read_text() == LOUD


def test_a_plan_uses_the_checks_fix_and_the_formats_own_archive(world):
    project = world.project({"GLOSSARY.md": LOUD})
    (finding,) = world.check(project)["findings"]

    apply(world, project, {"action": "fix", "id": finding["id"]}, {"action": "archive", "id": "entry"})

    assert (project / "GLOSSARY.md").read_text() == "# Terms\n\n- root: a body of knowledge.\n"
    assert (project / "OLD-TERMS.md").read_text() == "# Old terms\n\n- entry: one note.\n"


@pytest.mark.parametrize(
    "action",
    [
        {"action": "verify", "id": "entry"},
        {"action": "split", "entries": ["entry"], "title": "More"},
        {"action": "consolidate", "entries": ["root", "entry"], "title": "Both"},
    ],
    ids=lambda action: action["action"],
)
def test_an_edit_that_the_format_does_not_define_is_refused_by_name(world, action):
    project = world.project({"GLOSSARY.md": CALM})
    before = tree(project)

    refusal = apply(world, project, action, expect=2).stderr

    assert f"GLOSSARY.md: the `glossary` format does not support `{action['action']}`" in refusal
    assert tree(project) == before


def test_why_explains_the_check_by_its_docstring_and_the_person_can_reword_it(world):
    project = world.project({"GLOSSARY.md": LOUD})
    world.settings("")
    (world.settings_file.parent / "wording.toml").write_text('[lines]\nshouting = "Too loud."\n')

    explained = world.json("why", "shouting", cwd=world.watch(project))

    assert explained["manual"] == "Find entries whose first line ends in several exclamation marks."
    assert "Too loud." in world.nudge(project)


def test_the_agents_files_are_found_and_its_limit_is_checked(world):
    world.settings('agents = ["robin"]\n')
    project = world.project({"ROBIN.md": "A line.\n" * 120})

    (finding,) = world.check(project)["findings"]

    assert finding["message"] == "Robin does not load ROBIN.md from line 101 on (120 lines; its limit is 100)."


def test_hook_install_registers_a_command_that_delivers_and_uninstall_removes_it(world):
    (world.home / ".robin").mkdir()
    project = world.watch({"GLOSSARY.md": LOUD})

    world.run("hook", "install")

    settings = json.loads((world.home / ".robin/hooks.json").read_text())
    command = settings["hooks"]["BeforePrompt"][0]["hooks"][0]["command"]
    assert "shouts" in subprocess.check_output(["sh", "-c", command], cwd=project, env=world.env, text=True)
    world.run("hook", "uninstall", "robin")
    assert tree(world.home / ".robin") == {}


@pytest.mark.parametrize("toy", sorted(TOYS.glob("*.py")), ids=lambda path: path.stem)
def test_the_architecture_page_shows_the_toy_as_it_is_tested(toy):
    assert f"```python\n{toy.read_text()}```" in (REPOSITORY / "docs/architecture.md").read_text()
