"""What is a loss and what is not, by the text alone. Git's part is in test_git_swaps.py."""

import os

import pytest

from support import samples
from support.guarded import Guarded
from support.samples import prose

LOG = "LEARNINGS.md"
GUIDE = samples.sections(6)


def lesson(number, title=None):
    return f"## {title or prose(('title', number), 3)}\n\n{prose((number, 1))}.\n{prose((number, 2))}.\n\n"


def log(numbers, title=lambda number: None):
    return "# Learnings\n\n" + "".join(lesson(number, title(number)) for number in numbers)


def headings(text):
    return "".join(f"{line}\n\n" for line in text.split("\n") if line.startswith("#"))


def bullets(seed, count, words=12):
    return "".join(f"- {prose((seed, number), words)}\n" for number in range(count))


def memory(name, body=None):
    return f"---\nname: {name}\ndescription: {prose(name, 5)}\ntype: feedback\n---\n{body or prose((name, 1), 20)}\n"


def memories(count):
    files = {f"m{number}.md": memory(f"m{number}") for number in range(count)}
    return files | {"MEMORY.md": index(range(count))}


def index(numbers):
    return "# Memory\n\n" + "".join(f"- [m{number}](m{number}.md) — {prose(f'm{number}', 5)}\n" for number in numbers)


VAULT = {".obsidian/app.json": "{}"}
WIPES = {
    "three entries": ({LOG: log(range(10))}, {LOG: log(range(7))}, "LEARNINGS.md lost 3 entries."),
    "both entries of two": ({LOG: "- tabs\n- short names\n"}, {LOG: ""}, "LEARNINGS.md lost 2 entries."),
    "bodies under their headings": ({LOG: log(range(8))}, {LOG: headings(log(range(8)))}, "lost 8 entries."),
    "entries with one heading": (
        {LOG: log(range(8), lambda _: "2026-03-01")},
        {LOG: log(range(4, 8), lambda _: "2026-03-01")},
        "lost 4 entries.",
    ),
    "entries whose numbers others take": (
        {LOG: log(range(20), lambda number: f"Lesson {number}")},
        {LOG: log(range(10, 20), lambda number: f"Lesson {number - 10}")},
        "lost 10 entries.",
    ),
    "entries beside the word consolidated": (
        {LOG: log(range(25), lambda number: f"Lesson {number}")},
        {LOG: "# Learnings\n\n## Lesson 26\n\nWe consolidated two jobs.\n"},
        "lost 25 entries.",
    ),
    "entries of one template, beside a new one": (
        {LOG: "".join(f"- Always restart the {prose(n, 1)} worker after a deploy\n" for n in range(20))},
        {LOG: "- Always restart the mail worker after a deploy\n"},
        "lost 20 entries.",
    ),
    "half of an instruction file": ({"CLAUDE.md": GUIDE}, {"CLAUDE.md": samples.sections(2)}, "lost 44 lines."),
    "a whole instruction file": ({"CLAUDE.md": "Be brief.\n"}, {"CLAUDE.md": None}, "CLAUDE.md lost 1 line."),
    "an instruction file for an import": ({"CLAUDE.md": GUIDE}, {"CLAUDE.md": "@AGENTS.md\n"}, "lost 67 lines."),
    "text for other bytes": ({"CLAUDE.md": GUIDE}, {"CLAUDE.md": bytes(range(8)) * 99}, "lost 67 lines."),
    "an overwritten note": (VAULT | {"day.md": bullets(1, 9)}, {"day.md": "- A calm day.\n"}, "day.md lost 9 lines."),
    "entries of two files": (
        VAULT | {"a.md": prose(1), "b.md": prose(2, 40), "c.md": prose(3), "d.md": prose(4)},
        {"a.md": None, "b.md": None, "c.md": None},
        "3 entries have gone from 3 files, most of the text from b.md.",
    ),
}
STUB = "# Recent activity\n\nNothing has happened in this folder yet.\n"
SENTENCES = [
    "Run the database migrations before starting the server locally.",
    "The payment webhook retries five times with exponential backoff.",
    "Snapshot tests break whenever the system font changes.",
    "Feature flags are cached for ten minutes in the edge proxy.",
]
REWORDED = [
    "Before you start a local server, migrate the database.",
    "Webhooks for payments are retried (five times, backing off exponentially).",
    "A change of system font will break the snapshot tests.",
    "The edge proxy caches each feature flag: ten minutes.",
]
HARMLESS = {
    "two entries": ({LOG: log(range(10))}, {LOG: log(range(8))}),
    "reordering": ({LOG: log(range(10))}, {LOG: log(reversed(range(10)))}),
    "renumbering": ({LOG: log(range(9), str)}, {LOG: log(range(9), lambda number: f"No. {number + 1}")}),
    "reflowing": ({"CLAUDE.md": prose(1, 300)}, {"CLAUDE.md": prose(1, 300).replace("a ", "a\n")}),
    "rewording": ({LOG: "- " + "\n- ".join(SENTENCES)}, {LOG: "- " + "\n- ".join(REWORDED)}),
    "merging": ({LOG: "- " + "\n- ".join(SENTENCES)}, {LOG: "- " + " ".join(REWORDED)}),
    "three small sections": ({"CLAUDE.md": samples.sections(10)}, {"CLAUDE.md": samples.sections(7)}),
    "a short instruction, changed": ({"CLAUDE.md": "Be brief.\n"}, {"CLAUDE.md": "Explain everything.\n"}),
    "a file that only imports": ({"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": GUIDE}, {"CLAUDE.md": None}),
    "one of two twins": ({"CLAUDE.md": GUIDE, "AGENTS.md": GUIDE}, {"CLAUDE.md": None}),
    "a renamed instruction file": ({"CLAUDE.md": GUIDE}, {"CLAUDE.md": None, "AGENTS.md": GUIDE}),
    "stubs": (
        {"CLAUDE.md": GUIDE} | {f"{name}/CLAUDE.md": STUB for name in "abc"},
        {f"{name}/CLAUDE.md": None for name in "abc"},
    ),
    "most of a note": (VAULT | {"day.md": bullets(1, 10)}, {"day.md": bullets(1, 2)}),
    "one deleted note": (VAULT | {"a.md": bullets(1, 9), "b.md": prose(2)}, {"a.md": None}),
}


