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

from fusty.delivery.desktop import Notifier
from fusty.delivery.wording import Wording
from fusty.errors import FustyError
from fusty.install import control, hooks, launch, other_tools, services
from fusty.scan import unknown_checks
from fusty.settings.layers import Config, Layer, SettingsError, load_config
from fusty.store.state import ScopeRecord, State
from fusty.system.files import read_if_there
from fusty.system.instance import daemon_pid
from fusty.system.locations import Places, shipped
from fusty.text.words import plural
from fusty.watch import visits


class Result(Struct, frozen=True):
    name: str
    status: Literal["ok", "warning", "fault"]
    detail: str
    remedy: str = ""


def examine(places: Places) -> Iterator[Result]:
    config, records, limited = Config(Layer("")), list[ScopeRecord](), False
    try:
        config = load_config(places)
        yield from _settings(places, config)
    except SettingsError as error:
        yield Result("settings", "fault", f"{error.path}: {error.cause}", "Run `fusty config edit`.")
    try:
        if State.path(places).exists():
            with State(places) as state:
                records, limited = state.scopes(), state.fact("watch-limit", bool, False)
    except FustyError as error:
        yield Result("state", "fault", f"{error.path}: {error.cause}", error.remedy)
    yield from _daemon(places, records, limited=limited)
    yield from _shim(places)
    yield from _agents(places)
    yield _desktop(config)
    for record in records:
        quiet = config.layered(record.scope.path).values.desktop_only
        for rival in other_tools.find(places, record.scope.path, (known.root for known in record.roots)):
            if not set(rival.checks) <= set(quiet):
                detail = f"{rival.name}'s own hook also speaks about {rival.root.path}"
                yield Result("second tool", "warning", detail, "Run `fusty init` there and choose which should.")
    yield from _lasting(places)


def _settings(places: Places, config: Config) -> Iterator[Result]:
    warnings = [
        *config.warnings,
        *(w for layer in (config.own, *config.projects.values()) for w in unknown_checks(layer)),
    ]
    if (wording := Wording(places)).fault:
        warnings.append(f"{wording.path}: {wording.fault}")
    yield from (Result("settings", "warning", warning, "Correct it and save the file.") for warning in warnings)
    if not warnings:
        yield Result("settings", "ok", places.abbreviate(places.settings_file))


def _daemon(places: Places, records: list[ScopeRecord], *, limited: bool) -> Iterator[Result]:
    if (pid := daemon_pid(places)) is None:
        yield Result("daemon", "fault", "not running", "Run `fusty start`.")
        return
    if not control.is_beating(places):
        yield Result("daemon", "fault", f"pid {pid} has stopped its heartbeat", "Run `fusty stop`, then `fusty start`.")
    else:
        yield Result("daemon", "ok", f"running (pid {pid})")
    live = [record for record in records if not record.retired]
    if limited:
        remedy = "Raise fs.inotify.max_user_watches, then restart the daemon."
        yield Result("watches", "warning", "the system's limit is reached, so some folders are polled", remedy)
    elif not live:
        yield Result("watches", "warning", "nothing is watched yet", "Run `fusty add .` in a project.")
    else:
        yield Result(
            "watches", "ok", f"{plural(sum(len(r.roots) for r in live), 'root')} in {plural(len(live), 'place')}"
        )


def _shim(places: Places) -> Iterator[Result]:
    remedy = "Run `fusty hook install`."
    if read_if_there(places.shim) != shipped("nudges/hook.sh").read_bytes():
        yield Result("shim", "fault", f"{places.shim} is missing or out of date", remedy)
    else:
        try:
            subprocess.run([places.shim], env={"FUSTY_HOOK": "off"}, stdin=subprocess.DEVNULL, check=True, timeout=10)
            yield Result("shim", "ok", places.abbreviate(places.shim))
        except (OSError, subprocess.SubprocessError):
            yield Result(
                "shim", "fault", f"{places.shim} cannot be run", f"{remedy} Its disk must not be mounted noexec."
            )
    if launch.typed(places) != "fusty":
        yield Result(
            "command",
            "warning",
            "`fusty` is not on your PATH, and nudges name it",
            "Install it with pipx or `uv tool`.",
        )


