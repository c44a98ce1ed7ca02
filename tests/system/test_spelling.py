"""One folder is one project however its path is typed, and two folders are two however alike their names."""

import os
import subprocess
import tomllib
from unicodedata import normalize

import pytest

from fusty.system import spelling
from support import needs, samples
from support.world import write

COMPOSED, DECOMPOSED = (normalize(form, "Café") for form in ("NFC", "NFD"))


@pytest.fixture
def disk(world):
    """A real disk that ignores case. Under it even the kernel keeps the spelling that was typed, as under WSL."""
    needs.programs("mkfs.exfat", "mount.exfat-fuse")
    needs.require(os.path.exists("/dev/fuse") and os.path.exists("/dev/loop-control"), "needs FUSE and loop devices")
    image, folder = world.folder / "disk.img", world.project(name="disk")
    image.write_bytes(bytes(16 << 20))
    subprocess.run(["/usr/sbin/mkfs.exfat", image], check=True, capture_output=True)
    world.mount("-t", "exfat-fuse", "-o", "loop", image, folder)
    write(world.seen_inside(folder / "Café/app"), samples.ctx(31) | {"src/main.py": ""})
    yield folder
    subprocess.run(world.inside(["umount", "--lazy", str(folder)]), check=True)


def inside(world, folder, *command):
    """Run a command in a folder of the disk, which this process cannot enter, and return what it printed."""
    return subprocess.check_output(world.inside(list(map(str, command)), folder), env=world.env, text=True)


def hook(world, folder, event="prompt"):
    return inside(world, folder, "bash", "--posix", world.state / "hook.sh", "plain", event)


def projects(world):
    return [project["path"] for project in world.json("status")["projects"]]


def test_commands_take_every_spelling_for_one_project(world, disk):
    app, typed = disk / "Café/app", disk / "CAFÉ/APP"
    world.run("add", typed)
    world.run("add", disk / "café/App")
    inside(world, typed / "SRC", world.program, "config", "set", "--project", "limits.learnings", "5")
    assert tomllib.loads(world.settings_file.read_text())["projects"] == {str(app): {"limits": {"learnings": 5}}}
    assert projects(world) == [str(app)]
    assert world.findings(typed / ".CONTEXT") == world.findings(app) != []
    assert inside(world, typed, world.program, "status", "--short") == "fusty: 1 notice\n"
    world.run("remove", typed)
    assert projects(world) == []


def test_settings_apply_in_any_spelling_and_the_disk_s_own_wins(world, disk):
    app, typed = disk / "Café/app", disk / "CAFÉ/APP"
    world.add(typed, "limits.learnings = 40\n")
    assert world.findings(app) == []
    world.settings("")
    world.add(app)
    world.add(typed, "watch = false\n")
    world.once()
    assert projects(world) == [str(app)]
    world.run("remove", typed)
    assert projects(world) == []


def test_visits_in_several_spellings_discover_one_project(world, disk):
    world.once()
    for typed in ("CAFÉ/APP", "café/App/SRC"):
        hook(world, disk / typed, "start")
    world.once()
    assert projects(world) == [str(disk / "Café/app")]


@pytest.mark.parametrize("origin", ["added", "discovered"])
def test_a_project_stored_under_another_spelling_keeps_its_answers_and_its_history(world, disk, origin):
    old, new = disk / "Café/app", disk / "Café/App"
    world.once()
    if origin == "added":
        world.add(old)
    else:
        hook(world, old, "start")
    world.once()
    inside(world, old, world.program, "snooze", "too-many-entries")
    file = world.seen_inside(old / ".context/LEARNINGS.md")
    before = file.read_text()
    file.write_text("")
    world.once()

    inside(world, disk, "sh", "-c", "mv Café/app aside && mv aside Café/App")
    world.once()

    assert projects(world) == [str(new)]
    assert world.stored("knowledge-lost")
    inside(world, new, world.program, "restore", "--lost", "--yes")
    assert file.read_text() == before
    world.once()
    assert hook(world, new) == ""
    assert world.findings(new) != []


def test_the_shim_finds_its_slot_where_the_state_is_on_such_a_disk_too(world, disk):
    world.env["XDG_STATE_HOME"], world.state = str(disk / "state"), disk / "state/fusty"
    world.watch(disk / "Café/app")
    assert "31 entries" in hook(world, disk / "CAFÉ/APP/SRC")


def test_a_change_and_its_undo_work_on_a_disk_with_no_swap_and_no_links(world, disk):
    app = disk / "Café/app"
    file = world.seen_inside(app / ".context/LEARNINGS.md")
    before = file.read_text()
    line = next(number for number, text in enumerate(before.splitlines(), 1) if text.startswith("## ["))
    inside(world, disk / "CAFÉ/APP", world.program, "archive", f".context/LEARNINGS.md:{line}", "--yes")
    assert len(file.read_text()) < len(before)
    inside(world, app, world.program, "undo", "--yes")
    assert file.read_text() == before


def test_on_a_disk_that_tells_them_apart_they_stay_apart(world):
    folders = [world.project(name=name) for name in ("app", "APP", COMPOSED, DECOMPOSED, "only")]
    for path in (*folders, world.folder / "ONLY", world.folder / "App/new"):
        assert spelling.as_stored(str(path)) == str(path)
    for folder in folders[:2]:
        world.run("add", write(folder, samples.ctx()))
    assert sorted(projects(world)) == sorted(map(str, folders[:2]))


@pytest.mark.parametrize(
    ("stored", "typed"),
    [
        (COMPOSED, DECOMPOSED),
        (DECOMPOSED, COMPOSED),
        (DECOMPOSED, COMPOSED.upper()),
        ("한글", normalize("NFD", "한글")),
    ],
)
def test_either_unicode_form_leads_to_the_stored_one(world, monkeypatch, stored, typed):
    """No disk here ignores the form, as APFS does. So the other names are links, which the listing leaves out."""
    parent = world.project(name=f"src/{stored}").parent
    for name in {normalize(form, typed) for form in ("NFC", "NFD")} - {stored}:
        (parent / name).symlink_to(stored)
    listdir = os.listdir
    monkeypatch.setattr(os, "listdir", lambda folder: [stored] if parent.samefile(folder) else listdir(folder))
    assert spelling.as_stored(f"{parent}/{typed}/new") == f"{parent}/{stored}/new"
