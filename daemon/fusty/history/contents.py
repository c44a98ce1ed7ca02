"""The bytes of every version, stored so that a small edit to a large file takes little room.

A large file is cut into chunks at places that its text chooses, so an edit changes only the chunk that it is in. Its
recipe lists those chunks. A small file is a single chunk, and needs no recipe.
"""

import re
import zlib
from collections.abc import Iterable, Iterator

from fusty.model import digest_of
from fusty.store.database import Database

_USUAL_CHUNK_BYTES = 2048
_SMALLEST_CHUNK_BYTES = 256
_LARGEST_CHUNK_BYTES = 16_384
_SMALL_FILE_BYTES = 4096
_DIGEST_BYTES = 20


class Contents:
    """Bytes by their digest."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, digest: str) -> bytes | None:
        """Return the bytes with this digest, or None if they were never kept, have gone or are damaged."""
        recipe = self._recipe(digest)
        data = self._joined([digest] if recipe is None else _names_in(recipe))
        if data is None and self._recipe(digest) != recipe:  # a purge has replaced them between the reads
            return self.get(digest)
        return data

    def _recipe(self, digest: str) -> bytes | None:
        recipe: bytes | None = self._db.value("SELECT chunks FROM recipes WHERE digest = ?", digest)
        return recipe

    def _joined(self, names: Iterable[str]) -> bytes | None:
        chunks = []
        for name in names:
            try:
                chunks.append(zlib.decompress(self._db.value("SELECT data FROM blobs WHERE digest = ?", name) or b""))
            except zlib.error:
                return None
        return b"".join(chunks)

    def keep(self, digest: str, data: bytes) -> None:
        """Store bytes under their own digest."""
        if len(data) > _SMALL_FILE_BYTES:
            self.replace(digest, data)
            return
        self._db.run("INSERT OR REPLACE INTO blobs VALUES (?, ?)", digest, zlib.compress(data))
        self._db.run("DELETE FROM recipes WHERE digest = ?", digest)

    def replace(self, digest: str, data: bytes) -> None:
        """Make a digest stand for these bytes, which `purge` may have changed. `sweep` then deletes the old ones."""
        recipe = b""
        for chunk in _chunks_of(data):
            name = digest_of(chunk)
            if not self._db.value("SELECT 1 FROM blobs WHERE digest = ?", name):
                self._db.run("INSERT INTO blobs VALUES (?, ?)", name, zlib.compress(chunk))
            recipe += bytes.fromhex(name)
        self._db.run("INSERT OR REPLACE INTO recipes VALUES (?, ?)", digest, recipe)

    def sweep(self, wanted: Iterable[str]) -> None:
        """Delete all but the bytes with these digests."""
        whole = set(wanted)
        chunks: set[str] = set()
        for digest, recipe in self._db.run("SELECT digest, chunks FROM recipes"):
            if digest in whole:
                whole.remove(digest)
                chunks.update(_names_in(recipe))
            else:
                self._db.run("DELETE FROM recipes WHERE digest = ?", digest)
        for name in self._db.column("SELECT digest FROM blobs"):
            if name not in whole and name not in chunks:
                self._db.run("DELETE FROM blobs WHERE digest = ?", name)


def _names_in(recipe: bytes) -> list[str]:
    return [recipe[start : start + _DIGEST_BYTES].hex() for start in range(0, len(recipe), _DIGEST_BYTES)]


def _chunks_of(data: bytes) -> Iterator[bytes]:
    """Cut bytes after some of their lines and sentences. Each one's checksum decides, and a longer one is likelier."""
    start = 0
    for piece in re.finditer(rb"[^\n.]*[\n.]?", data):
        size = piece.end() - start
        is_chosen = zlib.crc32(piece[0]) % _USUAL_CHUNK_BYTES < len(piece[0])
        if size >= _LARGEST_CHUNK_BYTES or (is_chosen and size >= _SMALLEST_CHUNK_BYTES):
            yield data[start : piece.end()]
            start = piece.end()
    if start < len(data):
        yield data[start:]
