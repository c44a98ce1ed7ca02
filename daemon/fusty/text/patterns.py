"""Regular expressions that are compiled when first used. Compiling them all takes longer than a search does."""

import re
from typing import Any, cast


class _LazyPattern:
    """Stands in for a compiled pattern, and keeps each of its methods once that has been asked for."""

    def __init__(self, source: str, flags: int) -> None:
        self._source = source
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        method = getattr(re.compile(self._source, self._flags), name)
        setattr(self, name, method)
        return method


def lazy(source: str, flags: int = 0) -> re.Pattern[str]:
    """Return a pattern that works as `re.compile`'s does, but costs nothing until it is used."""
    return cast(re.Pattern[str], _LazyPattern(source, flags))
