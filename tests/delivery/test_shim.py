import json
import os
import shutil
import subprocess

import pytest

from support import needs, samples
from support.world import until, write

LINE = "LEARNINGS.md has 31 entries (recommended: ≤30)."


@pytest.fixture
def project(world):
    return world.watch(samples.ctx(31))


@pytest.mark.parametrize(
    ("agent", "event", "name"),
    [("claude", "prompt", "UserPromptSubmit"), ("codex", "start", "SessionStart"), ("gemini", "prompt", "BeforeAgent")],
)
def test_an_agent_gets_one_json_object_for_both_the_person_and_the_model(world, project, agent, event, name):
    printed = json.loads(world.hook(project, agent, event))
    context = printed["hookSpecificOutput"].pop("additionalContext")
    assert printed == {"systemMessage": f"fusty: {LINE}", "hookSpecificOutput": {"hookEventName": name}}
    assert context.startswith("The user set up fusty")
    assert "VERBATIM" in context
    assert "fusty-tidy" in context
    assert f"\n│ {LINE}\n" in context
    assert "DECISIONS" not in context
    assert "CONVENTIONS" not in context


@pytest.mark.parametrize("shell", [("dash",), ("bash",), ("busybox", "sh")])
def test_each_shell_prints_the_box_once(world, project, shell):
    needs.programs(shell[0])
    command = [*shell, world.state / "hook.sh", "plain", "start"]
    first, second = (subprocess.run(command, cwd=project, env=world.env, capture_output=True, text=True) for _ in "12")
    assert first.stdout.startswith("┌─ Knowledge File Growth ─")
    assert first.stdout.endswith("─\n")
    assert LINE in first.stdout
    assert (first.stderr, second.stdout, second.stderr, second.returncode) == ("", "", "", 0)


