"""Gathering what each agent loads, for the report."""

from collections.abc import Sequence

from fusty.agents import AGENTS
from fusty.agents.context import Context, ContextFile, Loaded
from fusty.evidence.snapshot import Snapshot
from fusty.report.context import Namer, cell_text, cut_text, headline, notes, tokens
from fusty.report.html import view
from fusty.report.html.charts import Amount, Stack, bar_chart


def loads_chart(snapshots: Sequence[Snapshot], name: Namer) -> view.LoadsChart | None:
    """Return the chart of what agents load at their start, or None if none loads any of these roots."""
    contexts = [snapshot.parsed.loading.context(load.agent) for snapshot in snapshots for load in snapshot.loads]
    if not contexts:
        return None
    # A project's instructions and its memory each give a context for the same agent. The larger holds the other.
    largest = {context.agent: context for context in sorted(contexts, key=lambda context: context.characters)}
    limit = max(snapshots[0].settings.values.limits.context_characters, 0)
    stacks = [_stack(largest[agent], limit, name) for agent in AGENTS if agent in largest]
    return view.LoadsChart(bars=bar_chart(stacks, limit=limit), token_limit=tokens(limit) or None)


def _stack(context: Context, limit: int, name: Namer) -> Stack:
    """Return one agent's bar: what it loads, and after that what is cut off."""
    title = AGENTS[context.agent].title
    cut_files = [file for file in context.at_start() if file.cut_at_line]
    is_in_trouble = bool(cut_files) or 0 < limit < context.characters
    loaded = Amount(size=context.characters, label="characters", css_class="heavy" if is_in_trouble else "light")
    lost = Amount(size=sum(map(_characters_lost, cut_files)), label="characters or so are cut off", css_class="lost")
    warnings = [f"{title} stops reading {name(file.path)} at line {file.cut_at_line:,}." for file in cut_files]
    total = f"{tokens(context.characters):,}"
    return Stack(label=title, amounts=[loaded, lost], total=total, warning=" ".join(warnings))


def _characters_lost(file: ContextFile) -> int:
    """Return about how much of a file is cut off. Its limit may be in lines or bytes, so this goes by proportion."""
    assert file.cut is not None  # only a file with a cut has a line at which it is cut
    share_lost = (file.cut.size - file.cut.limit) / max(file.cut.limit, 1)
    return max(round(file.characters * share_lost), 1)


def context_view(context: Context, name: Namer) -> view.AgentContext:
    """Return the list of one agent's files. It starts open if something that was meant to load does not."""
    files = [file for loaded in Loaded for file in context.files if file.loaded is loaded]
    return view.AgentContext(
        headline=headline(context),
        notes=list(notes(context, name)),
        rows=[_row(file, name) for file in files],
        starts_open=any(file.cut_at_line or file.flaw or file.hidden_by for file in files),
    )


def _row(file: ContextFile, name: Namer) -> view.ContextRow:
    is_whole_at_start = file.loaded is Loaded.START and not file.cut_at_line
    return view.ContextRow(
        file=name(file.path),
        verdict="at the start" if is_whole_at_start else cell_text(file),
        css_class="cut" if file.cut_at_line else file.loaded.value,
        why="; ".join(filter(None, (file.why, cut_text(file)))),
        tokens=tokens(file.characters),
    )
