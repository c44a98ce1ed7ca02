"""How an agent takes fusty's hook."""

from msgspec import Struct


class Hook(Struct, frozen=True, kw_only=True):
    """How fusty's hook is entered in an agent's JSON settings. `install/hooks.py` does the writing."""

    settings_file: str  # in the agent's own folder
    shim_name: str  # the first argument of hook.sh, which decides what it reads and prints
    prompt_event: str
    start_event: str = "SessionStart"
    timeout: int = 5  # in the agent's own unit
    project_settings_files: tuple[str, ...] = ()  # where a project may give it other hooks
    after_install: str = ""  # what the person must still do
    if_never_fired: str = "Start it in a folder that it trusts."
