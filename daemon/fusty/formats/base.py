"""What a format must say about itself. The defaults find nothing and refuse every edit."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, cast

from msgspec import Struct
from msgspec.structs import replace

from fusty.formats.parsed_root import ParsedRoot
from fusty.formats.shared.date_order import agreed_order, read_in_order
from fusty.model import Document, Entry, Root, Shape
from fusty.reading.reader import Parser, Reader, Surroundings
from fusty.reading.search_folder import SearchFolder
from fusty.system.locations import Locations
from fusty.text.source import count_lines

if TYPE_CHECKING:
    from fusty.formats.editor import Editor

D = TypeVar("D", bound=Document)


class FileNames(Struct, frozen=True, kw_only=True):
    """The names of a format's files, for the parts of fusty that meet them before or after a scan."""

    well_known: tuple[str, ...] = ()  # a nudge may say these, since no repository chose them
    reserved: tuple[str, ...] = ()  # a side file by one of these names would be taken for this format's
    nested: tuple[str, ...] = ()  # looked for at any depth of a project
    nested_folders: tuple[str, ...] = ()  # hidden ones, whose Markdown is looked for in each subfolder of a project
    root_marks: tuple[str, ...] = ()  # `find` looks for these among the names in `SearchFolder.folders`
    repository_marks: tuple[str, ...] = ()  # with one of these, a nested repository is searched like any folder
    project_marks: tuple[str, ...] = ()  # the nearest folder with one of these is the project
    weak_project_marks: tuple[str, ...] = ()  # the same, but only if no folder above has a stronger mark
    watched_suffixes: tuple[str, ...] = (".md",)  # a new file that ends in one of these is worth a scan


class OwnHook(Struct, frozen=True, kw_only=True):
    """The hook of a format's own tool, which tells the agent what some of fusty's checks would."""

    tool: str
    command_pattern: str  # a regular expression that finds it in an agent's settings
    plugin_prefix: str
    checks: tuple[str, ...]
    silenced_by: str = ""  # a file in the root which, left blank, keeps that hook quiet


class Traits(Struct, frozen=True, kw_only=True):
    """What the rest of fusty needs to know about a format, so that it never has to ask for its name."""

    # Where its roots lie.
    is_single_file: bool = False
    shares_folder: bool = False  # its files lie among the project's other files
    folder_claim: int = 0  # above 0, all in its folder is its own; of two claims on one folder, the higher wins
    can_be_swallowed: bool = False  # found inside a root that claims its folder, it is only a part of that root
    links_outside_are_usual: bool = False  # so a file that links outside the project is worth no nudge
    usually_global: str = ""  # what to say when one is added to a single project
    environment_variables: tuple[str, ...] = ()  # those that help to find its roots
    own_hook: OwnHook | None = None

    # Which of the general checks have a meaning for it.
    tracks_freshness: bool = False  # an entry that describes the present must be verified now and then
    describes_code: bool = False  # so commits to the paths that an entry names may have outdated it
    has_unique_ids: bool = False
    has_lifecycle: bool = False  # each file is one entry, whose type, status and links show when it is spent
    archives_unlinked: bool = False  # an entry that is long unchanged and that nothing links to is spent
    merges_entries: bool = False
    has_long_template: bool = False  # its entries are long by form, and merge on less likeness than others'


class LeftBehindRoot(Struct, frozen=True, kw_only=True):
    """A root that is kept under its project's old path, and so was left behind when the project moved."""

    root: Root
    former_project: Path
    destination: Path  # where its files belong now
    owner: str  # the title of the agent or tool that no longer finds it


class Format:
    """One way of keeping knowledge in files. A subclass needs a name, `find` and `read`."""

    name = ""
    traits = Traits()

    def file_names(self) -> FileNames:
        """Return the names by which its files and folders are known."""
        return FileNames()

    def find(self, search: SearchFolder) -> Iterable[Root]:
        """Return its roots in a project's folder."""
        return ()

    def find_global(self, home: Reader, locations: Locations) -> Iterable[Root]:
        """Return its roots that speak in every project. A fault that hides one goes in `home.problems`."""
        return ()

    def find_left_behind(
        self, project: Path, former_project: Path, surroundings: Surroundings
    ) -> Iterable[LeftBehindRoot]:
        """Return its roots that stayed behind when a project moved."""
        return ()

    def read(self, reader: Reader) -> ParsedRoot:
        """Parse the files of `reader.root`."""
        return ParsedRoot(root=reader.root)

    def parser_for(self, root: Root, path: str) -> Parser[Document]:
        """Return the parser for the file at a path in a root, without looking at the disk.

        It must be the same function each time, since a scan keeps results by their parser.
        """
        return _parse_as_one_note

    def read_files(self, reader: Reader, paths: Iterable[str], kind: type[D]) -> list[D]:
        """Return the documents at these paths, each from its `parser_for`, which is known to give this `kind`."""
        documents: list[Document] = []
        for parser, alike in groupby(paths, key=partial(self.parser_for, reader.root)):
            documents += reader.documents(alike, parser)
        if order := agreed_order(documents):
            documents = [
                read_in_order(reader, document, self.parser_for(reader.root, document.path), order)
                for document in documents
            ]
        return cast(list[D], documents)

    def parse_file(self, root: Root, path: str, text: str) -> Document:
        """Parse one file of a root from its text alone, as `read` would. It serves old versions and deleted files.

        Of the facts that a reader adds, only `lines` is set. Like any parser, it may raise `TooLargeError`.
        """
        document = self.parser_for(root, path)(path, text)
        return replace(document, lines=count_lines(text))

    def editor(self) -> "Editor":
        """Return what edits its roots. It is imported only now, so that reading never pays for editing code."""
        from fusty.formats.editor import Editor

        return Editor()

    def location_meant_by(self, path: Path) -> Path:
        """Return the root's folder or file, when the person names this path as a root."""
        return path

    def variant_of(self, declared: Root) -> str:
        """Return the variant of a root that was declared rather than found."""
        return ""

    def could_read(self, path: Path) -> bool:
        """Whether a path that no root covers looks enough like this format to be split or consolidated as it."""
        return False

    def covers(self, root: Root, path: Path) -> bool:
        """Whether a path that the person gives a command belongs to this global root."""
        return path.is_relative_to(root.location)

    def memory_elsewhere(self, root: Root, locations: Locations, but: Sequence[Path] = ()) -> list[Root]:
        """Return, if a root is an agent's memory of a project, that agent's memory of each other project.

        `but` names projects and memory folders to leave out.
        """
        return []

    def rewritten_folders(self, locations: Locations) -> dict[Path, str]:
        """Return the real folders that fusty never edits, each with the title of the agent that rewrites it."""
        return {}

    def is_kept_when_empty(self, root: Root, locations: Locations) -> bool:
        """Whether a global root stays watched once its files are gone, so that their loss is noticed."""
        return False

    def swallows(self, inner: "Format") -> bool:
        """Whether another format's root, found in a subfolder of one of these, is only a part of it."""
        return self.traits.folder_claim > 0 and inner.traits.can_be_swallowed

    def noun_for(self, root: Root, path: str) -> str:
        """Return what a nudge may call a file whose name it may not say, such as "a rule", or "" for no such word."""
        return ""

    def title_of(self, root: Root) -> str:
        """Return a title for a root whose place makes a poor one, and otherwise an empty string."""
        return ""


def _parse_as_one_note(path: str, text: str) -> Document:
    entry = Entry(path=path, line=1, end=count_lines(text), title=path, type="", shape=Shape.FILE)
    return Document(path=path, role="note", entries=(entry,))