@pytest.mark.parametrize("what", WIPES)
def test_an_alarm_says_in_true_numbers_that_text_has_gone(world, what):
    before, after, message = WIPES[what]
    (alarm,) = Guarded(world, before).watch().put(after).alarms()
    assert alarm.message.endswith(message)


@pytest.mark.parametrize("what", HARMLESS)
def test_no_alarm_for(world, what):
    before, after = HARMLESS[what]
    assert Guarded(world, before).watch().put(after).alarms() == []


def test_a_link_to_nothing_has_lost_its_text_and_gives_way_to_it(world):
    site = Guarded(world, {"CLAUDE.md": GUIDE}).watch().put({"CLAUDE.md": None})
    (site.project / "CLAUDE.md").symlink_to("AGENTS.md")
    assert len(site.alarms()) == 1
    assert site.restore().text("CLAUDE.md") == GUIDE
    assert not (site.project / "AGENTS.md").exists()


def test_a_link_to_another_file_has_lost_what_that_one_does_not_say(world):
    site = Guarded(world, {"CLAUDE.md": GUIDE, "AGENTS.md": "Use tabs.\n"}).watch().put({"CLAUDE.md": None})
    (site.project / "CLAUDE.md").symlink_to("AGENTS.md")
    assert len(site.alarms()) == 1
    assert site.restore().text("CLAUDE.md") == GUIDE + "Use tabs.\n"


def test_a_file_that_is_too_large_to_read_has_lost_nothing(world):
    site = Guarded(world, {"CLAUDE.md": GUIDE}).watch()
    os.truncate(site.project / "CLAUDE.md", 17 << 20)
    assert site.alarms() == []


def test_an_index_of_few_but_long_lines_is_measured_in_characters(world):
    site = Guarded(world)
    site.put({"MEMORY.md": bullets(1, 2, words=60) + "- Keep it short.\n"}, site.memory).watch()
    (alarm,) = site.put({"MEMORY.md": "- Keep it short.\n"}, site.memory).alarms()
    assert (alarm.path, str(alarm.level)) == ("MEMORY.md", "urgent")


@pytest.mark.parametrize(
    "after",
    [
        {"m1.md": memory("m1", prose("new", 90)), "m2.md": None},
        {"m1.md": None, "m2.md": None, "MEMORY.md": index([0, 3, 4, 5])},
        {f"m{number}.md": memory(f"m{number}", prose(("new", number), 20)) for number in range(4)},
    ],
    ids=["one rewritten and one deleted", "two with their index lines", "small corrections to several"],
)
def test_the_upkeep_of_memory_is_no_loss(world, after):
    site = Guarded(world)
    site.put(memories(6) | {"m1.md": memory("m1", prose("old", 90))}, site.memory).watch()
    assert site.put(after, site.memory).alarms() == []


@pytest.mark.parametrize(("is_in_memory", "alarms"), [(True, 0), (False, 1)])
def test_index_lines_may_be_shortened_by_what_their_memories_say(world, is_in_memory, alarms):
    site = Guarded(world)
    files = {f"m{n}.md": memory(f"m{n}", prose(n if is_in_memory else (n, "other"), 30)) for n in range(6)}
    long = "".join(f"- [m{n}](m{n}.md) — {prose(n, 30)}\n" for n in range(6))
    site.put(files | {"MEMORY.md": long}, site.memory).watch()
    short = "".join(f"- [m{n}](m{n}.md)\n" for n in range(6))
    assert len(site.put({"MEMORY.md": short}, site.memory).alarms()) == alarms


def test_memories_count_once_and_come_back_with_their_index_lines(world):
    site = Guarded(world)
    site.put(memories(6), site.memory).watch()
    (alarm,) = site.put(
        {"m1.md": None, "m2.md": None, "m4.md": None, "MEMORY.md": index([0, 3, 5])}, site.memory
    ).alarms()
    assert alarm.value == 3
    site.restore()
    assert {path.name: path.read_text() for path in site.memory.iterdir()} == memories(6)


