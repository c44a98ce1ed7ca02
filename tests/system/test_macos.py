"""What fusty does on macOS, with stand-ins for what only a Mac has."""

import asyncio
import ctypes
import errno
import fcntl
import os
import sys
from pathlib import Path
from subprocess import PIPE
from types import SimpleNamespace

import pytest

from fusty.edits.draft import Draft
from fusty.edits.executor import Executor
from fusty.store.state import State
from fusty.system import instance, machine, notifier, privacy, processes, renaming
from fusty.system.locations import Locations
from fusty.system.service_managers import Job, Launchd
from support import stand_ins
from support.stand_ins import KEPT_OUT_OF_DOCUMENTS, MACOS
from support.world import tree, write

RULES = {"CLAUDE.md": "".join(f"- Keep module {number} free of side effects at import.\n" for number in range(20))}


def diagnoses(world, name):
    return [result for result in world.json("doctor")["results"] if result["name"] == name]


# doctor


@pytest.mark.parametrize(("system", "advice", "other"), [("", "inotify", "launchctl"), (MACOS, "launchctl", "inotify")])
def test_at_the_limit_of_watches_the_advice_fits_the_system(world, system, advice, other):
    locations = Locations(world.env)
    with State(locations) as state:
        state.save_watch_limit_reached(True)
    holding = "import fcntl, sys; fcntl.lockf(lock := open(sys.argv[1], 'w'), fcntl.LOCK_EX); print(); input()"
    daemon = world.spawn(sys.executable, "-uc", holding, world.state / "daemon.lock", stdin=PIPE, stdout=PIPE)
    daemon.stdout.readline()
    stand_ins.pretend(world, system)
    printed = world.run("doctor", expect=1).stdout
    assert advice in printed
    assert other not in printed


def test_doctor_does_not_claim_that_notifications_are_shown(world):
    stand_ins.pretend(world, MACOS)
    assert diagnoses(world, "desktop")[0]["status"] == "warning"
    runs = stand_ins.program(world, "osascript")
    (desktop,) = diagnoses(world, "desktop")
    assert "not tested" in desktop["detail"]
    assert "Script Editor" in desktop["remedy"]
    assert runs() == []


# Protected folders


@pytest.mark.parametrize("seen_before", [False, True])
def test_a_daemon_that_is_kept_out_says_why_and_so_does_doctor_in_a_terminal_that_is_not(world, seen_before):
    project = world.add(world.project(RULES, "home/Documents/app"))
    if seen_before:
        world.once()
    stand_ins.pretend(world, MACOS, KEPT_OUT_OF_DOCUMENTS)
    world.once()

    stand_ins.pretend(world, MACOS)
    (access,) = diagnoses(world, "access")
    assert (access["status"], access["detail"]) == ("fault", "macOS's privacy settings keep fusty out of ~/Documents")
    assert f"Full Disk Access to {os.path.realpath(sys.executable)}" in access["remedy"]
    with State(Locations(world.env)) as state:
        findings = state.findings(str(project))
    assert {(finding.check, finding.remedy) for finding in findings} == {("unreadable", access["remedy"])}
    assert all("macOS's privacy settings" in finding.message for finding in findings)

    world.once()
    assert diagnoses(world, "access") == []


def test_a_visit_to_a_folder_that_the_daemon_is_kept_out_of_is_not_passed_over(world):
    project = world.project(RULES, "home/Documents/app")
    world.once()
    world.hook(project, event="start")
    stand_ins.pretend(world, MACOS, KEPT_OUT_OF_DOCUMENTS)
    world.once()
    assert "cannot be read" in world.queued(project)
    stand_ins.pretend(world, MACOS)
    assert diagnoses(world, "access")[0]["status"] == "fault"


def test_beside_a_service_doctor_says_that_it_cannot_test_its_access(world):
    world.watch(RULES, "home/Desktop/app")
    in_charge = """
        from fusty.install import services
        services.in_charge = services.manager
    """
    stand_ins.pretend(world, MACOS, in_charge)
    (access,) = diagnoses(world, "access")
    assert "~/Desktop; the service's own access cannot be tested from here" in access["detail"]
    stand_ins.pretend(world, in_charge)
    assert diagnoses(world, "access") == []


@pytest.mark.parametrize(("system", "remedy"), [(MACOS, "Files & Folders"), ("", "owner and permissions")])
def test_a_command_that_is_kept_out_names_the_cause(world, system, remedy):
    plan = write(world.home, {"Documents/plan.json": "{}"}) / "Documents/plan.json"
    stand_ins.pretend(world, system, KEPT_OUT_OF_DOCUMENTS)
    assert remedy in world.run("report", "-o", plan.with_name("report.html"), expect=1).stderr


@pytest.mark.parametrize(
    ("path", "folder"),
    [
        ("/me/Downloads/app", "/me/Downloads"),
        ("/me/Library/Mobile Documents/com~apple~CloudDocs/app", "/me/Library/Mobile Documents"),
        ("/me/Library/CloudStorage/Dropbox/app", "/me/Library/CloudStorage/Dropbox"),
        ("/Volumes/Work/app", "/Volumes/Work"),
        ("/me/src/Documents", None),
    ],
)
def test_which_folders_are_protected(monkeypatch, path, folder):
    monkeypatch.setattr(machine, "IS_MACOS", True)
    assert privacy.protected_folder(Path(path), Path("/me")) == (folder and Path(folder))


