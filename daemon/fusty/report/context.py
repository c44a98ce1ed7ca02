"""What agents load, for the terminal and as JSON."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import click
from msgspec import Struct

from fusty.agents import AGENTS
from fusty.agents.context import Context, ContextFile, Kind, Loaded
from fusty.text.words import plural, printable, shorten

Namer = Callable[[Path], str]

_CHARACTERS_IN_A_TOKEN = 4
_BAR_WIDTH = 12
_NARROWEST_PATH = 22  # so that each heading fits above the paths
_WIDEST_PATH = 48
_MOST_SKILLS_NAMED = 8
_HEADINGS = {Loaded.START: "At the start, in order", Loaded.ON_DEMAND: "On demand", Loaded.NEVER: "Never"}
_COLOURS = {"start": "green", "cut": "red", "never": "yellow"}


class Row(Struct, frozen=True):
    """One file in a comparison, with what each agent makes of it, or None where it is not that agent's concern."""

    path: Path
    files: list[ContextFile | None]


def tokens(characters: int) -> int:
    """Return roughly how many tokens a text of this length takes."""
    return -(-characters // _CHARACTERS_IN_A_TOKEN)


def as_keys(context: Context) -> dict[str, object]:
    """Return one agent's context as it stands in JSON."""
    files = [
        {
            "path": str(file.path),
            "characters": file.characters,
            "loaded": file.loaded.value,
            "cut_at_line": file.cut_at_line,
            "why": file.why,
            "kind": file.kind.value,
            "flaw": file.flaw,
            "listed_characters": file.listed_characters,
        }
        for file in context.files
    ]
    bad_settings = [{"path": str(bad.path), "cause": bad.cause} for bad in context.bad_settings]
    return {"name": context.agent, "characters": context.characters, "files": files, "bad_settings": bad_settings}


def headline(context: Context) -> str:
    """Return the sentence that sums up what an agent loads at its start."""
    title = AGENTS[context.agent].title
    count = len(context.at_start())
    if not count:
        return f"{title} loads no instructions here."
    size = f"{plural(context.characters, 'character')} (about {plural(tokens(context.characters), 'token')})"
    return f"{title} loads {size} from {plural(count, 'file')} at every start."


def notes(context: Context, name: Namer) -> Iterator[str]:
    """Yield what else a reader should know about an agent's context."""
    skills = [file for file in context.files if file.listed_characters]
    if skills:
        listed = sum(file.listed_characters for file in skills)
        yield f"It also lists {plural(len(skills), 'skill')}, in about {listed:,} characters."
    for bad in context.bad_settings:
        yield f"{name(bad.path)} does not parse, so the defaults are assumed: {bad.cause}"
    if AGENTS[context.agent].is_from_docs:
        yield "This follows its makers' docs, and was not compared with a run."


def cut_text(file: ContextFile) -> str:
    """Return where a file is cut off and by what limit, or nothing if it loads whole."""
    if not file.cut or not file.cut_at_line:
        return ""
    return f"cut at line {file.cut_at_line}: {file.cut.size:,} {file.cut.unit}, and the limit is {file.cut.limit:,}"


def as_text(context: Context, name: Namer) -> Iterator[str]:
    """Yield the lines that show one agent's context."""
    yield click.style(headline(context), bold=True)
    yield from map(printable, notes(context, name))
    lengths = [len(printable(name(file.path))) for file in context.files]
    width = max([_NARROWEST_PATH, *(length for length in lengths if length <= _WIDEST_PATH)])
    largest = max((file.characters for file in context.files), default=0)
    for loaded, heading in _HEADINGS.items():
        files = [file for file in context.files if file.loaded is loaded]
        if not files:
            continue
        yield ""
        yield click.style(f"{heading:<{width + 2}} {'characters':>10} {'tokens':>7}", bold=True)
        shown = _with_few_sound_skills(files)
        for file in shown:
            yield from _file_lines(file, printable(name(file.path)), width, largest)
        if len(shown) < len(files):
            yield f"  and {plural(len(files) - len(shown), 'more skill')}, which `--format json` lists"


def _with_few_sound_skills(files: list[ContextFile]) -> list[ContextFile]:
    sound = [file for file in files if file.kind is Kind.SKILL and not file.flaw]
    left_out = {file.path for file in sound[_MOST_SKILLS_NAMED:]}
    return [file for file in files if file.path not in left_out]


def _file_lines(file: ContextFile, path: str, width: int, largest: int) -> Iterator[str]:
    filled = -(-_BAR_WIDTH * file.characters // max(largest, 1))
    bar = ("█" if file.loaded is Loaded.START else "░") * filled
    sizes = f"{file.characters:>10,} {tokens(file.characters):>7,}"
    if len(path) > width:  # on a line of its own, so that the sizes and bars stay in their columns
        yield f"  {path}"
        path = ""
    yield f"  {path:<{width}} {sizes}  {bar:<{_BAR_WIDTH}}  {printable(file.why)}"
    if cut := cut_text(file):
        yield click.style(f"    {cut}", fg="red")


def rows_of(contexts: Sequence[Context]) -> list[Row]:
    """Return a row for each file that is no skill, in the order in which the agents come to them."""
    by_real_path = [{file.real_path: file for file in context.files} for context in contexts]
    paths: dict[Path, Path] = {}
    for loaded in Loaded:
        for file in (file for context in contexts for file in context.files):
            if file.loaded is loaded and file.kind is not Kind.SKILL:
                paths.setdefault(file.real_path, file.path)
    return [Row(path, [files.get(real_path) for files in by_real_path]) for real_path, path in paths.items()]


def cell_text(file: ContextFile | None) -> str:
    """Return in a word or three what an agent makes of a file."""
    if file is None:
        return "-"
    if file.cut_at_line:
        return f"cut at {file.cut_at_line}"
    return file.loaded.value.replace("-", " ")


def skills_text(context: Context) -> str:
    """Return how many of the skills an agent is offered."""
    skills = [file for file in context.files if file.kind is Kind.SKILL]
    offered = sum(file.loaded is not Loaded.NEVER for file in skills)
    return f"{offered} of {len(skills)}" if skills else "-"


def comparison(contexts: Sequence[Context], name: Namer) -> Iterator[str]:
    """Yield a table of files by agents, and below it each agent's sum."""
    titles = [AGENTS[context.agent].title for context in contexts]
    table = [
        [shorten(printable(name(row.path)), 2 * _WIDEST_PATH), *map(cell_text, row.files)] for row in rows_of(contexts)
    ]
    skills = [skills_text(context) for context in contexts]
    if set(skills) != {"-"}:
        table.append(["skills", *skills])
    if table:
        widths = [max(len(cell) for cell in column) for column in zip(["", *titles], *table, strict=True)]
        yield click.style(_aligned(["", *titles], widths), bold=True)
        yield from (_aligned(cells, widths) for cells in table)
        yield ""
    for context in contexts:
        yield headline(context)
        yield from (f"  {printable(note)}" for note in notes(context, name))
    yield ""
    yield "`fusty context AGENT` gives the sizes and the reasons."


def _aligned(cells: Sequence[str], widths: Sequence[int]) -> str:
    """Return a row of the table, with each verdict in its colour."""
    first, *verdicts = (cell.ljust(width) for cell, width in zip(cells, widths, strict=True))
    coloured = [
        click.style(cell, fg=colour) if (colour := _COLOURS.get(cell.split()[0])) else cell for cell in verdicts
    ]
    return "   ".join([first, *coloured]).rstrip()
