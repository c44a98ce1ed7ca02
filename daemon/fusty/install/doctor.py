"""Testing the chain from a file to a nudge, link by link."""

import asyncio
import contextlib
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from datetime import datetime
from typing import Literal

from msgspec import Struct

from fusty.checks.runner import unknown_checks
from fusty.delivery.wording import Wording
from fusty.errors import FustyError
from fusty.install import control, hooks, launch, other_tools, services
from fusty.projects.known_names import known_names
from fusty.settings.layers import Config, Layer, SettingsError, load_config
from fusty.store.state import ScopeRecord, State
from fusty.system import machine
from fusty.system.files import read_if_there
from fusty.system.instance import daemon_pid
from fusty.system.locations import Locations, shipped
from fusty.system.notifier import Notifier
from fusty.text.words import plural
from fusty.watch import visits


class Diagnosis(Struct, frozen=True):
    name: str
    status: Literal["ok", "warning", "fault"]
    detail: str
    remedy: str = ""


def examine(locations: Locations) -> Iterator[Diagnosis]:
    config, records, limited = Config(Layer(""), known_names()), list[ScopeRecord](), False
    try:
        config = load_config(locations, known_names())
        yield from _settings(locations, config)
    except SettingsError as error:
        yield Diagnosis("settings", "fault", f"{error.path}: {error.cause}", "Run `fusty config edit`.")
    try:
        if State.path(locations).exists():
            with State(locations) as state:
                records, limited = state.scopes(), state.watch_limit_reached()
    except FustyError as error:
        yield Diagnosis("state", "fault", f"{error.path}: {error.cause}", error.remedy)
    yield from _daemon(locations, records, limited=limited)
    yield from _checks(records)
    yield from _shim(locations)
    yield from _agents(locations)
    yield _desktop(config)
    for record in records:
        quiet = config.layered(record.scope.path).values.desktop_only
        for tool in other_tools.find(locations, record.scope.path, (known.root for known in record.roots)):
            if not set(tool.checks) <= set(quiet):
                detail = f"{tool.name}'s own hook also speaks about {tool.root.path}"
                yield Diagnosis("second tool", "warning", detail, "Run `fusty init` there and choose which should.")
    yield from _lasting(locations)


def _settings(locations: Locations, config: Config) -> Iterator[Diagnosis]:
    warnings = [
        *config.warnings,
        *(w for layer in (config.own, *config.projects.values()) for w in unknown_checks(layer)),
    ]
    if (wording := Wording(locations)).fault:
        warnings.append(f"{wording.path}: {wording.fault}")
    yield from (Diagnosis("settings", "warning", warning, "Correct it and save the file.") for warning in warnings)
    if not warnings:
        yield Diagnosis("settings", "ok", locations.abbreviate(locations.settings_file))


def _daemon(locations: Locations, records: list[ScopeRecord], *, limited: bool) -> Iterator[Diagnosis]:
    if (pid := daemon_pid(locations)) is None:
        yield Diagnosis("daemon", "fault", "not running", "Run `fusty start`.")
        return
    if not control.is_beating(locations):
        yield Diagnosis(
            "daemon", "fault", f"pid {pid} has stopped its heartbeat", "Run `fusty stop`, then `fusty start`."
        )
    else:
        yield Diagnosis("daemon", "ok", f"running (pid {pid})")
    live = [record for record in records if not record.retired]
    if limited:
        remedy = "Raise fs.inotify.max_user_watches, then restart the daemon."
        yield Diagnosis("watches", "warning", "the system's limit is reached, so some folders are polled", remedy)
    elif not live:
        yield Diagnosis("watches", "warning", "nothing is watched yet", "Run `fusty add .` in a project.")
    else:
        yield Diagnosis(
            "watches", "ok", f"{plural(sum(len(r.roots) for r in live), 'root')} in {plural(len(live), 'place')}"
        )


def _shim(locations: Locations) -> Iterator[Diagnosis]:
    remedy = "Run `fusty hook install`."
    if read_if_there(locations.shim) != shipped("nudges/hook.sh").read_bytes():
        yield Diagnosis("shim", "fault", f"{locations.shim} is missing or out of date", remedy)
    else:
        try:
            subprocess.run(
                [locations.shim], env={"FUSTY_HOOK": "off"}, stdin=subprocess.DEVNULL, check=True, timeout=10
            )
            yield Diagnosis("shim", "ok", locations.abbreviate(locations.shim))
        except (OSError, subprocess.SubprocessError):
            yield Diagnosis(
                "shim", "fault", f"{locations.shim} cannot be run", f"{remedy} Its disk must not be mounted noexec."
            )
    if launch.typed(locations) != "fusty":
        yield Diagnosis(
            "command",
            "warning",
            "`fusty` is not on your PATH, and nudges name it",
            "Install it with pipx or `uv tool`.",
        )


