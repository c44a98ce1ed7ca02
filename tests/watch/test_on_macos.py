"""The real daemon over watchdog's FSEvents emitter. No tick comes, so what it sees, it sees at once."""

import unicodedata

from support import fsevents, memories, samples
from support.watched import Watched
from support.world import append, until, write

NO_TICKS = "daemon.tick_seconds = 600\n"
OWN_STREAMS = 4  # for the settings, the state, the visits and the receipts
PACKAGES = {"node_modules/left/index.js": "", "node_modules/left/README.md": ""}


def test_streams_cover_knowledge_and_never_a_project_whose_top_is_still_seen(world):
    project = world.project(PACKAGES | {"CLAUDE.md": "Use tabs.\n", ".claude/rules/a.md": "Be brief.\n"})
    world.commit(project)
    memory = memories.remember(world, project, {"tabs": "The user likes tabs."})
    write(world.home, {".claude/CLAUDE.md": "Be kind.\n"})
    watched = Watched(world, project, NO_TICKS).start(command=fsevents.command())
    until(lambda: memory in fsevents.streams_of(watched.daemon), "a stream on the memory")
    watched.agrees()

    write(project, samples.ctx(31))
    watched.queues("31 entries")
    until(lambda: project / ".context" in fsevents.streams_of(watched.daemon), "a stream on the new root")
    watched.add(1)
    watched.queues("32 entries")
    append(project / "CLAUDE.md", "See [the plan](plan.md).\n")
    until(lambda: world.stored("broken-link"), "an edit at the project's top to be seen")

    streams = {stream for stream in fsevents.streams_of(watched.daemon) if not stream.is_relative_to(world.state)}
    assert streams == {project / ".claude", project / ".context", memory, world.settings_file.parent}


def test_many_projects_take_few_streams_and_launchds_limit_does_not_stop_them(world):
    world.settings(f"{NO_TICKS}daemon.max_watches = 24\n")
    files = {".claude/rules/a.md": "Be brief.\n"} | samples.ctx(1)
    projects = [world.add(world.project(files, f"p{number}")) for number in range(16)]
    daemon = world.daemon(command=fsevents.command())
    until(lambda: len(list(world.state.glob("summary/*"))) >= 16, "every project to be scanned")
    until(lambda: projects[-1] / ".context" in fsevents.streams_of(daemon), "a stream on the latest project")
    most_under_launchd = fsevents.LAUNCHD_SOFT_LIMIT // fsevents.DESCRIPTORS_FOR_A_STREAM
    until(lambda: len(fsevents.streams_of(daemon)) > most_under_launchd, "more streams than launchd allows for")
    assert len(fsevents.streams_of(daemon)) <= 24 + OWN_STREAMS
    assert "WARNING" not in world.log


def test_events_are_heard_in_a_decomposed_folder_under_another_spelling(world):
    project = world.project(samples.ctx(5), unicodedata.normalize("NFD", "café"))
    spell = "lambda path: unicodedata.normalize('NFC', path).replace('caf', 'Caf')"
    watched = Watched(world, project, NO_TICKS).start(command=fsevents.command(spell))
    until(lambda: project / ".context" in fsevents.streams_of(watched.daemon), "a stream on the root")
    watched.agrees()
    watched.add(26)
    watched.queues("31 entries")


def test_a_root_that_is_swapped_for_a_copy_gets_a_new_stream(world):
    watched = Watched(world, world.project(samples.ctx(5)), NO_TICKS).start(command=fsevents.command())
    root = watched.project / ".context"
    until(lambda: root in fsevents.streams_of(watched.daemon), "a stream on the root")
    root.rename(world.folder / "old")
    write(watched.project, samples.ctx(31))
    watched.queues("31 entries")
    watched.add(1)
    watched.queues("32 entries")
    until(lambda: world.folder / "old" not in fsevents.streams_of(watched.daemon), "the old stream to end")