# osascript and launchctl


def show(world, monkeypatch, title, body):
    monkeypatch.setattr(machine, "IS_MACOS", True)
    monkeypatch.setenv("PATH", world.env["PATH"])
    return asyncio.run(notifier.Notifier().show(notifier.Notification(title, body)))


def test_the_words_of_a_notification_are_neither_script_nor_options(world, monkeypatch):
    runs = stand_ins.program(world, "osascript")
    assert show(world, monkeypatch, "-e", 'a "quoted"\nline')
    assert runs()[0][-3:] == ["--", "-e", 'a "quoted"\nline']


def test_an_osascript_that_hangs_is_ended(world, monkeypatch):
    stand_ins.program(world, "osascript", f"echo $$ >'{world.folder}/pid'; exec sleep 60")
    monkeypatch.setattr(notifier, "_PATIENCE_SECONDS", 1)
    assert not show(world, monkeypatch, "title", "body")
    with pytest.raises(ProcessLookupError):
        os.kill(int((world.folder / "pid").read_text()), 0)


def test_the_launchd_agent_starts_even_if_it_is_loaded_already_and_is_removed_whole(world, monkeypatch):
    runs = stand_ins.program(world, "launchctl", '[ "$1" != bootstrap ]')
    monkeypatch.setenv("PATH", world.env["PATH"])
    agent = Launchd(Locations(world.env), Job(command=["python"], environment={}))
    write(agent.file.parent, {agent.file.name: agent.definition()})
    agent.start()
    agent.disable()
    domain = f"gui/{os.getuid()}"
    service = f"{domain}/local.fusty"
    assert runs() == [["bootstrap", domain, str(agent.file)], ["kickstart", service], ["bootout", service]]
    assert not agent.file.exists()


# System calls


@pytest.fixture(params=[0, errno.ENOTSUP], ids=["APFS", "a disk without the flags"])
def renamex_np(request, monkeypatch):
    """Give the C library macOS's call in place of Linux's, with the flags of its manual. Returns those it was given."""
    swap, exclusive = 0x2, 0x4
    flags = []

    def call(source, target, flag):
        flags.append(flag)
        error = request.param or {swap: 0, exclusive: errno.EEXIST if os.path.lexists(target) else 0}[flag]
        ctypes.set_errno(error)
        if error:
            return -1
        aside = source + b".aside"
        moves = [(target, aside), (source, target), (aside, source)] if flag == swap else [(source, target)]
        for old, new in moves:
            os.rename(old, new)
        return 0

    monkeypatch.setattr(ctypes, "CDLL", lambda *_, **__: SimpleNamespace(renamex_np=call))
    return flags


def test_a_change_and_its_undo_go_through_renamex_np(world, renamex_np):
    project = world.project({"edited.md": "old\n", "deleted.md": "goes\n"})
    before = tree(project)
    draft = Draft("Move")
    draft.create(project / "created.md", b"goes\n")
    draft.overwrite(project / "edited.md", b"new\n")
    draft.delete(project / "deleted.md")
    executor = Executor(Locations(world.env), 0)

    change = executor.execute(draft.plan())
    assert tree(project) == {"created.md": b"goes\n", "edited.md": b"new\n"}
    assert sorted(renamex_np) == [0x2, 0x4]
    executor.undo(change)
    assert tree(project) == before
    with pytest.raises(FileExistsError):
        renaming.rename_if_free(project / "edited.md", project / "deleted.md")
    assert tree(project) == before


def test_the_drive_is_flushed_before_a_change_is_made_and_after(world, monkeypatch):
    file = world.project({"a.md": "old\n"}) / "a.md"
    at_each_flush = []
    real = fcntl.fcntl
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(
        fcntl, "fcntl", lambda *call: at_each_flush.append(file.read_text()) if call[1] == 51 else real(*call)
    )
    draft = Draft("Edit")
    draft.overwrite(file, b"new\n")
    Executor(Locations(world.env), 0).execute(draft.plan())
    assert at_each_flush == ["old\n", "new\n"]


def test_the_daemon_is_found_through_the_bsd_form_of_a_lock(world, monkeypatch):
    class Flock(ctypes.Structure):
        _fields_ = (
            ("start", ctypes.c_int64),
            ("length", ctypes.c_int64),
            ("pid", ctypes.c_int32),
            ("type", ctypes.c_short),
            ("whence", ctypes.c_short),
        )

    def get_lock(descriptor, command, question):
        assert Flock.from_buffer_copy(question).type == fcntl.F_WRLCK
        return bytes(Flock(pid=4242, type=fcntl.F_WRLCK))

    write(world.state, {"daemon.lock": ""})
    with monkeypatch.context() as patch:
        patch.setattr(instance, "sys", SimpleNamespace(platform="darwin"))
        patch.setattr(fcntl, "fcntl", get_lock)
        assert instance.daemon_pid(Locations(world.env)) == 4242
    (world.state / "daemon.lock").unlink()


def test_ending_a_group_that_has_just_ended_is_no_error(monkeypatch):
    asked = []

    def killpg(group, number):
        asked.append(group)
        raise PermissionError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "killpg", killpg)
    processes.kill_with_children(4242)
    assert asked == [4242]
