"""The paths that a text names as existing now."""

import re
from collections.abc import Iterator

from fusty.model import Mention
from fusty.text.markdown import Outline, Snippet
from fusty.text.patterns import lazy

_PATH_IN_CODE = lazy(r"((?:[\w.@+\[\]()-]+/)+[\w.@+\[\]()-]*|[\w.-]+\.[A-Za-z]\w{0,7})(?:[:#]\S*|\*\*?)?")
_PATH_IN_PROSE = lazy(r"(?<![\w/:.@~$-])[\w.-]++(?:/[\w.@+-]++)++")
# A sentence that tells of a path's past, or of one yet to be made, is right not to find it.
_NOT_THE_PRESENT = lazy(
    r"\b(?:was|were|had|remov\w+|delet\w+|renam\w+|moved|migrat\w+ (?:from|to)|replace[sd]|former\w*|previous\w*"
    r"|no longer|used to|legacy|old|obsolete|deprecated|retired|dropped|gone|superseded|instead of|creat\w+"
    r"|generat\w+|writes?|written|if (?:it |one )?(?:exists|present)|optional\w*|there is no|not exist"
    r"|(?:do not|don't|never) (?:add|use|commit|reintroduce)|e\.g|for example|such as)\b",
    re.IGNORECASE,
)
# "Deleted", "former" and "no longer" in the other languages that instruction files are most often written in.
_GONE_ELSEWHERE = lazy(
    r"\b(?:gel(?:ö|oe)scht|entfernt|ehemal|früher|nicht mehr|kein|supprimé|ancien|eliminad|borrad|antigu?[oa]|ya no"
    r"|não existe|rimoss|удал[её]н|больше не)|删除|刪除|移除|废弃|廢棄|削除|廃止|旧|삭제|제거|폐기"
)
# `src/legacy/` says nothing of the past, though "retired/removed" does.
_PATHS_AND_CODE = lazy(r"`[^`]*`|(?<!\S)[^\s/]*+/(?=\S*?(?:\.\w|/)|\s|$)\S*+")
_SENTENCE_END = lazy(r"[.!?。][*_)]*(?:\s|$)")
_RUNS_ON = lazy(r"[>\s]*+[*_]{0,2}[a-z`(]")
_MOST_WRAPPED_LINES = 2  # on either side
_LONGEST_LINE = 2000
_LONGEST_PATH = 300
_LONGEST_SUFFIX = 8  # with its dot


def mentions(text: str, found: Outline) -> tuple[Mention, ...]:
    """Return the paths that a text names, but for those in a sentence about the past or the future."""
    named = dict.fromkeys(_named_paths(found))
    if not named:
        return ()
    lines = text.split("\n")
    numbers = {number for _, number in named}
    present = {number for number in numbers if not _tells_of_another_time(_whole_sentences(lines, number - 1))}
    return tuple(Mention(path, number) for path, number in named if number in present)


def _named_paths(found: Outline) -> Iterator[Snippet]:
    """Yield what looks like a path, with its line. Outside code it needs a suffix, or "and/or" would be one."""
    for code, line in found.inline_code:
        if len(code) < _LONGEST_PATH and (match := _PATH_IN_CODE.fullmatch(code)):
            yield match[1], line
    for prose, line in found.prose:
        for written in _PATH_IN_PROSE.findall(prose):
            path = written.rstrip(".")
            if "." in path[-_LONGEST_SUFFIX:]:
                yield path, line


def _tells_of_another_time(sentence: str) -> bool:
    return bool(_NOT_THE_PRESENT.search(sentence) or _GONE_ELSEWHERE.search(sentence))


def _whole_sentences(lines: list[str], index: int) -> str:
    """Return a line's words, followed by the rest of any sentence that was wrapped onto the lines around it."""
    return " ".join([_words(lines[index]), *_wrapped_above(lines, index), *_wrapped_below(lines, index)])


def _wrapped_above(lines: list[str], index: int) -> Iterator[str]:
    """Yield the earlier pieces of the sentence with which a line starts, the nearest first."""
    for lower in range(index, index - _MOST_WRAPPED_LINES, -1):
        if not _continues_sentence(lines, lower):
            return
        *earlier_sentences, piece = _SENTENCE_END.split(_words(lines[lower - 1]))
        yield piece
        if earlier_sentences:
            return


def _wrapped_below(lines: list[str], index: int) -> Iterator[str]:
    """Yield the later pieces of the sentence with which a line ends."""
    for lower in range(index + 1, index + 1 + _MOST_WRAPPED_LINES):
        if not _continues_sentence(lines, lower):
            return
        piece, *later_sentences = _SENTENCE_END.split(_words(lines[lower]))
        yield piece
        if later_sentences:
            return


def _continues_sentence(lines: list[str], index: int) -> bool:
    """Whether there is a line at this index that goes on with a sentence from the line above."""
    if not 0 < index < len(lines) or not _RUNS_ON.match(lines[index]):
        return False
    above = lines[index - 1]
    return not above.startswith("#") and not above.rstrip("*_) ").endswith((".", "!", "?"))


def _words(line: str) -> str:
    """Return a line without its paths and code."""
    return _PATHS_AND_CODE.sub(" ", line[:_LONGEST_LINE])
