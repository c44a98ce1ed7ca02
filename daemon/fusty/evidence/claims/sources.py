"""The code of a checkout, as opposed to its prose and records."""

from collections.abc import Iterator

from fusty.evidence.claims.checkout import Checkout
from fusty.text.patterns import lazy

SOURCE = lazy(
    r"\.(?:[cm]?[jt]sx?|py|go|rs|rb|php|java|kt|swift|cs|[ch](?:pp|c)?|exs?|dart|vue|svelte|sh|sql|prisma|lua)$"
)
_FILES_AT_ONCE = 5000


def contents_of(checkout: Checkout, paths: list[str]) -> Iterator[bytes]:
    """Yield the bytes of some of HEAD's files, from git where the work tree lacks one. An export has placeholders."""
    in_git = []
    for path in paths:
        data = None if checkout.repository.pinned else checkout.read_unwatched(path)
        if data is None:
            in_git.append(checkout.history.tree[path])
        else:
            yield data
    for start in range(0, len(in_git), _FILES_AT_ONCE):
        yield from checkout.contents(in_git[start : start + _FILES_AT_ONCE]).values()
