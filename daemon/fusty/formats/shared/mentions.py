"""The paths that a text names as existing now."""

import re

from fusty.model import Mention
from fusty.text.markdown import Outline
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
_NAMES = lazy(r"`[^`]*`|(?<!\S)[^\s/]*+/(?=\S*?(?:\.\w|/)|\s|$)\S*+")
_SENTENCE_END = lazy(r"[.!?。][*_)]*(?:\s|$)")
_RUNS_ON = lazy(r"[>\s]*+[*_]{0,2}[a-z`(]")
_MOST_WRAPPED = 2


def mentions(text: str, outline: Outline) -> tuple[Mention, ...]:
    named = [
        (match[1], line)
        for span, line in outline.inline_code
        if len(span) < 300 and (match := _PATH_IN_CODE.fullmatch(span))
    ]
    for prose, line in outline.prose:
        named += [(path.rstrip("."), line) for path in _PATH_IN_PROSE.findall(prose) if "." in path.rstrip(".")[-8:]]
    if not named:
        return ()
    lines = text.split("\n")
    past = {line for line in {line for _, line in named} if _tells_of_another_time(_unwrapped(lines, line - 1))}
    return tuple(Mention(path, line) for path, line in dict.fromkeys(named) if line not in past)


def _tells_of_another_time(sentence: str) -> bool:
    return bool(_NOT_THE_PRESENT.search(sentence) or _GONE_ELSEWHERE.search(sentence))


def _unwrapped(lines: list[str], at: int) -> str:
    """A line's words, with the rest of any sentence that was wrapped onto the lines around it."""
    said = _NAMES.sub(" ", lines[at][:2000])
    for step in (-1, 1):
        for other in range(at + step, at + step * (_MOST_WRAPPED + 1), step):
            lower = max(other, other - step)
            if not 0 < lower < len(lines) or not _RUNS_ON.match(lines[lower]):
                break
            if lines[lower - 1].rstrip("*_) ").endswith((".", "!", "?")) or lines[lower - 1].startswith("#"):
                break
            parts = _SENTENCE_END.split(_NAMES.sub(" ", lines[other][:2000]))
            said += " " + parts[0 if step > 0 else -1]
            if parts[1:]:
                break
    return said
