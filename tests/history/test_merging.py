"""Restoring puts back just what an alarm is about, where it stood, and keeps what was written since."""

import pytest

from history.test_wipes import GUIDE, LOG, bullets, headings, lesson, log
from support import samples
from support.guarded import Guarded
from support.samples import prose


def categories(always, never, extra=""):
    def entries(name, count):
        return "".join(f"### {prose((name, n), 3)}\n\n{prose((name, n, 1))}\n\n" for n in range(count))

    return f"# Lessons\n\n## Always\n\n{entries('a', always)}{extra}## Never\n\n{entries('n', never)}"


def table(numbers):
    rows = "".join(f"| D{number} | {prose(number, 5)} | {prose((number, 1), 6)} |\n" for number in numbers)
    return f"# Decisions\n\n| id | choice | why |\n|---|---|---|\n{rows}\nAsk before you add one.\n"


def playbook(numbers):
    return samples.playbook(*map(samples.lesson, numbers))


def dated(days):
    return "".join(f"## 2026-03-{day:02} {prose(day, 3)}\n\n{prose((day, 1), 30)}\n\n" for day in days)


TOP = "# Lessons\n\nAdd what surprised you.\n\n"
LONG = TOP + dated(range(1, 8))
NEW = "### A new one\n\nWritten after the wipe.\n\n"
NOTE = "---\ntitle: Today\n---\n"
# Each is a file, and its text at first, after the wipe, just before restoring, and after that.
CASES = {
    "at the end of a category": (LOG, categories(5, 5), categories(2, 5), categories(2, 6), categories(5, 6)),
    "above what is newer in it": (
        LOG,
        categories(5, 5),
        categories(2, 5),
        categories(2, 5, NEW),
        categories(5, 5, NEW),
    ),
    "with the category's heading": (
        LOG,
        categories(4, 4),
        categories(4, 0).removesuffix("## Never\n\n"),
        categories(4, 0).removesuffix("## Never\n\n").replace("# Lessons", "# What we know"),
        categories(4, 4).replace("# Lessons", "# What we know"),
    ),
    "above what was appended": (LOG, log(range(8)), log(range(4)), log([0, 1, 2, 3, 20]), log([*range(8), 20])),
    "below what was put on top": (LOG, log(range(8)), log(range(4, 8)), log([20, 4, 5, 6, 7]), log([20, *range(8)])),
    "under the headings that stayed": (
        LOG,
        log(range(6)),
        headings(log(range(4))),
        headings(log(range(4))) + lesson(20),
        log([*range(6), 20]),
    ),
    "once each after renumbering": (
        LOG,
        log(range(8), lambda n: f"Lesson {n}"),
        log(range(4, 8), lambda n: f"Lesson {n - 4}"),
        log(range(4, 9), lambda n: f"Lesson {n - 4}"),
        log(range(9), lambda n: f"Lesson {n % 4 if n < 8 else 4}"),
    ),
    "among entries with one heading": (
        LOG,
        log(range(8), lambda _: "2026-03-01"),
        log([0, 1, 7], lambda _: "2026-03-01"),
        log([0, 1, 7, 20], lambda _: "2026-03-01"),
        log([*range(8), 20], lambda _: "2026-03-01"),
    ),
    "in a list": (LOG, bullets(1, 8), bullets(1, 3), bullets(1, 3) + "- New.\n", bullets(1, 8) + "- New.\n"),
    "in a table": ("DECISIONS.md", table(range(9)), table(range(3)), table([0, 1, 2, 20]), table([*range(9), 20])),
    "between rules": (
        ".devt/learning-playbook.md",
        playbook(range(6)),
        playbook(range(2)),
        playbook([0, 1, 20]),
        playbook([*range(6), 20]),
    ),
    "above a new file's text": ("CLAUDE.md", GUIDE, None, "Use tabs.\n", GUIDE + "Use tabs.\n"),
    "apart from a new heading": ("CLAUDE.md", GUIDE.strip() + "\n", None, "# App\n", GUIDE.strip() + "\n\n# App\n"),
    "below the newest when all were overwritten": (
        LOG,
        TOP + dated(range(9, 1, -1)),
        dated([20]),
        dated([20]),
        TOP + dated([20, *range(9, 1, -1)]),
    ),
    "with the rest of a line that was cut": (LOG, LONG, *[(TOP + dated([1, 2]))[:-20]] * 2, LONG),
    "with the rest of a cut line below new text": (
        LOG,
        LONG,
        *[f"Hi.\n{TOP}{dated([1, 2])}"[:-20]] * 2,
        f"Hi.\n{LONG}",
    ),
    "below new front matter": (
        "docs/adr/0001-a.md",
        NOTE + bullets(1, 12),
        "---\ntitle: Evening\n---\nCalm.\n",
        "---\ntitle: Evening\n---\nCalm.\n",
        "---\ntitle: Evening\n---\n" + bullets(1, 12) + "Calm.\n",
    ),
    "and not a line that was corrected with it": (
        LOG,
        log(range(12)),
        log(range(9)).replace(prose((1, 1)), "The port is 6543"),
        log(range(9)).replace(prose((1, 1)), "The port is 6543"),
        log(range(12)).replace(prose((1, 1)), "The port is 6543"),
    ),
}