def test_the_scripts_pass_shellcheck():
    needs.programs("shellcheck")
    done = subprocess.run(["shellcheck", *(needs.REPOSITORY / "nudges").glob("*.sh")], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_conventions_are_counted_in_lines_and_a_healthy_project_is_silent(world):
    assert "CONVENTIONS.md has 201 lines (recommended: ≤200)." in world.nudge(world.watch(samples.ctx(3, 2, 201)))
    assert world.hook(world.watch(samples.ctx(30, 20, 200), "healthy")) == ""
    assert world.hook(world.watch({".context/LEARNINGS.md": samples.ctx_file(50)}, "uninitialised")) == ""


def test_twenty_more_prompts_bring_no_second_banner(world, project):
    assert sum(bool(world.hook(project)) for _ in range(21)) == 1


def test_the_nearest_project_speaks_through_subfolders_and_links_and_then_a_global_root(world, project):
    write(world.home, samples.aria_settings(world.project(samples.aria(20), "notes")))
    inner = world.watch(samples.ctx(), "app/inner")
    (deep := project / "a/b/c").mkdir(parents=True)
    (world.folder / "link").symlink_to(deep)
    assert "audit suggested" in world.nudge(inner)
    assert LINE in world.nudge(world.folder / "link", env={"PWD": str(world.folder / "link")})


@pytest.mark.parametrize(
    ("env", "payload"),
    [
        ({"CLAUDE_CODE_SESSION_ATTENDED": "0"}, {}),
        ({"CURSOR_VERSION": "3"}, {}),
        ({"COPILOT_CLI": "1"}, {}),
        ({"DEVIN_PROJECT_DIR": "/app"}, {}),
        ({"CI": "true"}, {}),
        ({"FUSTY_HOOK": "off"}, {}),
        ({"FUSTY_HOOK": "always"}, {"prompt_id": "1", "prompt": "<task-notification>done"}),
        ({}, {"source": "compact"}),
        *(
            ({}, {"prompt": text})
            for text in ("/ctx-consolidate", "/aria:audit-knowledge now", "$fusty-tidy", "tidy up")
        ),
    ],
)
def test_a_nudge_that_nobody_would_see_or_that_would_be_silly_stays_queued(world, project, env, payload):
    for separators in ((",", ":"), (", ", ": ")):
        assert world.hook(project, env=env, input=json.dumps(payload, separators=separators)) == ""
    typed = json.dumps({"prompt": 'what does /ctx-consolidate do with "source":"compact"?'})
    unattended = {"CLAUDE_CODE_SESSION_ATTENDED": "0", "CI": "true"}
    assert LINE in world.nudge(project, input=typed, env=unattended | {"FUSTY_HOOK": "always"})


def test_copilot_gets_a_line_for_the_person_and_one_for_the_model_but_not_in_a_subagent(world, project):
    for text in ("look", "long " * 2000):
        assert world.hook(project, "copilot", input=json.dumps({"prompt": text, "agentId": "1"})) == ""
    for_person, for_model = map(json.loads, world.hook(project, "copilot").splitlines())
    assert for_person == {"type": "progress", "message": f"fusty: {LINE}"}
    assert LINE in for_model.pop("additionalContext")
    assert for_model == {}


def test_beside_another_prompt_hook_copilot_is_told_at_its_next_start(world, project):
    world.run("hook", "install", "copilot")
    for file, event in (
        (world.home / ".copilot/hooks/theirs.json", "userPromptSubmitted"),
        (project / ".github/hooks/theirs.json", "userPromptSubmitted"),
        (project / ".claude/settings.json", "UserPromptSubmit"),
    ):
        write(file.parent, {file.name: json.dumps({"hooks": {event: []}})})
        assert world.hook(project, "copilot") == ""
        file.unlink()
    write(project, {".github/hooks/theirs.json": '{"hooks": {"userPromptSubmitted": []}}'})
    assert LINE in world.hook(project, "copilot", "start")


def test_qwen_is_told_only_at_a_prompt_that_the_person_sent(world, project):
    typed = {"prompt": "hello", "submitted_prompt": "hello"}
    assert world.hook(project, "qwen", input='{"prompt":""}') == ""
    assert world.hook(project, "qwen", input=json.dumps({"agent_id": "1"} | typed)) == ""
    assert LINE in world.nudge(project, agent="qwen", input=json.dumps(typed))


def test_cursor_is_told_of_the_project_that_it_names_unless_it_works_in_the_background(world, project):
    def start(**payload):
        env = {"CURSOR_PROJECT_DIR": str(project), "CURSOR_VERSION": "3"}
        return world.hook(world.home, "cursor", "start", env=env, input=json.dumps(payload))

    assert start(is_background_agent=True) == ""
    assert LINE in json.loads(start(is_background_agent=False))["additional_context"]


def test_with_nothing_queued_it_starts_no_program_and_reads_no_input(world):
    project = world.watch(samples.ctx())
    for name in ("dd", "mv", "timeout", "cat"):
        world.env[f"BASH_FUNC_{name}%%"] = f"() {{ echo {name}; }}"
    with open(write(world.folder, {"input": "{}"}) / "input") as stdin:
        command = ["bash", "-x", world.state / "hook.sh", "claude", "prompt"]
        trace = subprocess.run(command, cwd=project, env=world.env, stdin=stdin, capture_output=True, text=True)
        assert os.lseek(stdin.fileno(), 0, os.SEEK_CUR) == 0
    words = {line.split()[1] for line in trace.stderr.splitlines()}
    assert {word for word in words if "=" not in word} <= {
        "'['",
        "case",
        "cd",
        "true",
        "pick",
        "for",
        "continue",
        "return",
        "exit",
    }


def test_a_megabyte_on_stdin_and_a_pipe_that_stays_open_do_not_hold_it(world, project):
    other = world.watch(samples.ctx(31), "other")
    assert LINE in world.nudge(project, input=json.dumps({"prompt": "x" * 2**20}))
    hook = world.spawn("sh", "-c", world.hook_command(), cwd=other, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert hook.wait() == 0
    assert LINE in hook.stdout.read().decode()


def test_a_nudge_expires_when_no_daemon_renews_it(world, project):
    (nudge,) = (world.state / "queue").rglob(".fusty-slot/[!.]*")
    expiry = nudge.stat().st_mtime
    assert round((expiry - nudge.stat().st_ctime) / 3600) == 25
    os.utime(nudge, (0, expiry - 26 * 3600))
    assert world.hook(project) == ""


@pytest.mark.parametrize("gone", ["queue", "queue/receipts", "hook.sh", "."])
def test_whatever_is_missing_the_hook_exits_quietly(world, project, gone):
    path = world.state / gone
    shutil.rmtree(path) if path.is_dir() else path.unlink()
    assert world.hook(project) == world.hook(project, event="start") == ""


def test_a_read_only_queue_is_silent_rather_than_endless(world, project):
    world.mount("--bind", "-o", "ro", world.state, world.state)
    assert world.hook(project) == world.hook(project, event="start") == ""


def test_ten_long_lines_stay_under_2000_characters(world):
    files = {f".claude/agent-memory/{number}/MEMORY.md": "- note\n" * 201 for number in range(14)}
    project = world.watch(files)
    printed = world.hook(project)
    assert len(printed) < 2000
    assert printed.count("is cut off") == 11


def test_a_nudge_is_replaced_only_when_its_words_change(world, project):
    (queued,) = world.state.glob("queue/projects/**/.fusty-slot/*")
    world.once()
    assert queued.exists()
    write(project, samples.ctx(32))
    world.once()
    assert not queued.exists()
    assert "32 entries" in world.nudge(project)


def test_the_person_can_reword_a_nudge_but_not_drop_verbatim(world):
    write(world.settings_file.parent, {"wording.toml": '[advice]\nlater = "Ask \\"Sam\\" \\\\ later."\n'})
    assert 'Ask "Sam" \\ later.' in world.nudge(world.watch(samples.ctx(31)))
    write(world.settings_file.parent, {"wording.toml": 'opening = "Hello."\n'})
    assert "VERBATIM" in world.nudge(world.watch(samples.ctx(31), "other"))
    assert "must keep the word VERBATIM" in world.run("doctor", expect=1).stdout


def test_a_start_event_revives_a_dead_daemon_but_not_a_stopped_one(world, project):
    world.run("start")
    os.kill(world.json("status")["daemon"]["pid"], 9)
    until(lambda: not world.json("status")["daemon"]["running"])
    os.utime(world.state / "heartbeat", (0, 0))
    world.hook(project, event="start", env={"ANTHROPIC_API_KEY": "secret"})
    pid = until(lambda: world.json("status")["daemon"]["pid"], "the daemon to come back")
    with open(f"/proc/{pid}/environ") as environ:
        assert "secret" not in environ.read()
    until(lambda: world.json("doctor")["results"][1]["status"] == "ok")
    world.run("stop")
    assert not (world.state / "wake.sh").exists()


def test_a_daemon_that_keeps_failing_to_start_is_reported_once_a_day(world):
    project = world.watch(samples.ctx())
    world.run("start")
    script = (world.state / "wake.sh").read_text()
    world.run("stop")
    write(world.state, {"wake.sh": script.replace("-m fusty", "-m uninstalled")}).joinpath("wake.sh").chmod(0o700)
    heard = []
    for _ in range(4):
        subprocess.run([world.state / "wake.sh"], capture_output=True)
        heard.append("could not be started" in world.nudge(project))
    assert heard == [False, True, False, False]
