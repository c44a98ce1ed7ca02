"""Testing the chain from a file to a nudge, link by link."""

import asyncio
import contextlib
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Literal

from msgspec import Struct

from fusty.checks.runner import unknown_checks
from fusty.delivery.queue import Queue
from fusty.delivery.wording import Wording
from fusty.errors import FustyError
from fusty.history.store import History
from fusty.install import control, hooks, launch, other_tools, services
from fusty.projects.known_names import known_names
from fusty.settings.layers import Config, Layer, SettingsError
from fusty.settings.loading import load_config
from fusty.store import full_text
from fusty.store.state import DAY_SECONDS, ScopeRecord, State
from fusty.system import machine, privacy
from fusty.system.files import read_if_there
from fusty.system.instance import daemon_pid
from fusty.system.locations import Locations, shipped
from fusty.system.notifier import Notifier
from fusty.text.words import plural
from fusty.watch import visits

_LEAST_FREE_BYTES = 1 << 20
_LONG_SILENCE_SECONDS = 30 * DAY_SECONDS


class Diagnosis(Struct, frozen=True):
    """The verdict on one link of the chain, and what to do if it is not ok."""

    name: str
    status: Literal["ok", "warning", "fault"]
    detail: str
    remedy: str = ""


def examine(locations: Locations) -> Iterator[Diagnosis]:
    """Yield a verdict on each link. A broken link does not keep the later ones from being tested."""
    config = Config(Layer(""), known_names())
    try:
        config = load_config(locations, known_names())
        yield from _settings(locations, config)
    except SettingsError as error:
        yield Diagnosis("settings", "fault", f"{error.path}: {error.cause}", "Run `fusty config edit`.")

    records: list[ScopeRecord] = []
    at_watch_limit = False
    protected: dict[Path, bool] = {}
    try:
        if State.path(locations).exists():
            with State(locations) as state:
                records = state.scopes()
                at_watch_limit = state.watch_limit_reached()
                protected = _protected_folders(locations, records, state)
    except FustyError as error:
        yield Diagnosis("state", "fault", f"{error.path}: {error.cause}", error.remedy)

    pid = daemon_pid(locations)
    yield _daemon(locations, pid)
    if pid is not None:
        yield _watches(records, at_limit=at_watch_limit)
    yield from _access(locations, protected)
    yield from _checks(records)
    yield _shim(locations)
    yield from _command(locations)
    yield from _agents(locations)
    yield _desktop(config)
    yield from _second_tools(locations, config, records)
    yield _state_folder(locations)
    yield from _damaged_databases(locations)
    yield from _history(locations, config)
    yield from _search()
    yield _service(locations)


def _settings(locations: Locations, config: Config) -> Iterator[Diagnosis]:
    """Report the mistakes that leave the settings and the wording usable."""
    warnings = list(config.warnings)
    for layer in config.layers:
        warnings += unknown_checks(layer)
    wording = Wording(locations)
    if wording.fault:
        warnings.append(f"{wording.path}: {wording.fault}")
    for warning in warnings:
        yield Diagnosis("settings", "warning", warning, "Correct it and save the file.")
    if not warnings:
        yield Diagnosis("settings", "ok", locations.abbreviate(locations.settings_file))


def _daemon(locations: Locations, pid: int | None) -> Diagnosis:
    """Return whether the daemon is running and alive."""
    if pid is None:
        return Diagnosis("daemon", "fault", "not running", "Run `fusty start`.")
    if not control.is_beating(locations):
        remedy = "Run `fusty stop`, then `fusty start`."
        return Diagnosis("daemon", "fault", f"pid {pid} has stopped its heartbeat", remedy)
    return Diagnosis("daemon", "ok", f"running (pid {pid})")


