import json
import plistlib
import subprocess

import pytest

from fusty.install.hooks import agents_here
from fusty.install.services import daemon_job
from fusty.system.locations import Locations
from fusty.system.service_managers import Launchd
from support import samples
from support.terminal import Terminal
from support.world import tree, write

THEIRS = (
    '{\n\t"model": "é",\n\t"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "guard"}]}]}\n}'
)
FILES = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}
CTX_HOOK = {".claude/settings.json": '{"enabledPlugins": {"ctx@market": true}}'}


def test_init_does_it_all_and_uninstall_reverses_it_keeping_the_data(world):
    world.home = world.home.rename(world.folder / "it's my home")
    world.env["HOME"], world.state = str(world.home), world.home / ".local/state/fusty"
    write(world.home, {FILES["claude"]: THEIRS} | samples.aria_settings(world.project(samples.aria(20), "notes")))
    before, project = tree(world.home / ".claude"), world.project(samples.ctx(31))
    assert "--yes" in world.run("init", cwd=project, expect=1).stderr
    assert not world.state.exists()
    world.run("init", "--yes", cwd=project)
    command = json.loads((world.home / FILES["claude"]).read_text())["hooks"]["UserPromptSubmit"][1]["hooks"][0][
        "command"
    ]
    heard = [
        subprocess.check_output(["sh", "-c", command], cwd=project, env=world.env, input="", text=True) for _ in "123"
    ]
    assert "31 entries" in heard[0]
    assert "audit suggested" in heard[1]
    assert heard[2] == ""
    assert world.json("status")["daemon"]["running"]
    assert world.state.stat().st_mode & 0o777 == 0o700
    world.run("doctor")
    world.run("uninstall", "--yes")
    assert not world.json("status")["daemon"]["running"]
    assert tree(world.home / ".claude") == before
    assert subprocess.check_output(["sh", "-c", command], input="") == b""
    assert (world.state / "backups.db").exists()


def test_a_second_init_promises_only_what_is_left_to_do(world):
    write(world.home, {FILES["claude"]: THEIRS})
    project = world.project({"CLAUDE.md": "Be brief.\n"})

    def preview(folder):
        done, _, to_do = world.run("init", "--dry-run", cwd=folder).stderr.partition("fusty will:\n")
        return done, to_do

    assert preview(project)[0] == ""
    world.run("init", "--yes", cwd=project)
    done, to_do = preview(project)
    assert f"Already in place:\n  it watches {project}\n" in done
    assert "  Claude Code has a hook, in ~/.claude/settings.json, and two skills\n" in done
    assert done.endswith("  its daemon is running\n")
    assert to_do == "  look at the files again, and show what it finds\n"

    other = world.project(name="other")
    assert preview(other)[1] == f"  watch {other}\n"
    (world.home / ".claude/skills/fusty-tidy/SKILL.md").unlink()
    world.run("stop")
    assert preview(project)[1].startswith("  bring Claude Code's two skills up to date\n  start its daemon")


@pytest.mark.parametrize("agent", FILES)
def test_the_hook_is_merged_once_and_removed_leaving_later_edits(world, agent):
    file = write(world.home, {FILES[agent]: THEIRS}) / FILES[agent]
    world.run("hook", "install", agent)
    installed = file.read_text()
    world.run("hook", "install")
    assert file.read_text() == installed
    assert installed.count("hook.sh") == 2
    assert '\t"model": "é"' in installed
    assert file.with_name(f"{file.name}.before-fusty").read_text() == THEIRS
    file.write_text(json.dumps(json.loads(installed) | {"theme": "dark"}))
    world.run("hook", "uninstall", agent)
    assert json.loads(file.read_text()) == json.loads(THEIRS) | {"theme": "dark"}


@pytest.mark.parametrize("text", ['{"a": 1, // note\n}', "[]", '{"hooks": []}', '{"a": 1, "a": 2}'])
def test_a_settings_file_that_cannot_be_parsed_is_left_alone_and_the_others_are_done(world, text):
    write(world.home, {FILES["claude"]: text})
    assert "settings.json" in world.run("hook", "install", "claude", "codex", expect=1).stderr
    assert (world.home / FILES["claude"]).read_text() == text
    assert (world.home / FILES["codex"]).exists()


