"""Setting what an agent loads beside all the instructions that a project has, for whichever agent."""

from pathlib import Path
from posixpath import basename

from msgspec.structs import replace

from fusty.agents import AGENTS
from fusty.agents.builder import ContextBuilder
from fusty.agents.context import Context, Kind
from fusty.agents.start import Start
from fusty.formats.agent import layout
from fusty.formats.parsed_root import ParsedRoot
from fusty.model import Root
from fusty.reading.reader import Reader


def project_root(project: Path, boundary: Path) -> Root:
    """Return the root of a project's own instructions, whether or not it has any."""
    return Root(project, layout.FORMAT_NAME, project=project, boundary=boundary)


def whole_context(name: str, parsed: ParsedRoot, reader: Reader, folder: Path) -> Context:
    """Return an agent's context for a start in a folder, with the project's other files as ones that it never sees."""
    agent = AGENTS[name]
    start = Start(folder, reader)
    context = agent.context(start)
    builder = agent.builder(start)
    for file in context.files:
        builder.add(file)
    loading = parsed.loading
    for other in loading.agents:
        for _, file in loading.files(other) if other in loading.with_own_files else ():
            if file.kind is Kind.SKILL:
                builder.skip(file.path, "it looks for no skills in that folder", Kind.SKILL)
    known = set(loading.paths.values())
    found_by_name = set(layout.project_files(reader))
    for document in parsed.live_documents():
        is_import = document.path not in found_by_name
        if document.role == "instructions" and document.path in known:
            why = _why_unseen(builder, document.path, is_import=is_import)
            builder.skip(parsed.root.absolute(document.path), why)
    return replace(context, files=builder.finish().files)


def _why_unseen(builder: ContextBuilder, path: str, *, is_import: bool) -> str:
    agent = builder.agent
    if basename(path) in (*agent.instruction_names, *agent.others_names) or layout.is_in_any(path, agent.rule_folders):
        return "it does not look in that folder when it is started here"
    if not is_import:
        return "it is written for another agent"
    return "nothing that it loads imports this" if builder.import_depth else "it follows no imports"