@pytest.mark.parametrize("takes_the_folder", [False, True])
def test_a_memory_too_small_for_an_alarm_comes_back_whole(world, takes_the_folder):
    site = Guarded(world)
    site.put(memories(3), site.memory).watch()
    site.put({"m2.md": None, "MEMORY.md": index([0, 1])}, site.memory).watch().wait(1)
    site.put(dict.fromkeys(memories(2)), site.memory)
    if takes_the_folder:
        site.memory.rmdir()
    assert site.alarms() == []
    site.restore()
    assert {path.name: path.read_text() for path in site.memory.iterdir()} == memories(2)


def test_a_copy_that_was_just_written_elsewhere_and_has_gone_too_excuses_nothing(world):
    sites = [Guarded(world, {"CLAUDE.md": "Use tabs.\n"}, name).watch() for name in ("first", "second")]
    for site in sites:
        site.put(memories(4), site.memory).watch()
    alarms = [len(site.put(dict.fromkeys(memories(4)), site.memory).alarms()) for site in sites]
    assert alarms == [0, 1]  # the first looks like a move to the second


def test_a_memory_whose_link_is_percent_encoded_comes_back_with_its_index_line(world):
    files = memories(6)
    files["m 1.md"] = files.pop("m1.md")
    files["MEMORY.md"] = files["MEMORY.md"].replace("(m1.md)", "(m%201.md)")
    site = Guarded(world)
    site.put(files, site.memory).watch()
    site.put({"m 1.md": None, "m2.md": None, "m4.md": None, "MEMORY.md": index([0, 3, 5])}, site.memory).alarms()
    site.restore()
    assert {path.name: path.read_text() for path in site.memory.iterdir()} == files


def test_text_that_moves_to_the_user_wide_file_or_another_project_is_not_lost(world):
    world.watch({"CLAUDE.md": "Use tabs.\n"}, "other")
    site = Guarded(world, {"CLAUDE.md": GUIDE, LOG: log(range(6))})
    world.once()
    site.put({"CLAUDE.md": "# Guide\n", LOG: ""})
    site.put({".claude/CLAUDE.md": GUIDE}, world.home).put({"other/CLAUDE.md": log(range(6))}, world.folder)
    world.once()
    assert world.stored("knowledge-lost") == []


def test_a_copy_that_was_in_another_project_already_excuses_nothing(world):
    site = Guarded(world, {"CLAUDE.md": GUIDE}).watch()
    Guarded(world, {"CLAUDE.md": GUIDE}, "clone").watch()
    assert len(site.put({"CLAUDE.md": ""}).alarms()) == 1


def test_a_change_of_fustys_own_excuses_no_later_one_like_it(world):
    project = world.watch({LOG: log(range(12))})
    world.run("archive", f"{LOG}:3", f"{LOG}:8", f"{LOG}:13", "--yes", cwd=project)
    assert world.stored("knowledge-lost") == []
    (archive,) = (project / "archive").iterdir()
    archive.unlink()
    world.once()
    assert [finding["value"] for finding in world.stored("knowledge-lost")] == [3]


def test_half_of_a_root_going_within_a_week_is_a_loss(world):
    site = Guarded(world, {LOG: log(range(12))}).watch()
    sizes = [[alarm.value for alarm in site.wait(1).put({LOG: log(range(n, 12))}).alarms()] for n in (2, 4, 6, 8, 10)]
    assert sizes == [[], [], [], [], [10]]
    assert site.restore().text(LOG) == log(range(12))


@pytest.mark.parametrize(("days", "added"), [(2, 0), (1, 2)], ids=["over ten days", "while as much is added"])
def test_a_slower_or_a_balanced_turnover_is_none(world, days, added):
    site = Guarded(world, {LOG: log(range(12))}).watch()
    for step in range(1, 6):
        assert site.wait(days).put({LOG: log(range(2 * step, 12 + added * step))}).alarms() == []


def test_many_small_removals_within_ten_minutes_add_up(world):
    site = Guarded(world, {"CLAUDE.md": bullets(1, 12)}).watch()
    counts = [len(site.put({"CLAUDE.md": bullets(1, left)}).alarms()) for left in (10, 8, 5)]
    assert counts == [0, 0, 1]
    assert site.restore().text("CLAUDE.md") == bullets(1, 12)


def test_a_wipe_that_was_seen_only_once_is_still_announced_much_later(world):
    site = Guarded(world, {LOG: log(range(9)), "CLAUDE.md": GUIDE}).watch()
    site.put({LOG: log(range(5))}).round()
    assert [alarm.value for alarm in site.wait(1).put({LOG: log(range(4))}).alarms()] == [4]


def test_an_agent_that_goes_on_removing_does_not_put_the_alarm_off(world):
    site = Guarded(world, {LOG: log(range(12))}).watch()
    site.put({LOG: log(range(8))}).round()
    findings = site.wait(1 / 86400).put({LOG: log(range(7))}).round()
    assert [finding.value for finding in findings if finding.check == "knowledge-lost"] == [5]
