"""Kiro: AGENTS.md, and steering files, which load at every start unless their `inclusion` says otherwise."""

import os
from pathlib import Path

from fusty.agents import measuring, rule_files
from fusty.agents.base import SHARED_INSTRUCTIONS, Agent
from fusty.agents.builder import ContextBuilder, Import, Text
from fusty.agents.context import Flaw, Kind, Loaded
from fusty.agents.skill_text import Fault
from fusty.agents.skills import UNDESCRIBED, UNREAD_HEADER, Base, Listing, Place, SkillRules
from fusty.agents.start import FoundFile
from fusty.text.patterns import lazy
from fusty.text.source import decode_text

_FILE_REFERENCE = lazy(r"#\[\[file:([^\[\]]++)\]\]")
_WHY_BY_INCLUSION = {"manual": "when the person mentions it", "auto": "when a request fits its description"}


class Kiro(Agent):
    """The Kiro editor and CLI."""

    name = "kiro"
    title = "Kiro"
    default_folder = ".kiro"
    folder_variable = "KIRO_HOME"
    prompted_by = ("kiro-cli", "chat")
    is_from_docs = True

    rule_folders = (".kiro/steering",)
    skill_folders = (".kiro/skills",)
    user_rule_folders = ("steering",)
    others_names = (SHARED_INSTRUCTIONS,)
    skills = SkillRules(
        places=(Place(Base.START, ".kiro/skills"), Place(Base.OWN, "skills")),
        listing=Listing(markup=0),
        lost=UNREAD_HEADER | UNDESCRIBED | {Fault.NO_NAME},
    )

    def read(self, data: bytes) -> Text:
        text = decode_text(data)
        lines = enumerate(text.split("\n"), 1) if "#[[" in text else ()
        imports = tuple(Import(target, number) for number, line in lines for target in _FILE_REFERENCE.findall(line))
        return Text(characters=measuring.length(text), imports=imports, header=rule_files.header_on_first_line(text))

    def add_rule(self, builder: ContextBuilder, path: Path, folder: Path) -> None:
        file = builder.start.find(path)
        if not file:
            return
        header = builder.text(file).header
        inclusion = header.word("inclusion")
        if inclusion in ("", "always") or path.name == SHARED_INSTRUCTIONS:
            builder.load(path, "steering that is always included", Kind.RULE)
            _load_references(builder, file, folder)
        elif inclusion != "filematch":
            why = _WHY_BY_INCLUSION.get(inclusion, "its inclusion is none that Kiro documents")
            builder.offer(path, why, Kind.RULE)
        elif globs := rule_files.globs_in(header, "filematchpattern"):
            builder.offer(path, f"for {', '.join(globs)}", Kind.RULE, globs=globs, globs_folder=folder)
        else:
            why = "its inclusion is fileMatch, but it has no fileMatchPattern"
            builder.skip(path, why, Kind.RULE, flaw=Flaw.INVALID_HEADER)


def _load_references(builder: ContextBuilder, steering: FoundFile, folder: Path) -> None:
    """Load the files that a steering file names as `#[[file:PATH]]`, from the top of the workspace."""
    for reference in builder.text(steering).imports:
        path = Path(os.path.normpath(folder / reference.target.strip()))
        if file := builder.start.find(path, named_in=steering):
            why = f"included by {builder.name_of(steering.path)}:{reference.line}"
            builder.add(builder.describe(file, Kind.IMPORT, Loaded.START, why))