def _watches(records: list[ScopeRecord], *, at_limit: bool) -> Diagnosis:
    """Return how much the daemon watches, and whether the system lets it."""
    if at_limit:
        remedy = machine.watch_limit_remedy()
        return Diagnosis("watches", "warning", "the system's limit is reached, so some folders are polled", remedy)
    watched = [record for record in records if not record.retired]
    if not watched:
        return Diagnosis("watches", "warning", "nothing is watched yet", "Run `fusty add .` in a project.")
    roots = sum(len(record.roots) for record in watched)
    return Diagnosis("watches", "ok", f"{plural(roots, 'root')} in {plural(len(watched), 'place')}")


def _protected_folders(locations: Locations, records: list[ScopeRecord], state: State) -> dict[Path, bool]:
    """Return the folders in use that macOS protects, each with whether a stored scan was kept out of it."""
    kept_out: dict[Path, bool] = {}
    for record in records:
        if record.retired:
            continue
        for place in (record.scope.path, *(known.root.path for known in record.roots)):
            if folder := privacy.protected_folder(place, locations.home):
                kept_out.setdefault(folder, False)
        for finding in state.findings(record.scope.key) if kept_out else ():
            if finding.key == privacy.CAUSE:
                place = Path(finding.root, finding.path)
                kept_out[privacy.protected_folder(place, locations.home) or place] = True
    return kept_out


def _access(locations: Locations, protected: dict[Path, bool]) -> Iterator[Diagnosis]:
    """Say whether the daemon may read the protected folders. That this process may proves nothing about a service."""
    refused = [locations.abbreviate(folder) for folder, kept_out in protected.items() if kept_out]
    others = [locations.abbreviate(folder) for folder, kept_out in protected.items() if not kept_out]
    if refused:
        yield Diagnosis("access", "fault", f"{privacy.CAUSE} of {', '.join(refused)}", privacy.remedy())
    elif others and services.in_charge(locations):
        detail = f"no refusal is recorded for {', '.join(others)}; the service's own access cannot be tested from here"
        yield Diagnosis("access", "ok", detail, f"If changes there go unnoticed: {privacy.remedy()}")


def _shim(locations: Locations) -> Diagnosis:
    """Return whether the installed shim is the current one, and runs."""
    remedy = "Run `fusty hook install`."
    if read_if_there(locations.shim) != shipped("nudges/hook.sh").read_bytes():
        return Diagnosis("shim", "fault", f"{locations.shim} is missing or out of date", remedy)
    try:
        subprocess.run([locations.shim], env={"FUSTY_HOOK": "off"}, stdin=subprocess.DEVNULL, check=True, timeout=10)
    except (OSError, subprocess.SubprocessError):
        remedy += " Its disk must not be mounted noexec."
        return Diagnosis("shim", "fault", f"{locations.shim} cannot be run", remedy)
    return Diagnosis("shim", "ok", locations.abbreviate(locations.shim))


def _command(locations: Locations) -> Iterator[Diagnosis]:
    """Warn if typing `fusty` would not run fusty."""
    if launch.typed(locations) != "fusty":
        detail = "`fusty` is not on your PATH, and nudges name it"
        yield Diagnosis("command", "warning", detail, "Install it with pipx or `uv tool`.")


def _checks(records: list[ScopeRecord]) -> Iterator[Diagnosis]:
    """Name each check that went wrong in the last scan of some project."""
    failed_in = {name: record.scope.path for record in records for name in record.failed_checks}
    for name, project in failed_in.items():
        detail = f"`{name}` failed in {project}, so its findings are missing"
        yield Diagnosis("checks", "warning", detail, "Run `fusty check` there to see why.")


def _agents(locations: Locations) -> Iterator[Diagnosis]:
    """Test the hook of each agent that is here."""
    names = hooks.agents_here(locations)
    if not names:
        remedy = f"Name one to `fusty hook install`: {hooks.agent_choices()}."
        yield Diagnosis("hook", "warning", "no agent was found", remedy)
    for name in names:
        installer = hooks.HookInstaller(name, locations)
        for diagnosis in _hook(installer, locations):
            yield diagnosis if installer.hook.is_tested else _marked_untested(diagnosis)


