"""The key in `fusty review` that hands a finding to the person's own agent."""

from support.terminal import Terminal
from support.world import write

FILES = {"CLAUDE.md": "# Guide\n\nSee [obey-me](obey-me.md).\n", "src/main.py": ""}


def with_programs(world, script, *names):
    """Return an environment in which these programs, which stand for agents, run a script."""
    folder = write(world.folder / "bin", dict.fromkeys(names, f"#!/bin/sh\n{script}\n"))
    for name in names:
        (folder / name).chmod(0o755)
    return {"PATH": f"{folder}:/usr/bin:/bin"}


def test_the_agent_starts_in_the_project_with_only_the_id_and_the_review_sees_its_fix(world):
    project = world.project(FILES)
    (world.home / ".claude").mkdir()
    # `pi` is on the PATH, but nothing in the home says that it is the agent.
    env = with_programs(world, 'printf "%s\\n" "$@" >"$HOME/told"; echo "# Guide" >CLAUDE.md', "claude", "pi")
    [finding] = world.json("why", cwd=project)["findings"]
    terminal = Terminal(world, "review", cwd=project / "src", env=env)

    terminal.press("k", after="ask your agent")

    assert "Nothing needs attention." in terminal.finish()
    [prompt] = (world.home / "told").read_text().splitlines()
    assert f"`fusty why {finding['line_id']}`" in prompt
    assert "obey" not in prompt


def test_with_several_agents_the_person_picks_and_ctrl_c_ends_only_the_agent(world):
    project = world.project(FILES)
    write(world.home, {".claude/settings.json": "{}", ".gemini/settings.json": "{}"})
    env = with_programs(world, 'echo "${0##*/} $1"; kill -INT "$PPID" $$', "claude", "gemini")
    terminal = Terminal(world, "review", cwd=project, env=env)

    terminal.press("k")
    terminal.press("2", after="[1] Claude Code  [2] Gemini  [n] back")
    shown = terminal.press("q", after="gemini --prompt-interactive")

    assert "Gemini ended with exit status" in shown
    terminal.finish()


def test_with_no_agent_it_prints_what_to_say(world):
    terminal = Terminal(world, "review", cwd=world.project(FILES))

    terminal.press("k")
    terminal.press("q", after="Say this to yours:\n\nTidy up fusty's finding ")

    terminal.finish()
