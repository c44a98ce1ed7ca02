"""Quoting a repository to the person: short, on one line, and with nothing that could be a credential."""

import re

from fusty.model import Finding
from fusty.text.credentials import masked
from fusty.text.patterns import lazy
from fusty.text.words import shorten

_LONGEST_PATH = 60
_LONGEST_BRIEF = 140
_MASK = "****"
# These go beyond the well-known forms: masking too much costs little here, and a lock screen may show the text.
_PASSWORD_OR_QUERY = lazy(r"(?<=:)[^\s:@]++(?=@)|(?<=\?)[^\s,]++")
_LONG_WORD = lazy(r"[\w+=-]{16,}")
# What no name that a person chose would hold: a long unbroken run, or a shorter one with a digit.
_RANDOM_RUN = lazy(r"[A-Za-z0-9]{30}|(?=[A-Za-z]{0,11}\d)[A-Za-z0-9]{12}")


def describe(finding: Finding) -> str:
    """Return a finding's file and line, and its brief if it has one."""
    path = _cleaned(finding.path)
    if len(path) > _LONGEST_PATH:
        path = "…" + path[1 - _LONGEST_PATH :]
    place = f"{path}:{finding.line}" if finding.line else path
    return f"{place} {shorten(_cleaned(finding.brief), _LONGEST_BRIEF)}".rstrip()


def _cleaned(text: str) -> str:
    """Return text without control characters or credentials. Shorten it afterwards, since half a key is not known."""
    visible = masked("".join(filter(str.isprintable, text)))
    return _LONG_WORD.sub(_masked_if_random, _PASSWORD_OR_QUERY.sub(_MASK, visible))


def _masked_if_random(word: re.Match[str]) -> str:
    return _MASK if _RANDOM_RUN.search(word[0]) else word[0]