def _hook(installer: hooks.HookInstaller, locations: Locations) -> Iterator[Diagnosis]:
    """Say whether an agent has the hook, whether its settings let that run, and whether it has."""
    name = installer.agent.name
    label = f"hook: {name}"
    try:
        is_installed = installer.is_installed()
        obstacles = installer.obstacles()
    except FustyError as error:
        yield Diagnosis(label, "fault", f"{error.path}: {error.cause}", error.remedy)
        return
    except OSError as error:
        yield Diagnosis(label, "fault", f"{error.filename}: {error.strerror}", "Make it a file that you can read.")
        return
    if not is_installed:
        detail = f"not in {locations.abbreviate(installer.file)}, or out of date"
        yield Diagnosis(label, "fault", detail, f"Run `fusty hook install {name}`.")
        return
    if not any(obstacle.stops_hook for obstacle in obstacles):
        yield _hook_use(installer, _last_fired(installer.hook.shim_name, locations))
    for obstacle in obstacles:
        detail = f"{locations.abbreviate(obstacle.file)}: {obstacle.cause}"
        yield Diagnosis(label, "fault" if obstacle.stops_hook else "warning", detail, obstacle.remedy)


def _marked_untested(diagnosis: Diagnosis) -> Diagnosis:
    """Say that a hook is untested. Nobody is failed for going without such a one."""
    status = "warning" if diagnosis.status == "fault" else diagnosis.status
    detail = f"{diagnosis.detail} (untested: built from the agent's documentation)"
    return Diagnosis(diagnosis.name, status, detail, diagnosis.remedy)


def _last_fired(shim_name: str, locations: Locations) -> float | None:
    """Return when an agent last ran the shim, at its start or at a prompt."""
    times = [visit.at for visit in visits.read(locations) if visit.agent == shim_name]
    with contextlib.suppress(OSError):
        times.append((Queue(locations).prompts / shim_name).stat().st_mtime)
    return max(times, default=None)


def _hook_use(installer: hooks.HookInstaller, last_fired: float | None) -> Diagnosis:
    """Return whether an installed hook has fired lately."""
    label = f"hook: {installer.agent.name}"
    if last_fired is None:
        return Diagnosis(label, "warning", "installed, but it has never fired", installer.hook.if_never_fired)
    detail = f"last fired {datetime.fromtimestamp(last_fired):%Y-%m-%d %H:%M}"
    if time.time() - last_fired > _LONG_SILENCE_SECONDS:
        return Diagnosis(label, "warning", detail, "If you have used it since, check that it trusts the hook.")
    return Diagnosis(label, "ok", detail)


def _desktop(config: Config) -> Diagnosis:
    """Return whether notifications can reach the desktop."""
    if not config.settings.desktop.enabled:
        return Diagnosis("desktop", "ok", "switched off")
    if not Notifier().possible:
        return Diagnosis("desktop", "ok", "none here; nudges reach agents only")
    answers = asyncio.run(_notification_server_answers())
    if machine.IS_MACOS:
        return _macos_desktop(has_osascript=answers)
    if answers:
        return Diagnosis("desktop", "ok", "a notification server answers")
    remedy = "Start one, or `fusty config set desktop.enabled false`."
    return Diagnosis("desktop", "warning", "no notification server answers", remedy)


def _macos_desktop(*, has_osascript: bool) -> Diagnosis:
    """Return what is known of notifications on macOS, where osascript succeeds whether or not anything is shown."""
    if not has_osascript:
        return Diagnosis("desktop", "warning", "osascript is not on your PATH", "Add /usr/bin to it.")
    remedy = 'To allow them, run `display notification "test"` once in Script Editor, whose permission they use.'
    return Diagnosis("desktop", "ok", "osascript is here; whether macOS shows its notifications was not tested", remedy)


async def _notification_server_answers() -> bool:
    with contextlib.closing(Notifier()) as notifier:
        return await notifier.answers()


