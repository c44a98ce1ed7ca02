"""`shadowed-instructions`: an instruction file that an agent ignores because another one exists."""

from collections.abc import Iterator
from datetime import date

from msgspec import Struct

from fusty.agents import AGENTS
from fusty.checks.registry import Fix, Hit, Sentence, check
from fusty.edits.draft import Draft
from fusty.evidence.snapshot import Snapshot
from fusty.model import Level
from fusty.settings.schema import Settings


class ShadowedFile(Struct, frozen=True):
    """A file that an agent ignores because another one exists."""

    path: str
    hidden_by: str


def _import_it(draft: Draft, snapshot: Snapshot, shadowed: ShadowedFile) -> None:
    up_to_the_top = "../" * shadowed.hidden_by.count("/")
    draft.append(draft.within(snapshot.root, shadowed.hidden_by), f"@{up_to_the_top}{shadowed.path}")


@check(
    "shadowed-instructions",
    Level.INFO,
    remedy="Add the line `@AGENTS.md` to CLAUDE.md.",
    nudge=Sentence("$file is hidden by a CLAUDE.md that does not import it."),
    # The two files may be meant for different agents, or say the same in other words.
    fixes=[Fix("import", "import it", _import_it, safe=False)],
)
def shadowed_instructions(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Hit[ShadowedFile]]:
    """Find instruction files that an agent in use would read, were it not for another."""
    loading = snapshot.parsed.loading
    digests = {document.path: document.digest for document in snapshot.parsed.documents}
    for agent in snapshot.agents:
        for path, file in loading.files(agent):
            hidden_by = file.hidden_by and loading.paths.get(file.hidden_by.resolve())
            if hidden_by and digests[path] != digests[hidden_by]:
                message = f"{AGENTS[agent].title} ignores {path}, because {hidden_by} exists and does not import it."
                yield Hit(path=path, message=message, subject=ShadowedFile(path, hidden_by))
