"""Finding the files at any depth below one of a root's folders."""

import os

from fusty.reading.root_files import MAX_FILES, Listing, RootFiles
from fusty.text.globs import is_wholly_excluded

NEVER_KNOWLEDGE = frozenset({"node_modules", "__pycache__", "site-packages"})


class FolderWalk:
    """One search for files with certain suffixes. Hidden files and folders, and `ignored` paths, are left out.

    Links come last throughout, so that what can be reached in two ways is known by its real name.
    """

    def __init__(self, disk: RootFiles, *, suffixes: tuple[str, ...], ignored: frozenset[str], deep: bool) -> None:
        self._disk = disk
        self._suffixes = suffixes
        self._ignored = ignored
        self._deep = deep
        self._files: list[str] = []
        self._linked_files: list[str] = []
        self._folders_to_visit: list[str] = []
        self._linked_folders_to_visit: list[str] = []

    def files_below(self, top: str) -> list[str]:
        """Return the files in path order, links last. If there are too many, report that and return none."""
        self._folders_to_visit.append(top)
        visited = set()
        names_seen = 0
        while waiting := self._folders_to_visit or self._linked_folders_to_visit:
            folder = waiting.pop()
            real = self._real_path(folder)
            if real in visited:
                self._report_if_loop(folder, real)
                continue
            visited.add(real)
            listing = self._disk.listing(folder)
            names_seen += len(listing.files) + len(listing.folders) + len(listing.links)
            if names_seen > MAX_FILES:
                self._disk.report(top, "it holds over 100,000 files", "Declare a smaller folder, or exclude some.")
                return []
            self._collect(folder, real, listing)
        paths = sorted(self._files) + sorted(self._linked_files)
        return [path for path in paths if path not in self._ignored]

    def _real_path(self, folder: str) -> str:
        return os.path.realpath(self._disk.absolute(folder))

    def _report_if_loop(self, link: str, target: str) -> None:
        """Report a link to a folder that holds the link. A second way to any other folder is harmless."""
        parent = self._real_path(os.path.dirname(link))
        if f"{parent}/".startswith(f"{target}/"):
            self._disk.report_loop(link)

    def _collect(self, folder: str, real: str, listing: Listing) -> None:
        """Take a folder's files, and line up the folders in it."""
        prefix = f"{folder}/" if folder else ""
        linked_folders = []
        linked_files = []
        for name in listing.links:
            if os.path.isdir(f"{real}/{name}"):
                linked_folders.append(name)
            else:
                linked_files.append(name)
        self._files += self._wanted_files(prefix, listing.files)
        self._linked_files += self._wanted_files(prefix, linked_files)
        if self._deep:
            self._folders_to_visit += self._wanted_folders(prefix, listing.folders)
            self._linked_folders_to_visit += self._wanted_folders(prefix, linked_folders)

    def _wanted_files(self, prefix: str, names: list[str]) -> list[str]:
        suffixes = self._suffixes
        return [prefix + name for name in names if name.endswith(suffixes) and name[0] != "."]

    def _wanted_folders(self, prefix: str, names: list[str]) -> list[str]:
        paths = [prefix + name for name in names if name[0] != "." and name not in NEVER_KNOWLEDGE]
        exclusions = self._disk.root.exclude
        return [path for path in paths if path not in self._ignored and not is_wholly_excluded(path, exclusions)]
