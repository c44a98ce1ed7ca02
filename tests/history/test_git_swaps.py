"""What git swaps out and can give back is no loss. What it destroys, and what a person removes, is."""

import random
import subprocess

import pytest

from fusty.history.versions import Cause
from history.test_wipes import GUIDE, LOG, bullets, headings, lesson, log
from support import needs, ref_formats, samples
from support.guarded import Guarded
from support.world import append

SEEDS = range(25 if needs.ORIGINAL_ENVIRONMENT.get("FUSTY_LONG") else 3)


@pytest.fixture(params=ref_formats.REF_FORMATS)
def site(world, request):
    site = Guarded(world, {LOG: log(range(8)), "CLAUDE.md": GUIDE})
    ref_formats.init(world, site.project, request.param)
    site.put({".gitconfig": "[user]\nname = Test\nemail = test@example.com\n[core]\neditor = true\n"}, world.home)
    return site.commit().watch()


def attempt(site, *arguments):
    """Run a git command that may well stop at a conflict, or refuse."""
    subprocess.run(["git", *arguments], cwd=site.project, env=site.world.env, capture_output=True, check=False)


def diverge(site):
    """Make a branch `other` that conflicts with this one, and has three lessons more."""
    site.git("switch", "-qc", "other")
    site.commit({LOG: log([*range(8), 20, 21, 22])})
    site.git("switch", "-q", "main")
    return site.commit({LOG: log([*range(8), 30, 31, 32])}).watch()


def levels(site):
    return [(str(alarm.level), alarm.value) for alarm in site.alarms()]


@pytest.mark.parametrize("command", ["merge", "rebase", "cherry-pick"])
@pytest.mark.parametrize("ending", ["abort", "--ours", "--theirs"])
def test_a_conflict_is_no_loss_however_it_ends(site, command, ending):
    attempt(diverge(site), command, "other")
    assert "<<<<<<<" in site.watch().text(LOG)
    if ending == "abort":
        site.git(command, "--abort")
    else:
        site.git("checkout", ending, LOG)
    assert site.alarms() == []


def test_an_aborted_pull_from_a_clone_that_no_ref_names_is_no_loss(site, world):
    mate = world.folder / "mate"
    site.git("clone", "-q", ".", mate)
    world.commit(mate, {LOG: log([*range(8), 20, 21, 22])})
    attempt(site.commit({LOG: log([*range(8), 30])}), "pull", "--no-rebase", str(mate), "main")
    site.watch().git("merge", "--abort")
    assert site.alarms() == []


def test_what_a_rebase_has_stashed_is_no_loss(site):
    site.git("switch", "-qc", "other")
    site.commit({"main.py": "2"}).git("switch", "-q", "main")
    attempt(site.commit({"main.py": "3"}).put({LOG: log(range(14))}).watch(), "rebase", "--autostash", "other")
    assert site.text(LOG) == log(range(8))
    assert site.alarms() == []


def test_a_sparse_checkout_is_no_loss(site):
    site.commit({"web/AGENTS.md": bullets(1, 20), "api/AGENTS.md": bullets(2, 20)}).watch()
    site.git("sparse-checkout", "set", "web")
    assert site.alarms() == []


def test_a_submodule_that_is_put_away_is_no_loss(site, world):
    world.commit(world.project(samples.kb(*map(samples.note, "abcd")), "library"))
    site.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", world.folder / "library", "kb")
    assert "a.md" in [version.path for version, _ in site.commit().watch().versions()]
    site.git("submodule", "deinit", "-q", "kb")
    assert site.alarms() == []
    site.git("rm", "-q", "kb")
    assert site.alarms() == []


def test_one_file_checked_out_from_another_commit_is_no_loss(site):
    site.commit({LOG: log(range(14))}).watch().git("checkout", "HEAD^", "--", LOG)
    assert site.alarms() == []


def test_a_reset_loses_only_what_was_never_committed(site):
    site.commit({LOG: log(range(12))}).put({LOG: log(range(15))}).watch().git("reset", "-q", "--hard", "HEAD^")
    assert levels(site) == [("urgent", 3)]
    assert site.restore().text(LOG) == log([*range(8), 12, 13, 14])


def test_text_that_was_only_staged_is_in_no_commit(site):
    site.put({LOG: log(range(12))}).git("add", LOG)
    site.watch().git("reset", "-q", "--hard")
    assert levels(site) == [("urgent", 4)]


@pytest.mark.parametrize("then", [(), ("add", LOG), ("commit", "-qam", "wipe"), ("switch", "-qc", "other")], ids=str)
def test_wiping_committed_text_by_hand_is_a_notice(site, then):
    site.put({LOG: log(range(3))}).git(*then or ["status"])
    assert levels(site) == [("notice", 5)]


def test_a_wipe_in_the_middle_of_a_merge_is_a_loss(site):
    attempt(diverge(site), "merge", "other")
    assert levels(site.watch().put({"CLAUDE.md": ""})) == [("notice", 67)]


def test_a_wipe_is_one_again_after_it_was_put_back(site):
    site.commit({LOG: log(range(3))}).alarms()
    assert levels(site.restore().put({LOG: log(range(3))})) == [("notice", 5)]


