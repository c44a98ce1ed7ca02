"""An entry's text as labelled fields, blocks and sentences, and telling when two of those make the same point."""

import re

from msgspec import Struct

from fusty.text.markdown import outline
from fusty.text.patterns import lazy

_BOLD_LABEL = lazy(r"(?:[-*+] )?(?:\*\*|__)([^*\n]{1,40}?)(?:[:：](?:\*\*|__)|(?:\*\*|__) ?[:：])[ \t]*")
_PLAIN_LABEL = lazy(r"(?:[-*+] )?([^\W\d_a-z][\w'’-]*(?: [\w'’-]+){0,2})(?: ?:(?:[ \t]+|$)|：)")
_HEADING_LABEL = lazy(r"#{1,6} +(.+?):?[ \t]*$")
_NOT_PROSE = lazy(r"^(?:\s*(?:[-*+] |\d+[.)] |[|>#<]|```|~~~|\[[^]]+\]: )|    |\t)", re.MULTILINE)
_ITEM_START = lazy(r"\n(?=\s*(?:[-*+] |\d+[.)] |\|))|(?<=\*\*)\n(?![a-z])")
_MARKER = lazy(r"^\s*(?:[-*+]|\d+[.)]|#{1,6}|>) +")
_RULE = lazy(r" {0,3}([-*_=])(?: ?\1){2,}\s*")
# Code is matched so that it is passed over: a full stop in it ends nothing.
_CODE_OR_SENTENCE_END = lazy(r"`[^`]*`|(?P<end>[.!?][\"”')*_]*\s+(?=[^a-z\s])|[。！？]\s*)")
_ABBREVIATION = r"\b(?:e\.g|i\.e|vs|cf|etc|bzw|ca|vgl|ggf|inkl|No|Nr|[^\W\d])"
_NO_SENTENCE = lazy(rf"(?:{_ABBREVIATION}|(?:^|[:;,] |\n)\s*\(?\d{{1,2}})\.\s+$")
_TOKEN = lazy(r"`[^`]*`|(?<!\w)--?\w[\w-]*|\w+|[<>=+%!≤≥](?=.)")
_FORBIDDING = lazy(r"\b(?:never|do not|don't|must not|mustn't|should not|shouldn't)\b(?! always)", re.IGNORECASE)
_FILLERS = frozenset({"a", "an", "the", "please", "always", "ever", "you", "we"})


class Field(Struct, frozen=True):
    """A part of an entry that runs from one label, such as `**Lesson**:`, to the next."""

    label: str  # in lower case; empty for the text above the first label
    opening: str  # the label as written
    blocks: tuple[str, ...]  # its paragraphs, lists and code, without the label
    is_set_off: bool  # a blank line is above it

    @property
    def said(self) -> str:
        """Its text without the label."""
        return "\n\n".join(self.blocks)

    @property
    def text(self) -> str:
        """Its text as written."""
        return f"{self.opening}{self.said}".rstrip()


def fields_of(text: str) -> list[Field]:
    """Divide a text at its labels. Horizontal rules are left out, and nothing in code or a comment is a label."""
    literal = outline(text).literal_lines()
    parts: list[tuple[str, str, bool, list[str]]] = [("", "", True, [""])]
    above = ""
    for number, line in enumerate(text.split("\n"), 1):
        blocks = parts[-1][-1]
        if number in literal:
            blocks[-1] += f"{line}\n"
        elif not line.strip() or (_RULE.fullmatch(line) and not above.strip()):
            blocks.append("")
        elif label := _label_on(line, above):
            rest = line[label.end() :]
            parts.append((label[1].strip().lower(), label[0], not above.strip(), [f"{rest}\n"]))
        else:
            blocks[-1] += f"{line}\n"
        above = line
    fields = (_field(*part) for part in parts)
    return [field for field in fields if field.text]


def _label_on(line: str, above: str) -> re.Match[str] | None:
    if marked := _BOLD_LABEL.match(line) or _HEADING_LABEL.match(line):
        return marked
    # In wrapped prose, a line may start with a word and a colon by chance.
    starts_afresh = not above.strip() or above.rstrip().endswith((".", "!", "?", "。")) or _PLAIN_LABEL.match(above)
    return _PLAIN_LABEL.match(line) if starts_afresh else None


def _field(label: str, opening: str, is_set_off: bool, blocks: list[str]) -> Field:
    if opening and not blocks[0].strip():
        opening = opening.rstrip() + "\n\n"
    elif opening and blocks[0].startswith("\n"):
        opening = opening.rstrip() + "\n"
    filled = tuple(block.strip("\n") for block in blocks if block.strip())
    return Field(label=label, opening=opening, blocks=filled, is_set_off=is_set_off)


def is_prose(block: str) -> bool:
    """Whether a block is a plain paragraph, with no list, table, quotation or code."""
    return not _NOT_PROSE.search(block)


def split_sentences(paragraph: str) -> list[str]:
    """Divide a paragraph into sentences, each with the space that follows it, so that they join up again."""
    sentences = []
    start = 0
    for match in _CODE_OR_SENTENCE_END.finditer(paragraph):
        sentence = paragraph[start : match.end()]
        if match["end"] and not _NO_SENTENCE.search(sentence[-40:]) and sentence.count("**") % 2 == 0:
            sentences.append(sentence)
            start = match.end()
    return [sentence for sentence in (*sentences, paragraph[start:]) if sentence]


def sentences_in(text: str) -> list[str]:
    """Return all that a text says, without labels or bullets, a sentence at a time. A block of code is one."""
    found = []
    for field in fields_of(text):
        for block in field.blocks:
            if "```" in block or "~~~" in block:
                found.append(block.strip())
                continue
            for item in _ITEM_START.split(block):
                found += [" ".join(sentence.split()) for sentence in split_sentences(_MARKER.sub("", item))]
    return [sentence for sentence in found if re.search(r"\w", sentence)]


def point_of(text: str) -> str:
    """Return the same string for texts that differ only in markup, case, articles or their way of saying "never".

    Order, numbers, flags and code all count: taking two points for one would lose a conclusion.
    """
    if "```" in text or "~~~" in text:
        return " ".join(text.split())
    tokens = _TOKEN.findall(_FORBIDDING.sub("never", text.replace("’", "'").strip()))
    kept: list[str] = []
    for token in tokens:
        word = token if token[0] in "`-" else token.lower()
        # "Plan A" has no article, and "not always" no filler.
        is_meant = bool(kept) and (token == "A" or (kept[-1], word) == ("not", "always"))
        if is_meant or word not in _FILLERS:
            kept.append(word)
    return " ".join(kept)
