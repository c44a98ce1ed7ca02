"""What `split` never takes out of an instruction file by its own choice."""

from collections.abc import Iterator

from fusty.formats.entry_ref import EntryRef
from fusty.operations.split.page import Page, Section
from fusty.text.firm_rules import is_firm
from fusty.text.patterns import lazy

_SHOUTS = lazy(
    r"(?<![\w`-])(?:NEVER|ALWAYS|MUST|(?:DO|[Dd]o) NOT|DON'T|IMPORTANT|CRITICAL|MANDATORY|REQUIRED|FORBIDDEN)(?![\w`-])"
)
# "additive, never deletes" describes. The verbs are listed, since "ids, never secrets" forbids.
_DESCRIBES = lazy(
    r"(?<=[,;(] )(?:never|always) (?=(?:deletes|removes|overwrites|returns|throws|fails|exits|wins|happens|appears)\b)"
)
# Too mild or too rare for the history to call them firm rules, but an agent that misses one does wrong.
_BINDS = lazy(
    r"(?i)\*\*(?:use(?! cases?\b)|no|only|prefer|keep|avoid) [^*]*[^*:]\*\*(?!:)"
    r"|\b(?:key|core|guiding|golden) (?:principle|rule|invariant)|\*\*(?:rule|principle|invariant)s?:?\*\*"
    r"|\bthe only place\b"
    r"|\buse (?:(?:this|these|it) )?(?:for|in) (?:all|any|every)\b|\b(?:must[- ]read|required reading)\b"
    r"|\b(?:pflicht\w*|zwingend|verbindlich|untersagt|(?:darf|dürfen) (?:nicht|kein\w*)|impératif|imprescindible)\b"
    r"|必讀|必读|必読|務必|嚴禁|厳禁|厳守|請勿|请勿|不可|一律|強制|强制|べからず|필수|필독"
)
_EMPHASIS = lazy(r"\*+|\b_+|_+\b")
_POINTS_AHEAD = lazy(r"(?i)\b(?:(?:use|follow|run) these|below|the following)\b")
_ENDS_IN_A_COLON = lazy(r"[:：][*_]*\s*$")
_FOOTER = lazy(r"(?i)\W*(?:last (?:updated|modified|reviewed)|zuletzt aktualisiert|最[後后終]更新)")
_FIRM_HEADING = lazy(
    r"(?i)\b(?:critical|important|required|don'?ts|not to do|non-negotiables?|(?:hard|golden|iron|strict) rules?"
    r"|pflicht|harte regeln?|kritisch)\b"
)
_MARKER = lazy(r"(?i)\s*(?:<!--|\[//\]:)(?:.*?[^a-z])??(begin|start|end|stop)(?![a-z])")
_TAG = lazy(r"\s*<(?:!--\s*)?(/?)([A-Za-z][\w:.-]*+)[^<>]*+>")
_IS_GENERATED = lazy(
    r"(?im)^[^\w\n]*+(?:(?:note|warning|important)\W+)?(?:this (?:file|document) (?:is|was|has been) |code )?"
    r"(?:auto(?:matically)?[- ]?generated|generated (?:automatically|by|from|with|file))\b(?! (?:files|code)\b)"
    r"|@generated|do not (?:edit|modify) this file|^\W*do not edit\W*(?:$|manually|directly|by hand)"
)
_LINES_OF_A_BANNER = 8


def is_generated(page: Page) -> bool:
    """Whether a file says at its top that a tool writes it, so that an edit would not last."""
    first = page.root.body_line
    marked = marked_lines(page)
    second_heading = next((section.line for section in page.sections[2:]), len(page.lines) + 1)
    banner = [number for number in range(1, min(first + _LINES_OF_A_BANNER, second_heading)) if number not in marked]
    return bool(_IS_GENERATED.search(page.text_of(banner)))


def firm_lines(page: Page) -> set[int]:
    """Return the lines that order or forbid. In code, where comments explain an example, they must shout."""
    in_code = {number for first, last in page.outline.code for number in range(first, last + 1)}
    body = list(enumerate(page.lines, 1))[page.root.body_line - 1 :]
    shouted = {number for number, line in body if _SHOUTS.search(line)}
    return shouted | {number for number, line in body if number not in in_code and _binds(line)}


def _binds(line: str) -> bool:
    line = _DESCRIBES.sub("", line)
    return is_firm(line) or is_firm(_EMPHASIS.sub("", line)) or bool(_BINDS.search(line))


def introduces_subsections(page: Page, section: Section) -> bool:
    """Whether a section's own text leads in to its subsections, as "Always use these scripts" does."""
    if not section.children or not section.passages:
        return False
    return bool(
        _ENDS_IN_A_COLON.search(page.line(section.own_end)) or _POINTS_AHEAD.search(page.text_of(section.own_lines))
    )


def footer_lines(page: Page) -> set[int]:
    """Return the lines that close the whole file: those below a rule in its last section, or its date."""
    last = page.sections[-1]
    starts = [number for number in last.own_lines if page.is_rule(number) or _FOOTER.match(page.line(number))]
    return set(range(starts[-1], last.own_end + 1)) if starts else set()


def import_lines(item: EntryRef) -> set[int]:
    """Return the lines of an entry's file that pull in another file."""
    return {link.line for link in item.document.links if link.kind == "import"}


def marked_lines(page: Page) -> set[int]:
    """Return the lines between a pair of markers or tags, which another tool may rewrite and needs whole."""
    return {number for first, last in _marked_blocks(page) for number in range(first, last + 1)}


def _marked_blocks(page: Page) -> Iterator[tuple[int, int]]:
    in_code = {number for first, last in page.outline.code for number in range(first, last + 1)}
    open_markers: list[int] = []
    open_tags: dict[str, int] = {}
    for number, line in enumerate(page.lines, 1):
        if number in in_code:
            continue
        if tag := _TAG.match(line):
            closes, name = tag.groups()
            if not closes:
                open_tags.setdefault(name, number)
            elif name in open_tags:
                yield open_tags.pop(name), number
        if marker := _MARKER.match(line):
            if marker[1].lower() in ("begin", "start"):
                open_markers.append(number)
            elif open_markers:
                # A comment that only happens to say "start" may stand between the two, so take the widest pair.
                yield open_markers[0], number
                open_markers.pop()


def lines_that_stay(page: Page, item: EntryRef) -> set[int]:
    """Return the lines of firm rules, imports, marked blocks and pointers, each with the passage around it."""
    firm = firm_lines(page)
    ignores = {ignore.line for ignore in item.document.ignores}
    anchored = firm | import_lines(item) | marked_lines(page) | ignores | _pointer_lines(item)
    staying = set(anchored)
    for section in page.sections:
        is_firm_heading = section.line in firm or _FIRM_HEADING.search(section.title)
        if is_firm_heading and not page.is_whole_file(section):
            staying.update(section.lines)
        for passage in section.passages:
            if not anchored.isdisjoint(passage):
                staying.update(passage)
    return staying


def _pointer_lines(item: EntryRef) -> set[int]:
    """Return the lines that an earlier split left, since a pointer behind a pointer is never followed."""
    return {link.line for link in item.document.links if "agent-topics/" in link.target}
