"""An agent writes at each moment of a change, an undo and a roll-back."""

import itertools
import os
import sys

import pytest

from fusty.edits import swap
from fusty.edits.draft import Draft
from fusty.edits.executor import Executor
from fusty.errors import FustyError
from fusty.system import renaming
from fusty.system.locations import Locations
from support import needs
from support.world import append, tree, write

FILES = {"edited.md": "stays\nmoves\n", "deleted.md": "goes\n"}
LATE = "from the agent\n"


@pytest.fixture
def executor(world):
    return Executor(Locations(world.env), 0)


@pytest.fixture(params=["exchange", "plain renames"])
def file_system(request, monkeypatch):
    if request.param == "plain renames":
        monkeypatch.setattr(renaming, "_rename_with_flag", lambda *_: False)
    return request.param


def moving_text(project):
    draft = Draft("Move")
    draft.create(project / "created.md", b"moves\ngoes\n")
    draft.overwrite(project / "edited.md", b"stays\n")
    draft.delete(project / "deleted.md")
    return draft.plan()


def all_text(project):
    return b"".join(data or b"" for data in tree(project).values()).decode()


def with_agent(action, agent, moments):
    """Run an action, and the agent before those lines of the swapping code. Returns how many lines were run."""
    lines = itertools.count()

    def trace(frame, event, _):
        if frame.f_code.co_filename not in (swap.__file__, renaming.__file__):
            return None
        if event == "line" and next(lines) in moments:
            agent()
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        action()
    except FustyError:
        pass
    finally:
        sys.settrace(earlier)
    return next(lines)


def before(monkeypatch, name, agent):
    """Have the agent act once, just before the first call of one of the swapping code's functions."""
    real = getattr(swap, name)

    def call(*arguments, **named):
        monkeypatch.setattr(swap, name, real)
        agent()
        return real(*arguments, **named)

    monkeypatch.setattr(swap, name, call)


@pytest.mark.parametrize("name", ["created.md", "edited.md", "deleted.md"])
@pytest.mark.parametrize("during", ["change", "undo", "roll-back"])
def test_text_appended_at_any_moment_is_still_in_its_file(world, executor, monkeypatch, during, name):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    monkeypatch.setattr("fusty.edits.executor.announce", lambda *_: None)
    for moment in itertools.count():
        project = world.project(FILES, f"app{moment}")
        plan = moving_text(project)
        action = lambda plan=plan: executor.execute(plan)  # noqa: E731
        if during == "undo":
            action = lambda change=action(): executor.undo(change)  # noqa: E731, B008
        if during == "roll-back":
            before(monkeypatch, "_delete", lambda project=project: append(project / "deleted.md", "in the way\n"))

        if with_agent(action, lambda project=project: append(project / name, LATE), {moment}) <= moment:
            break
        executor.recover()
        executor.journal.prune(oldest=1)

        assert (project / name).read_text().count(LATE) == 1
        assert {"stays", "moves", "goes"} <= set(all_text(project).split())
        assert set(tree(project)) <= {"created.md", *FILES}
    assert moment > 50


@pytest.mark.parametrize(("name", "step"), [("edited.md", "exchange"), ("deleted.md", "temporary_beside")])
def test_appends_on_both_sides_of_the_swap_are_kept_in_order(world, executor, monkeypatch, file_system, name, step):
    project = world.project(FILES)
    real = swap.wait_until_closed

    def second_append(path, **named):
        if "first" in path.read_text():
            append(project / name, "second\n")
        return real(path, **named)

    before(monkeypatch, step, lambda: append(project / name, "first\n"))
    monkeypatch.setattr(swap, "wait_until_closed", second_append)

    with pytest.raises(FustyError, match="changed while fusty was at work"):
        executor.execute(moving_text(project))

    expected = FILES | {name: FILES[name] + "first\nsecond\n"}
    assert tree(project) == {path: text.encode() for path, text in expected.items()}


def test_a_file_that_an_agent_renames_into_place_at_the_last_moment_stays(world, executor, monkeypatch, file_system):
    project = world.project(FILES | {"saved": LATE})
    before(monkeypatch, "exchange", lambda: (project / "saved").replace(project / "edited.md"))

    with pytest.raises(FustyError, match="changed while fusty was at work"):
        executor.execute(moving_text(project))

    assert tree(project) == {"edited.md": LATE.encode(), "deleted.md": b"goes\n"}


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_is_held_open_for_writing_stops_the_change(world, executor, monkeypatch, name):
    needs.require(sys.platform == "linux", "needs Linux, which tells who has a file open")
    monkeypatch.setattr(swap, "_SECONDS_FOR_A_WRITER_TO_FINISH", 0)
    project = world.project(FILES)

    with open(project / name, "a") as held:
        with pytest.raises(FustyError, match="open for writing"):
            executor.execute(moving_text(project))
        held.write(LATE)

    assert (project / name).read_text() == FILES[name] + LATE
    assert set(tree(project)) == set(FILES)


def test_an_undo_that_is_stopped_leaves_the_change_standing(world, executor, monkeypatch):
    project = world.project(FILES)
    change = executor.execute(moving_text(project))
    after = tree(project)
    before(monkeypatch, "exchange", lambda: append(project / "edited.md", LATE))

    with pytest.raises(FustyError, match="changed while fusty was at work"):
        executor.undo(change)

    assert tree(project) == after | {"edited.md": b"stays\n" + LATE.encode()}
    assert [staged.stage for staged in executor.journal.changes()] == ["done"]


def test_after_a_kill_a_swapped_out_file_with_new_text_is_kept_and_named(world, executor):
    project = world.project(FILES)
    executor.journal.record(moving_text(project), 0)
    write(project, {"edited.md": "stays\n", ".0123.fusty-tmp": FILES["edited.md"] + LATE})

    messages = executor.recover()

    [kept] = project.glob("fusty-kept-*")
    assert kept.read_text().endswith(LATE)
    assert str(kept) in messages[-1]


@pytest.mark.parametrize("name", FILES)
def test_a_hard_link_is_refused_with_the_remedy(world, executor, name):
    project = world.project(FILES)
    os.link(project / name, project / "twin.md")
    untouched = tree(project)

    with pytest.raises(FustyError, match=r"hard link.*symbolic links"):
        executor.execute(moving_text(project))

    assert tree(project) == untouched


@pytest.mark.parametrize("old", [None, b"text\n", b"\xff\xfe\0"])
def test_overwriting_gives_the_exact_bytes_and_only_a_new_file_the_mode(world, executor, old):
    project = world.project({} if old is None else {"a.md": old})
    untouched = tree(project)
    mode = 0o640 if old is None else (project / "a.md").stat().st_mode & 0o777
    draft = Draft("Restore")
    draft.overwrite(project / "a.md", b"new\r\n", 0o640)

    change = executor.execute(draft.plan())
    assert tree(project) == {"a.md": b"new\r\n"}
    assert (project / "a.md").stat().st_mode & 0o777 == mode

    executor.undo(change)
    assert tree(project) == untouched


@pytest.mark.parametrize("target", ["../nowhere.md", "a.md"])
def test_overwriting_replaces_a_dangling_link_and_undo_brings_it_back(world, executor, file_system, target):
    path = world.project() / "a.md"
    path.symlink_to(target)
    draft = Draft("Restore")
    draft.overwrite(path, b"new\n")

    change = executor.execute(draft.plan())
    assert not path.is_symlink()
    assert path.read_bytes() == b"new\n"

    executor.undo(change)
    assert os.readlink(path) == target
    assert os.listdir(path.parent) == ["a.md"]
