"""How each agent takes the hook."""

from fusty.agents.hooks import Hook

CLAUDE = Hook(
    settings_file="settings.json",
    shim_name="claude",
    prompt_event="UserPromptSubmit",
    project_settings_files=(".claude/settings.json", ".claude/settings.local.json"),
)
CODEX = Hook(
    settings_file="hooks.json",
    shim_name="codex",
    prompt_event="UserPromptSubmit",
    project_settings_files=(".codex/hooks.json",),
    after_install="Codex runs a hook only once you trust it: open /hooks there.",
    if_never_fired="Open /hooks in Codex and trust it.",
)
GEMINI = Hook(settings_file="settings.json", shim_name="gemini", prompt_event="BeforeAgent", timeout=5000)
COPILOT: Hook | None = None
OPENCODE: Hook | None = None
PI: Hook | None = None
QWEN: Hook | None = None
CURSOR: Hook | None = None