def _checks(records: list[ScopeRecord]) -> Iterator[Diagnosis]:
    """Name each check that went wrong in the last scan of some project."""
    failed_in = {name: record.scope.path for record in records for name in record.failed_checks}
    for name, project in failed_in.items():
        detail = f"`{name}` failed in {project}, so its findings are missing"
        yield Diagnosis("checks", "warning", detail, "Run `fusty check` there to see why.")


def _agents(locations: Locations) -> Iterator[Diagnosis]:
    """Test the hook of each agent that is here."""
    last_fired = {visit.agent: visit.at for visit in visits.read(locations)}
    names = hooks.agents_here(locations)
    if not names:
        remedy = f"Name one to `fusty hook install`: {hooks.agent_choices()}."
        yield Diagnosis("hook", "warning", "no agent was found", remedy)
    for name in names:
        installer = hooks.HookInstaller(name, locations)
        yield _hook_fault(installer, locations) or _hook_use(installer, last_fired.get(installer.hook.shim_name))


def _hook_fault(installer: hooks.HookInstaller, locations: Locations) -> Diagnosis | None:
    """Return what keeps an agent from running the hook, if its settings do."""
    name = installer.agent.name
    file = locations.abbreviate(installer.file)
    try:
        settings = installer.settings()
    except FustyError as error:
        return Diagnosis(f"hook: {name}", "fault", f"{installer.file}: {error.cause}", error.remedy)
    if not installer.is_installed():
        return Diagnosis(f"hook: {name}", "fault", f"not in {file}", f"Run `fusty hook install {name}`.")
    if installer.agent.hooks_are_off(settings):
        return Diagnosis(f"hook: {name}", "fault", f"hooks are switched off in {file}", "Switch them on.")
    return None


def _hook_use(installer: hooks.HookInstaller, last_fired: float | None) -> Diagnosis:
    """Return whether an installed hook has fired lately."""
    label = f"hook: {installer.agent.name}"
    if last_fired is None:
        return Diagnosis(label, "warning", "installed, but it has never fired", installer.hook.if_never_fired)
    detail = f"last fired {datetime.fromtimestamp(last_fired):%Y-%m-%d %H:%M}"
    if time.time() - last_fired > 30 * 86400:
        return Diagnosis(label, "warning", detail, "If you have used it since, check that it trusts the hook.")
    return Diagnosis(label, "ok", detail)


def _desktop(config: Config) -> Diagnosis:
    async def answers() -> bool:
        with contextlib.closing(Notifier()) as notifier:
            return notifier.possible and await notifier.answers()

    if not config.settings.desktop.enabled:
        return Diagnosis("desktop", "ok", "switched off")
    if asyncio.run(answers()):
        return Diagnosis("desktop", "ok", "a notification server answers")
    if not Notifier().possible:
        return Diagnosis("desktop", "ok", "none here; nudges reach agents only")
    return Diagnosis(
        "desktop",
        "warning",
        "no notification server answers",
        "Start one, or `fusty config set desktop.enabled false`.",
    )


def _lasting(locations: Locations) -> Iterator[Diagnosis]:
    disk = machine.file_system_of(locations.state)
    contained = machine.is_container(locations.environ)
    if disk == "tmpfs" or (contained and disk == "overlay"):
        detail = f"{locations.state} is on {disk}, so backups and answers will be thrown away"
        yield Diagnosis("state", "warning", detail, "Put XDG_STATE_HOME on a volume.")
    elif locations.state.exists() and (
        not os.access(locations.state, os.W_OK) or shutil.disk_usage(locations.state).free < 1 << 20
    ):
        yield Diagnosis("state", "fault", f"{locations.state} is full or read-only", "Make room, or make it writable.")
    else:
        yield Diagnosis("state", "ok", locations.abbreviate(locations.state))
    for damaged in locations.state.glob("*.corrupt-*"):
        yield Diagnosis(
            "state",
            "warning",
            f"a damaged database was set aside as {damaged.name}",
            "Delete it once you are done with it.",
        )
    if not (service := services.in_charge(locations)):
        if locations.wake_script.exists():
            yield Diagnosis("service", "ok", "none; the hook restarts the daemon when an agent starts")
        else:
            yield Diagnosis(
                "service", "warning", "nothing will restart the daemon", "Run `fusty service install` or `fusty start`."
            )
    elif service.stops_at_logout():
        yield Diagnosis(
            "service", "warning", "it stops when you log out", "Run `loginctl enable-linger` to keep it going."
        )
    else:
        yield Diagnosis("service", "ok", f"{service.name}: {locations.abbreviate(service.file)}")