def _agents(places: Places) -> Iterator[Result]:
    fired = {visit.agent: visit.at for visit in visits.read(places)}
    if not (names := hooks.found(places)):
        yield Result("hook", "warning", "no agent was found", "Name one: `fusty hook install claude`.")
    for name in names:
        label, file = f"hook: {name}", hooks.settings_file(places, name)
        try:
            settings = hooks.load(file)
        except FustyError as error:
            yield Result(label, "fault", f"{file}: {error.cause}", error.remedy)
            continue
        switch = settings.get("hooksConfig")
        if not hooks.is_installed(places, name):
            yield Result(label, "fault", f"not in {places.abbreviate(file)}", f"Run `fusty hook install {name}`.")
        elif settings.get("disableAllHooks") or (isinstance(switch, dict) and switch.get("enabled") is False):
            yield Result(label, "fault", f"hooks are switched off in {places.abbreviate(file)}", "Switch them on.")
        elif name in fired:
            old = time.time() - fired[name] > 30 * 86400
            detail = f"last fired {datetime.fromtimestamp(fired[name]):%Y-%m-%d %H:%M}"
            remedy = "If you have used it since, check that it trusts the hook." if old else ""
            yield Result(label, "warning" if old else "ok", detail, remedy)
        else:
            trust = "Open /hooks in Codex and trust it." if name == "codex" else "Start it in a folder that it trusts."
            yield Result(label, "warning", "installed, but it has never fired", trust)


def _desktop(config: Config) -> Result:
    async def answers() -> bool:
        with contextlib.closing(Notifier()) as notifier:
            return notifier.possible and await notifier.answers()

    if not config.settings.desktop.enabled:
        return Result("desktop", "ok", "switched off")
    if asyncio.run(answers()):
        return Result("desktop", "ok", "a notification server answers")
    if not Notifier().possible:
        return Result("desktop", "ok", "none here; nudges reach agents only")
    return Result(
        "desktop",
        "warning",
        "no notification server answers",
        "Start one, or `fusty config set desktop.enabled false`.",
    )


def _lasting(places: Places) -> Iterator[Result]:
    disk = file_system(places.state)
    contained = any(map(os.path.exists, ("/.dockerenv", "/run/.containerenv"))) or "container" in places.environ
    if disk == "tmpfs" or (contained and disk == "overlay"):
        detail = f"{places.state} is on {disk}, so backups and answers will be thrown away"
        yield Result("state", "warning", detail, "Put XDG_STATE_HOME on a volume.")
    elif places.state.exists() and (
        not os.access(places.state, os.W_OK) or shutil.disk_usage(places.state).free < 1 << 20
    ):
        yield Result("state", "fault", f"{places.state} is full or read-only", "Make room, or make it writable.")
    else:
        yield Result("state", "ok", places.abbreviate(places.state))
    for damaged in places.state.glob("*.corrupt-*"):
        yield Result(
            "state",
            "warning",
            f"a damaged database was set aside as {damaged.name}",
            "Delete it once you are done with it.",
        )
    if not (service := services.in_charge(places)):
        if places.wake_script.exists():
            yield Result("service", "ok", "none; the hook restarts the daemon when an agent starts")
        else:
            yield Result(
                "service", "warning", "nothing will restart the daemon", "Run `fusty service install` or `fusty start`."
            )
    elif service.stops_at_logout():
        yield Result(
            "service", "warning", "it stops when you log out", "Run `loginctl enable-linger` to keep it going."
        )
    else:
        yield Result("service", "ok", f"{service.name}: {places.abbreviate(service.file)}")


def file_system(path: Path) -> str:
    rows = [line.split() for line in os.fsdecode(read_if_there(Path("/proc/self/mounts")) or b"").splitlines()]
    holding = [row for row in reversed(rows) if Path(os.path.realpath(path)).is_relative_to(row[1])]
    return max(holding, key=lambda row: len(row[1]))[2] if holding else ""