@pytest.mark.parametrize(("lines", "alarms"), [(30, 0), (10, 1)])
def test_a_rewrite_of_what_git_holds_needs_half_as_much_in_its_place(site, lines, alarms):
    assert len(site.put({"CLAUDE.md": bullets("new", lines, words=9)}).alarms()) == alarms


@pytest.mark.parametrize(("after", "alarms"), [(log(range(20)), 0), (headings(log(range(60))), 1), (lesson(0), 1)])
def test_trimming_a_file_that_is_too_big_is_no_loss_but_gutting_it_is(site, after, alarms):
    site.commit({LOG: log(range(60)), "CLAUDE.md": f"{GUIDE}Read {LOG} first.\n"}).watch()
    assert len(site.put({LOG: after}).alarms()) == alarms


def test_each_version_says_what_made_it(site):
    diverge(site).git("switch", "-q", "other")
    site.watch().commit({"CLAUDE.md": f"{GUIDE}Use tabs.\n"}).watch().git("switch", "-q", "--detach", "HEAD^")
    site.watch().git("merge", "-q", "other")
    causes = [version.cause for version, _ in site.watch().versions()]
    assert causes == [Cause.FIRST, Cause.FIRST, Cause.EDIT, Cause.SWITCH, Cause.EDIT, Cause.SWITCH, Cause.GIT]


def test_a_version_is_kept_even_while_git_holds_its_lock(site):
    site.put({".git/index.lock": "", LOG: log(range(9))}).round()
    site.put({".git/index.lock": None, LOG: log(range(8))}).round()
    assert log(range(9)).encode() in [data for _, data in site.versions()]


def write_more(site, chance):
    """Add knowledge, and never take any away."""
    numbers = [chance.random() for _ in range(chance.randint(3, 5))]
    if chance.random() < 0.3:
        site.put({f"docs/adr/{chance.randrange(9999):04}-choice.md": lesson(number) for number in numbers})
    else:
        append(site.project / chance.choice([LOG, "CLAUDE.md", "web/AGENTS.md"]), "".join(map(lesson, numbers)))


def operate(site, chance):
    """Do one thing with git, from a clean work tree and back to one. Yield wherever the daemon might look."""
    branch = chance.choice(["main", "one", "two"])
    what = chance.choice(["commit"] * 4 + ["switch"] * 3 + ["combine"] * 4 + ["stash", "undo", "file", "sparse"])
    if what == "commit":
        write_more(site, chance)
        yield
        site.git("add", "-A")
        attempt(site, "commit", "-qm", "more", *chance.choice([[], [], ["--amend"]]))
    elif what == "switch":
        attempt(site, "checkout", "-q", chance.choice([branch, branch, "HEAD~2"]))
    elif what == "combine":
        command = chance.choice(["merge", "rebase", "cherry-pick", "revert"])
        attempt(site, command, "HEAD~" if command == "revert" else branch)
        yield
        attempt(site, command, "--abort")
    elif what == "stash":
        write_more(site, chance)
        yield
        site.git("stash", "-qu")
        yield
        site.git("stash", "pop", "-q")
        yield
        site.commit()
    elif what == "undo":
        attempt(site, "reset", "-q", "--hard", chance.choice(["HEAD~", branch]))
    elif what == "file":
        attempt(site, "checkout", branch, "--", LOG)
        yield
        site.git("reset", "-q", "--hard")
    else:
        site.git("sparse-checkout", "set", "none")
        yield
        site.git("sparse-checkout", "disable")
    yield


@pytest.mark.parametrize("seed", SEEDS)
def test_random_git_operations_on_committed_knowledge_raise_no_alarm(site, seed):
    chance = random.Random(seed)
    site.commit({"web/AGENTS.md": bullets(1, 20)})
    site.git("branch", "one")
    site.git("branch", "two")
    site.git("reset", "-q", "--hard")
    for number in range(3):  # so that no step back leaves the files behind
        site.commit({"main.py": str(number)})
    for _ in range(30):
        for _ in operate(site, chance):
            if chance.random() < 0.7:
                assert site.alarms() == [], site.git("reflog", "-8")
        (site.project / "web").mkdir(exist_ok=True)
    assert Cause.SWITCH in [version.cause for version, _ in site.versions()]


def test_a_new_file_in_another_folder_is_no_rewrite(site):
    site.commit({"web/AGENTS.md": bullets(1, 20)}).watch()
    assert levels(site.put({"web/AGENTS.md": bullets(1, 2), "api/AGENTS.md": bullets(2, 20)})) == [("notice", 18)]


def test_git_still_has_the_text_of_a_side_file_that_was_split_from_a_committed_one(site, world):
    site.commit({"CLAUDE.md": samples.sections(6, lines=130)}).watch()
    world.run("split", "--yes", cwd=site.project)
    side_file = next(site.project.glob("docs/agent-topics/*.md"))
    side_file.write_text("")
    assert [level for level, _ in levels(site.wait(1 / 1440))] == ["notice"]
