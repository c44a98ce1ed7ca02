"""The plug-ins for OpenCode and pi, run by node with the real shim. Only the agent's side is stood in for."""

import json
import shutil
import subprocess

import pytest

from fusty.install.hooks import HookInstaller
from fusty.system.locations import Locations
from support import needs, samples
from support.world import write

LINE = "LEARNINGS.md has 31 entries (recommended: ≤30)."
# Each sends one prompt as its agent would, and prints what the model and the person then get.
AGENT_SIDES = {
    "opencode": """
        import { Fusty } from "./plugin.mjs"
        const has = (word) => process.argv.includes(word), person = []
        const client = {
          session: { get: async () => ({ data: has("lost") ? undefined : { parentID: has("child") && "ses_0" } }) },
          tui: { showToast: async ({ body }) => has("no-screen") ? screen.draw() : person.push(body.message) },
        }
        const parts = has("empty") ? [] : [{ id: "prt_1", type: "text", text: process.env.PROMPT }]
        const hooks = await Fusty({ client, directory: process.env.PROJECT })
        await hooks["chat.message"]({ sessionID: "ses_1" }, { message: { id: "msg_1" }, parts })
        console.log(JSON.stringify({ model: parts.slice(1).map((part) => part.text), person }))
    """,
    "pi": """
        import extend from "./plugin.mjs"
        const has = (word) => process.argv.includes(word), person = [], handlers = {}
        const ui = { notify: (text) => has("no-screen") ? screen.draw() : person.push(text) }
        const session = { cwd: process.env.PROJECT, hasUI: !has("run"), ui }
        extend({ on: (event, handler) => (handlers[event] = handler) })
        await handlers.session_start({}, session)
        const result = await handlers.before_agent_start({ prompt: process.env.PROMPT }, session)
        console.log(JSON.stringify({ model: result ? [result.message.content] : [], person }))
    """,
}
NOTHING = {"model": [], "person": []}
each_agent = pytest.mark.parametrize("agent", AGENT_SIDES)


@pytest.fixture
def project(world):
    return world.watch(samples.ctx(31))


@pytest.fixture
def prompt(world, project, agent):
    needs.programs("node")
    installer = HookInstaller(agent, Locations(world.env))
    installer.install()
    write(world.folder, {"plugin.mjs": installer.file.read_text(), "agent.mjs": AGENT_SIDES[agent]})
    node = shutil.which("node", path=needs.ORIGINAL_ENVIRONMENT["PATH"])

    def send(*circumstances, text="hello"):
        env = world.env | {"PROJECT": str(project), "PROMPT": text}
        command = [node, "agent.mjs", *circumstances]
        done = subprocess.run(command, cwd=world.folder, env=env, capture_output=True, text=True, timeout=60)
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout)

    return send


@each_agent
def test_the_model_and_the_person_each_get_their_part_once(world, prompt, agent):
    assert prompt("run") == prompt(text="tidy up") == NOTHING
    heard = prompt()
    assert heard["person"] == [f"fusty: {LINE}"]
    assert f"│ {LINE}" in heard["model"][0]
    assert prompt(text="long " * 20_000) == NOTHING
    assert any((world.state / "visits").glob(f"{agent}.*"))


@pytest.mark.parametrize("agent", ["opencode"])
def test_a_subagent_and_a_message_that_could_not_carry_it_leave_the_nudge_queued(world, project, prompt):
    assert prompt("child") == prompt("lost") == prompt("empty") == NOTHING
    assert LINE in world.queued(project)


@each_agent
def test_the_model_gets_it_though_the_screen_fails(prompt):
    assert LINE in prompt("no-screen")["model"][0]


@each_agent
def test_the_prompt_goes_on_whatever_has_become_of_the_shim(world, prompt):
    shim = world.state / "hook.sh"
    wrong_type = '{"systemMessage": "", "hookSpecificOutput": {"additionalContext": 1}}'
    for script in ("echo '{garbled'", "echo null", f"echo '{wrong_type}'", "kill -9 $$", "trap '' TERM; exec sleep 90"):
        shim.write_text(f"#!/bin/sh\n{script}\n")
        assert prompt() == NOTHING, script
    shim.chmod(0o600)
    assert prompt() == NOTHING
    shutil.rmtree(world.state)
    assert prompt() == NOTHING
