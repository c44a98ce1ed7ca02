"""Regular expressions that are compiled when first used. Compiling them all takes longer than a search does."""

import re
from typing import Any, cast


class _Lazy:
    def __init__(self, source: str, flags: int) -> None:
        self._arguments = (source, flags)

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, method := getattr(re.compile(*self._arguments), name))
        return method


def lazy(source: str, flags: int = 0) -> re.Pattern[str]:
    return cast(re.Pattern[str], _Lazy(source, flags))