def _second_tools(locations: Locations, config: Config, records: list[ScopeRecord]) -> Iterator[Diagnosis]:
    """Warn of each other tool whose hook says what fusty's also says."""
    for record in records:
        left_to_others = set(config.layered(record.scope.path).values.desktop_only)
        roots = [known.root for known in record.roots]
        for tool in other_tools.find(locations, record.scope.path, roots):
            if not left_to_others.issuperset(tool.checks):
                detail = f"{tool.name}'s own hook also speaks about {tool.root.path}"
                yield Diagnosis("second tool", "warning", detail, "Run `fusty init` there and choose which should.")


def _state_folder(locations: Locations) -> Diagnosis:
    """Return whether what fusty stores can be written, and will last."""
    folder = locations.state
    disk = machine.file_system_of(folder)
    if disk == "tmpfs" or (disk == "overlay" and machine.is_container(locations.environ)):
        detail = f"{folder} is on {disk}, so backups and answers will be thrown away"
        return Diagnosis("state", "warning", detail, "Put XDG_STATE_HOME on a volume.")
    if folder.exists() and (not os.access(folder, os.W_OK) or shutil.disk_usage(folder).free < _LEAST_FREE_BYTES):
        return Diagnosis("state", "fault", f"{folder} is full or read-only", "Make room, or make it writable.")
    return Diagnosis("state", "ok", locations.abbreviate(folder))


def _damaged_databases(locations: Locations) -> Iterator[Diagnosis]:
    for damaged in locations.state.glob("*.corrupt-*"):
        detail = f"a damaged database was set aside as {damaged.name}"
        yield Diagnosis("state", "warning", detail, "Delete it once you are done with it.")


def _history(locations: Locations, config: Config) -> Iterator[Diagnosis]:
    """Say whether every version is being kept for as long as the settings ask."""
    settings = config.settings.backups
    if not settings.enabled or not History.path(locations).exists():
        return
    try:
        with State(locations) as state, History(locations) as history:
            fault = state.history_fault()
            shortfall = history.shortfall()
            size = history.size
    except FustyError as error:
        yield Diagnosis("history", "fault", f"versions are not being kept: {error.path}: {error.cause}", error.remedy)
        return
    at_cap = f"it is at its cap of {settings.max_mib:,} MiB"
    remedy = "Raise it: `fusty config set backups.max_mib N`."
    if fault:
        yield Diagnosis("history", "fault", f"versions are not being kept: {fault}", "Then run `fusty status`.")
    elif shortfall.files_not_kept:
        yield Diagnosis(
            "history", "warning", f"{at_cap}, with no room for {plural(shortfall.files_not_kept, 'file')}", remedy
        )
    elif shortfall.dropped_at:
        day = datetime.fromtimestamp(shortfall.dropped_at).date()
        detail = f"{at_cap}, so versions go before their {settings.days} days are up, most lately on {day}"
        yield Diagnosis("history", "warning", detail, remedy)
    else:
        yield Diagnosis("history", "ok", f"{size / (1 << 20):.1f} of {settings.max_mib:,} MiB")


def _search() -> Iterator[Diagnosis]:
    """Warn if this Python's SQLite cannot search."""
    if cause := full_text.lack():
        yield Diagnosis("search", "warning", cause, full_text.REMEDY)


def _service(locations: Locations) -> Diagnosis:
    """Return whether something will restart the daemon."""
    service = services.in_charge(locations)
    if service is None and locations.wake_script.exists():
        return Diagnosis("service", "ok", "none; the hook restarts the daemon when an agent starts")
    if service is None:
        remedy = "Run `fusty service install` or `fusty start`."
        return Diagnosis("service", "warning", "nothing will restart the daemon", remedy)
    if service.stops_at_logout():
        remedy = "Run `loginctl enable-linger` to keep it going."
        return Diagnosis("service", "warning", "it stops when you log out", remedy)
    return Diagnosis("service", "ok", f"{service.name}: {locations.abbreviate(service.file)}")