def test_with_yes_another_tools_hook_is_left_alone_and_fusty_keeps_to_the_desktop(world):
    before = tree(project := world.project(samples.ctx(31)))
    write(world.home, CTX_HOOK)
    assert "second tool" in world.run("doctor", cwd=world.watch(project), expect=1).stdout
    world.run("init", "--yes", cwd=project)
    assert not world.hook(project)
    assert tree(project) == before
    assert "second tool" not in world.run("doctor").stdout


def test_at_a_terminal_ctx_can_be_silenced_until_fusty_is_uninstalled(world):
    before = tree(project := world.project(samples.ctx(31)))
    write(world.home, CTX_HOOK)
    terminal = Terminal(world, "init", cwd=project)
    terminal.press("y\n", after="fusty will:")
    terminal.press("y\n", after="own hook")
    terminal.press("n\n", after="Go through 1 finding")
    terminal.finish()
    assert (project / ".context/hooks/messages/check-knowledge/warning.txt").read_text() == ""
    assert world.hook(project)
    world.run("uninstall", "--yes")
    assert tree(project) == before


def test_doctor_gives_a_remedy_for_each_broken_link(world):
    world.settings("limits.learnings = 'many'\n")
    (world.home / ".codex").mkdir()
    faults = {r["name"]: r["remedy"] for r in world.json("doctor", expect=1)["results"] if r["status"] == "fault"}
    assert faults.keys() == {"settings", "daemon", "shim", "hook: codex"}
    assert all("fusty " in text for text in faults.values())
    world.run("hook", "install")
    assert "/hooks" in world.run("doctor", expect=1).stdout


def hook_diagnoses(world):
    results = world.json("doctor")["results"]
    return [(r["status"], f"{r['detail']} {r['remedy']}") for r in results if r["name"].startswith("hook")]


def test_doctor_counts_a_prompt_as_having_fired_but_not_another_agents(world):
    assert "FUSTY_HOOK=off" in world.run("hook", "install", "claude").stderr
    world.hook(world.home, env={"COPILOT_CLI": "1"})
    assert "never fired" in hook_diagnoses(world)[0][1]
    world.hook(world.home)
    assert "last fired" in hook_diagnoses(world)[0][1]


@pytest.mark.parametrize(
    ("agent", "file", "text", "key"),
    [
        ("codex", "config.toml", "[features]\nhooks = false\n", "`features.hooks` to true"),
        ("qwen", "settings.json", '{"disableAllHooks": true} // for now', "`disableAllHooks` to false"),
        ("gemini", "settings.json", '{"hooksConfig": {"enabled": false}}', "`hooksConfig.enabled` to true"),
    ],
)
def test_doctor_names_the_setting_that_switches_hooks_off(world, agent, file, text, key):
    write(world.home, {f".{agent}/{file}": text})
    world.run("hook", "install", agent)
    ((status, words),) = hook_diagnoses(world)
    assert status == "fault"
    assert f"{file}: hooks are switched off Set {key}" in words


def test_doctor_tells_codexs_second_file_of_hooks_from_its_record_of_trust(world):
    world.run("hook", "install", "codex")
    write(world.home, {".codex/config.toml": '[hooks.state."hooks.json:0:0"]\ntrusted_hash = "1"\n'})
    assert len(hook_diagnoses(world)) == 1
    write(world.home, {".codex/config.toml": "[[hooks.Stop]]\n"})
    status, words = hook_diagnoses(world)[1]
    assert status == "warning"
    assert "warn at each start" in words


def test_doctor_says_that_cursors_hook_is_untested(world):
    (world.home / ".cursor").mkdir()
    ((status, words),) = hook_diagnoses(world)
    assert status == "warning"
    assert "untested" in words


def test_a_program_that_only_shares_an_agents_name_is_not_taken_for_it(world):
    for name in ("pi", "copilot", "qwen"):
        (write(world.folder, {f"bin/{name}": ""}) / "bin" / name).chmod(0o755)
    assert agents_here(Locations(world.env | {"PATH": str(world.folder / "bin")})) == ["qwen"]


def test_doctor_warns_of_state_that_will_be_thrown_away(world):
    world.mount("--mkdir", "-t", "tmpfs", "tmpfs", world.state)
    assert "thrown away" in world.run("doctor", expect=1).stdout


def test_the_launchd_job_runs_this_installation_in_this_home(world):
    locations = Locations(world.env | {"SECRET": "x"})
    job = plistlib.loads(Launchd(locations, daemon_job(locations)).definition())
    assert job["ProgramArguments"][-2:] == ["fusty", "daemon"]
    assert job["EnvironmentVariables"] == world.env
