"""How each agent takes the hook."""

from collections.abc import Iterator
from pathlib import Path

from fusty.agents.hooks import FlatHook, Hook, Obstacle, PluginHook, Switch, setting_in

CLAUDE = Hook(
    settings_file="settings.json",
    shim_name="claude",
    prompt_event="UserPromptSubmit",
    switch=Switch(file="settings.json", key="disableAllHooks", off=True),
    project_settings_files=(".claude/settings.json", ".claude/settings.local.json"),
)


class _CodexHook(Hook, frozen=True, kw_only=True):
    """Codex takes hooks from its config.toml too, and complains if both files have some."""

    def obstacles(self, own_folder: Path) -> Iterator[Obstacle]:
        yield from super().obstacles(own_folder)
        config = own_folder / "config.toml"
        hooks = setting_in(config, "hooks")
        # An event is a list. The table `hooks.state` only records which hooks are trusted.
        if isinstance(hooks, dict) and any(isinstance(event, list) and event for event in hooks.values()):
            yield Obstacle(
                file=config,
                cause=f"it has hooks and so has {self.settings_file}, which makes Codex warn at each start",
                remedy=f"All of them still run. To end the warning, move those in config.toml to {self.settings_file}.",
                stops_hook=False,
            )


CODEX = _CodexHook(
    settings_file="hooks.json",
    shim_name="codex",
    prompt_event="UserPromptSubmit",
    switch=Switch(file="config.toml", key="features.hooks", off=False),
    project_settings_files=(".codex/hooks.json",),
    after_install="Codex runs a hook only once you trust it: open /hooks there.",
    if_never_fired="Open /hooks in Codex and trust it.",
)
GEMINI = Hook(
    settings_file="settings.json",
    shim_name="gemini",
    prompt_event="BeforeAgent",
    timeout=5000,
    allows_comments=True,
    switch=Switch(file="settings.json", key="hooksConfig.enabled", off=False),
)
COPILOT = FlatHook(
    settings_file="hooks/fusty.json",
    shim_name="copilot",
    start_event="sessionStart",
    prompt_event="userPromptSubmitted",
    command_key="bash",
    timeout_key="timeoutSec",
    shares_program_name=True,
    if_never_fired="Start Copilot CLI and send a prompt.",
)
OPENCODE = PluginHook(settings_file="plugins/fusty.js", shim_name="opencode")
PI = PluginHook(settings_file="extensions/fusty.js", shim_name="pi", shares_program_name=True)
QWEN = Hook(
    settings_file="settings.json",
    shim_name="qwen",
    prompt_event="UserPromptSubmit",
    allows_comments=True,
    switch=Switch(file="settings.json", key="disableAllHooks", off=True),
)
# Cursor documents no way to add context at a prompt.
CURSOR = FlatHook(
    settings_file="hooks.json",
    shim_name="cursor",
    start_event="sessionStart",
    allows_comments=True,
    is_tested=False,
    after_install="Cursor's hook follows its documentation and is untested. It speaks only when a chat starts.",
    if_never_fired="Start a new chat in Cursor.",
)
