"""Whether a line speaks of the repository as it is now, as opposed to its past, its future or an example."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from fusty.text.markdown import Outline
from fusty.text.patterns import lazy

# Talk of the past often spans sentences, as in "See `a.py`. It was removed in March."
_THE_PAST = lazy(
    r"\b(?:was|were|had|remov\w+|delet\w+|renam\w+|moved|migrat\w+ (?:from|to)|replace[sd]|former\w*|previous\w*"
    r"|no longer|used to|legacy|old|obsolete|deprecated|retired|dropped|gone|superseded|not exist"
    r"|historical\w*|originally|broke|reverted|relocated|consolidated|eliminated"
    r"|(?:merged|folded) into|git history"
    r"|(?:commit|tag|revision)s? (?:that|which|where) (?:still )?(?:ha[sve]+|contains?))\b",
    re.IGNORECASE,
)
# What is yet to be made, need not exist, must not, or is only an example.
_NOT_A_FACT = lazy(
    r"\b(?:instead of|(?:re-?)?(?:creat|generat)\w+|re-?introduc\w+|resurrect\w*|bring back"
    r"|writes?|written|optional\w*|there is no"
    r"|(?:if|when|whether|unless)\b[^.,;]{0,60}?\b(?:exists?|present|missing|absent|available|found)"
    r"|(?:saved?|saves|outputs?|downloaded|copied) +(?:\w+ +){0,2}?(?:to|as|into|under)|produce[sd]|scaffold\w*"
    r"|git-?ignored|untracked|not (?:committed|tracked|checked in)|on demand|on first (?:run|use)"
    r"|(?:your|user's|users'|target|consumer|consuming|downstream|upstream|another|other|separate|sibling)"
    r" (?:own )?(?:projects?|repos?|repositor(?:y|ies))"
    r"|(?:do not|don't|never) (?:add|use|commit|reintroduce)|e\.g|for example|such as|if you (?:add|have|need)"
    r"|will (?:be|have|add)|planned|proposed|todo|not yet|or (?:earlier|older|below)|prior to)\b|\bexamples?[*_]*:"
    r"|\b(?:z\. ?B|zum Beispiel|por ejemplo|por exemplo|par exemple|например)\b"
    r"|例如|例えば|例[:：]|示例|创建|作成|生成|예:|예시|생성",
    re.IGNORECASE,
)
# "Deleted", "former" and "no longer" in the other languages that instruction files are most often written in.
_GONE_ELSEWHERE = lazy(
    r"\b(?:gel(?:ö|oe)scht|entfernt|ehemal|früher|nicht mehr|kein|supprimé|ancien|eliminad|borrad|antigu?[oa]|ya no"
    r"|não existe|rimoss|удал[её]н|больше не)|删除|刪除|移除|废弃|廢棄|削除|廃止|旧|삭제|제거|폐기"
)
# `src/legacy/` says nothing of the past, though "retired/removed" does.
_PATHS_AND_CODE = lazy(r"`[^`]*`|(?<!\S)[^\s/]*+/(?=\S*?(?:\.\w|/)|\s|$)\S*+")
# In "`mail.py` - Creates drafts" the verb says what the code does, and not that it is yet to be made.
_WHAT_IT_DOES = lazy(r"(`[*\s]*+[-–—:|#]\s*+)(?:create|generate|write|remove|delete|rename|replace)s?\b", re.IGNORECASE)
_BETWEEN_SENTENCES = lazy(r"(?<!e\.g\.)(?<=[.!?])\s+(?=[A-Z])")
_SENTENCE_END = lazy(r"[.!?。][*_)]*(?:\s|$)")
_RUNS_ON = lazy(r"[>\s]*+[*_]{0,2}[a-z`(]")
_MOST_WRAPPED_LINES = 2  # on either side
_LONGEST_LINE = 2000
# A heading under which nothing is a claim. A date makes a record of whatever follows it.
_RECORD_HEADING = lazy(
    r"\b(?:removed|deleted|deprecated|legacy|obsolete|retired|former|old|previous|history|historical|changelog"
    r"|migrat\w+|upgrad\w+|completed|done|recent\w*|resolved|fixed|before|what changed|release notes|post-?mortem"
    r"|roadmap|planned|future|proposed|todo|anti-?patterns?|wrong|bad|incorrect|naming"
    r"|incidents?|(?:example|sample|generated|target|recommended|suggested|typical|output)"
    r" (?:\w+ )?(?:structure|layout|project|output|files))\b|\d{4}-\d\d-\d\d"
    r"|\bexample(?: \d+)?:|例[:：]|示例|예시",
    re.IGNORECASE,
)
# A comment on a command says what the command does, so most verbs mean nothing there.
_GONE_IN_COMMENT = lazy(
    r"\b(?:removed|deleted|renamed|deprecated|legacy|old|obsolete|no longer|before|wrong|bad|don't|never|generated"
    r"|created|optional|planned|todo|examples?|e\.g|git-?ignored|untracked|if (?:using|present|any|needed))\b|❌",
    re.IGNORECASE,
)
_COMPARING_COLUMN = lazy(
    r"\|[\s*_]*(?:before|old|previous|was|from|former|legacy|bad|wrong|avoid|don't|vorher|avant|antes|было)\b"
    r"|\|[\s*_]*(?:(?:修正|修改|变更|變更|変更)前|旧|舊|변경 전|수정 전)",
    re.IGNORECASE,
)
# A list of what not to do names things that need not exist.
_FORBIDDING_LEAD_IN = lazy(r"[\s*_-]*(?:never|do not|don't|avoid|forbidden)[*_]*:", re.IGNORECASE)
_TABLE_RULE = lazy(r"\s*+\|?\s*+:?-++:?\s*+\|")
_LIST_ITEM = lazy(r"(\s*)(?:[-*+]|\d+[.)])\s")
# A task is a plan until it is ticked, and then a record. A line that starts with a date is one too.
_RECORD_LINE = lazy(r"\s*(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\]|[*_\[(]*\d{4}-\d\d-\d\d)|.*(?:~~|❌)")
_MOST_LINES_TO_LEAD_IN = 60


class Tense:
    """Tells of each line of one text whether it speaks of the present."""

    def __init__(self, lines: list[str], found: Outline) -> None:
        self._lines = lines
        self._heading_lines = [heading.line for heading in found.headings]
        self._is_record_below: list[bool] = []
        open_headings: list[tuple[int, bool]] = []  # the level of each, and whether it starts a record
        for heading in found.headings:
            open_headings = [(level, is_record) for level, is_record in open_headings if level < heading.level]
            title = _words(heading.title)
            open_headings.append((heading.level, bool(_RECORD_HEADING.search(title) or _GONE_ELSEWHERE.search(title))))
            self._is_record_below.append(any(is_record for _, is_record in open_headings))

    def is_present(self, number: int, name: str = "") -> bool:
        """Whether what a line of prose says of a name does: by its sentence, its lead-in, and its headings."""
        return not (
            self._is_under_record(number)
            or _RECORD_LINE.match(self._lines[number - 1][:_LONGEST_LINE])
            or tells_of_another_time(self._lines, number, name)
            or self._is_led_in_otherwise(number)
        )

    def is_present_in_fence(self, number: int, fence: int, *, is_tree: bool) -> bool:
        """Whether a line in the code block that opens at line `fence` does: by its comments and the words above."""
        if self._is_under_record(number):
            return False
        own_comment = self._lines[number - 1].partition("#")[2]
        above = self._lines[number - 2].strip()
        comments = f"{own_comment} {above if above.startswith('#') else ''}"
        if _GONE_IN_COMMENT.search(comments) or _GONE_ELSEWHERE.search(comments):
            return False
        nearest = range(fence - 1, max(fence - 3, 0), -1)
        lead_in = next((line for line in nearest if self._lines[line - 1].strip()), None)
        if lead_in is None or self._lines[lead_in - 1].startswith("#"):
            return True
        if is_tree:
            return self.is_present(lead_in)
        words = _words(self._lines[lead_in - 1])  # like a comment, these say what the commands do
        return not any(pattern.search(words) for pattern in (_GONE_IN_COMMENT, _THE_PAST, _GONE_ELSEWHERE))

    def _is_under_record(self, number: int) -> bool:
        at = bisect_right(self._heading_lines, number)
        return at > 0 and self._is_record_below[at - 1]

    def _is_led_in_otherwise(self, number: int) -> bool:
        """Whether a row's table compares old with new, or a list item follows words like "These were removed:"."""
        line = self._lines[number - 1]
        earlier = range(number - 2, max(number - 2 - _MOST_LINES_TO_LEAD_IN, -1), -1)
        if line.lstrip().startswith("|"):
            rule = next((index for index in earlier if _TABLE_RULE.match(self._lines[index])), 0)
            return rule > 0 and bool(_COMPARING_COLUMN.search(self._lines[rule - 1]))
        item = _LIST_ITEM.match(line)
        if item is None:
            return False
        for index in earlier:
            above = self._lines[index]
            indent = len(above) - len(above.lstrip())
            is_sibling = indent > len(item[1]) or (indent == len(item[1]) and _LIST_ITEM.match(above))
            if above.strip() and not is_sibling:
                if not above.rstrip("*_ ").endswith(":"):
                    return False
                return bool(_FORBIDDING_LEAD_IN.match(above)) or tells_of_another_time(self._lines, index + 1)
        return False


def tells_of_another_time(lines: list[str], number: int, name: str = "") -> bool:
    """Whether a line tells of the past or, in the sentence that has a name, of a plan or an example."""
    sentences = _whole_sentences(lines, number - 1)
    if _THE_PAST.search(sentences) or _GONE_ELSEWHERE.search(sentences):
        return True
    if not _NOT_A_FACT.search(sentences):
        return False
    on_the_line = _BETWEEN_SENTENCES.split(lines[number - 1][:_LONGEST_LINE])
    others = [sentence for sentence in on_the_line if name not in sentence]
    if not name or len(others) == len(on_the_line):
        return True
    in_others = sum(len(_NOT_A_FACT.findall(_words(sentence))) for sentence in others)
    return len(_NOT_A_FACT.findall(sentences)) > in_others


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
    described = _WHAT_IT_DOES.sub(r"\1", line[:_LONGEST_LINE])
    return _PATHS_AND_CODE.sub(" ", described)
