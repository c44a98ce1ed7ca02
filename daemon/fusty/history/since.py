"""`check --since`: what is new, worse or lost, compared with the same check of an earlier commit."""

import os
import tempfile
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from msgspec.structs import replace

from fusty.checks.registry import Tag, has_tag
from fusty.errors import UsageError, blaming_path
from fusty.evidence.git import Git, GitError, Repository, repository_of
from fusty.history.since_losses import lost_between
from fusty.model import Finding, Scope
from fusty.projects.scopes import Target
from fusty.reading.reader import MAX_FILE_BYTES
from fusty.scan import Scan, Scanner
from fusty.system.files import private_folder

_READ = (".md", ".mdc", ".yaml", ".yml", ".toml", "rc", "rules", ".adr-dir")


def changes_since(revision: str, scanner: Scanner, target: Target, today: date) -> Scan:
    project = target.scope.path
    if not (repository := repository_of(project)):
        raise UsageError("--since needs a git repository", "Run it inside one.", path=project)
    now = scanner.scan(target, today)
    with tempfile.TemporaryDirectory(dir=private_folder(scanner.locations.cache), prefix="since-") as folder:
        top = Path(os.path.realpath(folder))
        try:
            if revision == "HEAD" and not scanner.git.head(repository):
                return replace(now, findings=[])  # the first commit has nothing to be worse than
            if not (commit := scanner.git.resolve(repository, revision)):
                remedy = "In CI, fetch the history first (`fetch-depth: 0`)."
                raise UsageError(f"git knows no commit `{revision}`", remedy, path=repository.top)
            _export(scanner.git, repository, commit, top, now)
        except GitError as error:
            raise UsageError(f"git could not read `{revision}`: {error}", path=repository.top) from None

        def there(path: Path) -> Path:
            return top / path.relative_to(repository.top)

        config = replace(
            scanner.config, projects={there(project): own} if (own := scanner.config.projects.get(project)) else {}
        )
        earlier = Target(Scope(there(project), "added"), target.within and there(target.within), target.format)
        then = Scanner(scanner.locations, config, scanner.on_failure, repository_only=True).scan(
            earlier, today, export=replace(repository, top=top, pinned=commit)
        )
        inside = [f for f in now.findings if Path(f.root).is_relative_to(repository.top)]
        return replace(now, findings=[*lost_between(then, now, repository), *_worse(inside, then.findings)])


def _export(git: Git, repository: Repository, commit: str, top: Path, now: Scan) -> None:
    """Files that are only ever linked to or named need to exist, and nothing more."""
    tree = {
        path: item
        for path, item in git.tree(repository, commit).items()
        if not {"..", ".git", ""} & set(path.split("/"))
    }
    read_now = {repository.relative(s.root.absolute(d.path)) for s in now.snapshots for d in s.parsed.documents}
    wanted = [
        blob for path, (mode, blob) in tree.items() if path.endswith(_READ) or path in read_now or mode == "120000"
    ]
    contents = git.contents(repository, wanted, MAX_FILE_BYTES)
    # Links come last, so that nothing is written through one.
    for path, (mode, blob) in sorted(tree.items(), key=lambda item: item[1][0] == "120000"):
        if not Path(os.path.realpath((top / path).parent)).is_relative_to(top):
            continue
        (top / path).parent.mkdir(parents=True, exist_ok=True)
        if mode == "120000":
            os.symlink(os.fsdecode(contents.get(blob) or b"."), top / path)
        elif mode == "160000":
            (top / path).mkdir()
        else:
            with blaming_path(top.parent):
                (top / path).write_bytes(contents.get(blob, b""))


def _worse(now: list[Finding], then: list[Finding]) -> Iterator[Finding]:
    before = {finding.id: finding for finding in then}
    ids = {finding.id for finding in now}
    # A file that was moved or renamed takes its old findings with it.
    moved = {(finding.check, finding.key, finding.message) for finding in then if finding.id not in ids}
    for finding in now:
        old = before.get(finding.id)
        if has_tag(finding.check, Tag.MOVES_WITH_HISTORY) or (
            not old and (finding.check, finding.key, finding.message) in moved
        ):
            continue
        grew = old and not has_tag(finding.check, Tag.VALUE_IS_AGE) and (finding.value or 0) > (old.value or 0)
        if not old or grew or finding.level > old.level:
            yield finding
