"""Gathering what each agent loads, for the report."""

from fusty.agents.context import Context, ContextFile, Loaded
from fusty.report.context import Namer, cell_text, cut_text, headline, notes, tokens
from fusty.report.html import view


def context_view(context: Context, name: Namer) -> view.AgentContext:
    """Return one agent's part of the card. It starts open if something that was meant to load does not."""
    largest = max((file.characters for file in context.files), default=0)
    files = [file for loaded in Loaded for file in context.files if file.loaded is loaded]
    return view.AgentContext(
        headline=headline(context),
        notes=list(notes(context, name)),
        rows=[_row(file, name, largest) for file in files],
        starts_open=any(file.cut_at_line or file.flaw or file.hidden_by for file in files),
    )


def _row(file: ContextFile, name: Namer, largest: int) -> view.ContextRow:
    return view.ContextRow(
        file=name(file.path),
        verdict=cell_text(file),
        css_class="cut" if file.cut_at_line else file.loaded.value,
        why="; ".join(filter(None, (file.why, cut_text(file)))),
        characters=file.characters,
        tokens=tokens(file.characters),
        percent=round(100 * file.characters / max(largest, 1)),
    )
