"""`duplicate-instruction`: a line that one agent is given twice."""

from datetime import date

from fusty.agents.loading import InstructionFile
from fusty.checks.registry import Hit, Hits, Sentence, Tag, check
from fusty.evidence.snapshot import Snapshot
from fusty.model import Level
from fusty.settings.schema import Settings


@check(
    "duplicate-instruction",
    Level.INFO,
    remedy="Keep one of the two.",
    nudge=Sentence("An instruction is given twice.", "$size instructions are given twice."),
    tags=Tag.PER_ENTRY,
)
def duplicate_instruction(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find lines that repeat an earlier one in what an agent loads. A rule that two agents each get once is fine."""
    files = {file.path: file for file in snapshot.parsed.documents if isinstance(file, InstructionFile)}
    reported = set()
    for load in snapshot.loads:
        first_places: dict[int, str] = {}
        for path in load.files:
            for statement in files[path].statements if path in files else ():
                place = f"{path}:{statement.line}"
                first = first_places.setdefault(statement.checksum, place)
                if first != place and place not in reported:
                    reported.add(place)
                    message = f"This repeats {first}."
                    yield Hit(path=path, line=statement.line, message=message, key=str(statement.checksum))
