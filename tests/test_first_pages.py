"""The output that the README and the walk-through show is what fusty prints."""

import re
from pathlib import Path

from support.needs import REPOSITORY
from support.terminal import Terminal
from support.world import FUSTY, until, write

GIT_SETTINGS = "[user]\nname = Test\nemail = test@example.com\n"
# Times, process ids, the ids of changes and losses, and commits.
VARYING = r"\d{4}-\d\d-\d\d \d\d:\d\d|(?<=pid )\d+|(?<=undo )\w{8}|(?<=accept )\w{8}|(?<=commit )\w{7}"


def blocks_of(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", (REPOSITORY / page).read_text(), re.DOTALL | re.MULTILINE)


def comparable(text):
    return "\n".join(row.rstrip() for row in re.sub(VARYING, "#", text).strip().splitlines())


def type_in(world, command, folder, answers=()):
    """Run a command at a terminal, give it the answers, and return what is then on the screen."""
    terminal = Terminal(world, command, cwd=folder, command=("sh", "-ec"))
    for answer in answers:
        terminal.press(f"{answer}\n")
    return terminal.finish()


def test_the_readme_shows_what_the_demo_prints(world):
    printed = comparable(re.sub(r"(?m)^   ", "", world.run("demo").stdout))
    (shown,) = (text for language, text in blocks_of("README.md") if language == "text")
    for paragraph in comparable(shown).split("\n\n"):
        assert f"\n{paragraph}\n" in printed


def test_the_walk_through_can_be_followed_and_prints_what_it_shows(world):
    write(world.home, {".gitconfig": GIT_SETTINGS, ".claude/settings.json": "{}"})
    (programs := world.folder / "bin").mkdir()
    (programs / "fusty").symlink_to(FUSTY)
    world.env["PATH"] = f"{programs}:/usr/bin:/bin"
    world.settings("daemon.tick_seconds = 0.5\n")
    folder = world.home
    for language, text in blocks_of("docs/walkthrough.md"):
        if language == "sh":
            folder = Path(type_in(world, f"{text}pwd", folder).splitlines()[-1])
            continue
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
            if "hook.sh" in command:
                until(lambda folder=folder: world.queued(folder), "a nudge")
            answers = re.findall(r"\[y/N\]: (\w)", shown)
            printed = comparable(type_in(world, command, folder, answers))
            pattern = re.escape(comparable(shown)).replace("…", "(?s:.*)")  # the page may leave lines out
            assert re.fullmatch(pattern, printed), f"`{command}` now prints:\n{printed}"
