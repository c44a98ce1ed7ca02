"""Start-up, and a cold `check` beside the least that reading the same files can cost."""

from collections.abc import Iterator

from measure import FUSTY, PARSE_FLOOR, PYTHON, Figure, sandbox


def figures() -> Iterator[Figure]:
    with sandbox() as box:
        (project,) = box.watch("ctx/overgrown", 1)
        box.run([FUSTY, "daemon", "--once"])
        commands = ([FUSTY, "--help"], [FUSTY, "status", "--short"], [PYTHON, "-c", "import click"])
        usage, short, click = box.race(*commands, runs=40, cwd=project)
        yield Figure("fusty --help", usage, "ms", 2, click, "import click")
        yield Figure("fusty status --short", short, "ms", 2, click, "import click")
    measured = []
    for entries, target in ((608, 2.5), (6080, 2)):
        with sandbox() as box:
            check = [FUSTY, "check", kb := box.large_kb(entries)]
            cold, floor = box.race(check, [PYTHON, PARSE_FLOOR, kb], before=box.clear_cache)
            box.clear_cache()
            measured.append((cold, box.peak_memory(check)))
            yield Figure(f"cold check, {entries:,} entries", cold, "ms", target, floor, "parse_floor.py")
    for at, (name, unit) in enumerate((("time", "ms"), ("peak memory", "MiB"))):
        yield Figure(f"cold check, ten times the entries: {name}", measured[1][at], unit, 10, measured[0][at], "608")
