"""A root as its format read it, and the questions that checks and reports may ask of it."""

from collections.abc import Callable, Iterable
from datetime import date
from enum import StrEnum

from msgspec import Struct, field

from fusty.agents.loading import Loading
from fusty.model import Document, Link, Problem, Root, Tool
from fusty.settings.layers import Layer
from fusty.settings.schema import Limits


class Limit(Struct, frozen=True):
    """A limit's value, with the name of the setting that gave it. At 0 or less it is switched off."""

    value: int
    setting: str


class Unit(StrEnum):
    """What a file's size is counted in, as a message words it."""

    ENTRIES = "entries"
    LINES = "lines"
    SECTIONS = "sections"
    BYTES = "bytes"
    FINISHED_TASKS = "finished tasks"


class Measure(Struct, frozen=True, kw_only=True):
    """One file's size in one unit, with the limit that its format sets for it."""

    path: str
    unit: Unit
    value: int
    limit: Limit
    limit_is_too_many: bool = False  # otherwise the limit is the most that is fine
    minor: bool = False  # being over it is worth listing, but not a nudge


class Trend(Struct, frozen=True, kw_only=True):
    """One of a root's counts whose growth is worth a chart, and how to take it from older versions of its files."""

    count_name: str  # a key of `ParsedRoot.counts`
    label: str
    limit: int = 0
    paths: list[str]
    count_in: Callable[[str], int] | None = None  # counts in one file's text; None if each file counts as one


class LinkRules(Struct, frozen=True, kw_only=True):
    """How a root's links are meant, so that they are resolved as its users expect."""

    has_ids: bool = False  # a bare word in front matter is an entry's id
    has_wikilinks: bool = False  # otherwise `[[x]]` is as likely plain text, or a note that is yet to be written
    own_prefix: str = ""  # in `prefix:id`, any other prefix means another root, and an id is never a path
    matches_path_endings: bool = False  # a link may name any file, attachments too, by the end of its path
    # Boards are files that link to notes and are none themselves. They count only where path endings match.
    board_suffix: str = ""
    links_on_board: Callable[[str, str], list[Link]] | None = None  # from its path and its text
    # From the linking file's path and a link's text, the id that a bare number stands for; "" if it is no number.
    numbered_id: Callable[[str, str], str] | None = None
    follows_imports: Callable[[str], bool] | None = None  # whether `@file` is an import in the file at this path
    # Text moves to a side file unchanged, so its links may have been written for any folder that it can come from.
    side_folder: str = ""
    origin_folders: tuple[str, ...] = ()
    package_of: Callable[[str], str] | None = None  # the folder that a file is about, where its links may start too


class DanglingReference(Struct, frozen=True, kw_only=True):
    """A reference in a format's own notation, as opposed to a link, that leads to nothing."""

    document: Document
    line: int
    target: str
    message: str
    remedy: str = ""


class ParsedRoot(Struct, frozen=True, kw_only=True):
    """A root as its format read it. A format extends it with facts of its own, and answers the questions below."""

    root: Root
    documents: list[Document] = []
    # The starts of the paths that a tool writes, upgrades and removes. They are not the person's to fix, or to miss.
    managed: tuple[str, ...] = ()
    counts: dict[str, int] = {}  # empty if the root could not be read
    problems: list[Problem] = []
    layer: Layer | None = None  # from the format's own settings file
    link_rules: LinkRules = LinkRules()
    loading: Loading = field(default_factory=Loading)

    def measures(self, limits: Limits) -> Iterable[Measure]:
        """Return the sizes that have a limit."""
        return ()

    def trends(self, limits: Limits) -> Iterable[Trend]:
        """Return the counts that the report draws over time."""
        return ()

    def freshness_window(self, limits: Limits, today: date) -> Limit:
        """Return for how many days an entry may go unverified, unless its type has a window of its own."""
        return Limit(limits.freshness_days, "limits.freshness_days")

    def dangling_references(self) -> Iterable[DanglingReference]:
        """Return the references in the format's own notation that lead to nothing."""
        return ()

    def tools_for_links_in(self, document: Document) -> tuple[Tool, ...]:
        """Return the commands that mend a broken link in this file, as rebuilding does for an index."""
        return ()

    def problems_on(self, today: date) -> Iterable[Problem]:
        """Return the faults that show only once the date is known."""
        return ()

    def guidance(self, entry_type: str) -> list[str]:
        """Return the lines to show when an entry of this type is verified: what the root's own settings ask of it."""
        return []

    def memories(self) -> list[Document]:
        """Return the files in which an agent keeps its memory of a project, which an audit goes through."""
        return []

    def mergeable_files(self) -> list[Document]:
        """Return the files that are one entry each, and may be merged with others of their folder."""
        return []

    def waiting_for_audit(self) -> int | None:
        """Return how many items wait for the root's audit, or None if its format has no audit."""
        return None

    def is_managed(self, path: str) -> bool:
        """Whether a file is a tool's to write, so that it never nudges, is offered no fix, and raises no alarm."""
        return path.startswith(self.managed)

    def live_documents(self) -> list[Document]:
        """Return the files that are not archives."""
        return [document for document in self.documents if not document.is_archive]
