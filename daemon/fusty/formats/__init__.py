"""The formats, a module or package each: how a root is found, read and edited."""

from fusty.formats.agent import AgentFormat
from fusty.formats.aria import AriaFormat
from fusty.formats.base import Format
from fusty.formats.codemap import CodeMapFormat
from fusty.formats.ctx import CtxFormat
from fusty.formats.log import LogFormat
from fusty.formats.markdown import MarkdownFormat
from fusty.formats.playbook import PlaybookFormat
from fusty.formats.pyrite import PyriteFormat
from fusty.model import Root

FORMATS: dict[str, Format] = {}
_NO_FORMAT = Format()


def register(*formats: Format) -> None:
    """Make formats known to the rest of fusty. Roots are listed in the order in which theirs were registered."""
    for found in formats:
        FORMATS[found.name] = found


def format_of(root: Root) -> Format:
    """Return a root's format. A root that only stands for a settings file has one that reads and edits nothing."""
    return FORMATS.get(root.format, _NO_FORMAT)


register(
    CtxFormat(),
    AriaFormat(),
    PlaybookFormat(),
    PyriteFormat(),
    AgentFormat(),
    LogFormat(),
    MarkdownFormat(),
    CodeMapFormat(),
)