@pytest.mark.parametrize("where", CASES)
@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
def test_lost_text_comes_back(world, where, newline):
    name, *texts = CASES[where]
    first, wiped, later, restored = (text if text is None else text.replace("\n", newline).encode() for text in texts)
    site = Guarded(world, {name: first}).watch()
    assert len(site.put({name: wiped}).alarms()) == 1
    site.put({name: later}).restore()
    assert (site.project / name).read_bytes().decode() == restored.decode()
    assert site.alarms() == []


def test_entries_that_were_moved_elsewhere_do_not_come_back(world):
    site = Guarded(world, {LOG: log(range(10)), "CLAUDE.md": "Use tabs.\n"}).watch()
    (alarm,) = site.put({LOG: log(range(3)), "CLAUDE.md": log([4, 6])}).alarms()
    assert alarm.value == 5
    assert site.restore().text(LOG) == log([0, 1, 2, 3, 5, 7, 8, 9])


@pytest.mark.parametrize("corrected", ["db.md", "MEMORY.md"])
def test_an_earlier_correction_stays_and_the_alarm_names_the_file_that_was_wiped(world, corrected):
    site = Guarded(world)
    files = {"MEMORY.md": bullets(1, 40), "db.md": "# Database\n"}
    site.put(files | {corrected: files[corrected] + "- The dev database listens on 5432.\n"}, site.memory).watch()
    site.put({corrected: files[corrected] + "- Postgres moved: use 6543 from now on.\n"}, site.memory).watch()
    (alarm,) = site.put({"MEMORY.md": "- A new fact.\n"}, site.memory).alarms()
    assert alarm.path == "MEMORY.md"
    site.restore()
    assert bullets(1, 40) in (site.memory / "MEMORY.md").read_text()
    assert "6543" in (site.memory / corrected).read_text()
    assert "5432" not in (site.memory / corrected).read_text()


@pytest.mark.parametrize("mode", [0o600, 0o755], ids=oct)
def test_a_file_comes_back_with_the_mode_that_it_last_had(world, mode):
    site = Guarded(world, {"CLAUDE.local.md": GUIDE}).watch()
    (site.project / "CLAUDE.local.md").chmod(mode)
    site.watch().put({"CLAUDE.local.md": None}).alarms()
    assert (site.restore().project / "CLAUDE.local.md").stat().st_mode & 0o777 == mode


def test_an_unknown_id_is_refused_with_the_nearest(world):
    (alarm,) = Guarded(world, {LOG: log(range(6))}).watch().put({LOG: ""}).alarms()
    refusal = world.run("restore", "--lost", f"{alarm.id[:-1]}x", "--yes", cwd=world.project(), expect=2).stderr
    assert f"The nearest: {alarm.id}" in refusal


def test_the_introduction_of_a_wiped_log_comes_back_with_no_holes(world):
    text = "# Lessons\n\nNote each surprise in debugging.\n" + prose("introduction", 20) + "\n\n" + dated(range(1, 6))
    site = Guarded(world, {LOG: text, "CLAUDE.md": "Use tabs.\n"}).watch()
    assert len(site.put({LOG: "", "CLAUDE.md": "Use tabs.\nDebugging holds a surprise.\n"}).alarms()) == 1
    assert site.restore().text(LOG) == text


def test_fields_that_were_only_emptied_come_back(world):
    site = Guarded(world)
    whole = {f"m{n}.md": f"---\ndescription: {prose(n, 5)}\n---\n{prose((n, 1), 20)}\n" for n in range(4)}
    site.put(whole, site.memory).watch().put(dict.fromkeys(whole, "---\ndescription:\n---\n"), site.memory).alarms()
    site.restore()
    assert {path.name: path.read_text() for path in site.memory.iterdir()} == whole


def test_refilling_entries_leaves_an_index_that_was_worded_by_hand(world):
    rows = "| Date | Learning |\n|---|---|\n| 2026-01-01 | Mine |\n"
    head = f"# Learnings\n\n<!-- INDEX:START -->\n{rows}<!-- INDEX:END -->\n\n"
    entries = "".join(map(samples.ctx_entry, range(5)))
    site = Guarded(world, samples.ctx() | {".context/LEARNINGS.md": head + entries}).watch()
    site.put({".context/LEARNINGS.md": head + headings(entries) + samples.ctx_entry(9)}).alarms()
    assert site.restore().text(".context/LEARNINGS.md") == head + entries + samples.ctx_entry(9)
