"""Fitting removed text back into a file where it stood, around whatever has been written since."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import takewhile

from fusty.formats import format_of
from fusty.history.blocks import Block, blocks_of, match_blocks
from fusty.history.file_text import FileText, characters_in, lines_of
from fusty.model import Root
from fusty.text.alignment import align
from fusty.text.source import Source
from fusty.text.words import words

_RULE = "---"


def with_lines_back(root: Root, path: str, old: bytes, present: bytes, wanted: Collection[int]) -> bytes:
    """Return the present file with some lines of an old version back in it, and the headings that they stood under.

    It raises UnicodeError if either cannot be edited.
    """
    present = _with_fields_back(FileText(root, path, old), old, present, wanted)
    merge = _Merge(root, path, old, present, wanted)
    if merge.undoes_all():
        return old
    source = merge.merged()
    if merge.adds_blocks:  # otherwise the entries are the same ones, and an index of them may be worded by hand
        source = format_of(root).editor().after_edit(source)
    return source.encode()


def with_cut_line_whole(old: bytes, cut: bytes, present: bytes) -> bytes:
    """Return the present file with the rest of the line in which a write broke off, if `cut` is such a write.

    Most of that line may still be there, so that it passes for reworded.
    """
    cut_lines = lines_of(cut)
    number = len(cut_lines)
    if not cut_lines or not characters_in(cut_lines[-1]) or lines_of(present)[number - 1 : number] != cut_lines[-1:]:
        return present
    old_lines = lines_of(old)
    matches = [index for index, line in enumerate(old_lines) if line.startswith(cut_lines[-1])]
    if len(matches) != 1 or old_lines[matches[0]] == cut_lines[-1]:
        return present
    # The blank lines and the rule below it went too, and no other line would bring them back.
    below = takewhile(lambda line: not characters_in(line), old_lines[matches[0] + 1 :])
    whole = Source.of(old).between(matches[0] + 1, matches[0] + 1 + len(list(below)))
    return Source.of(present).splice(number, number, whole).encode()


def _with_fields_back(old_text: FileText, old: bytes, present: bytes, wanted: Collection[int]) -> bytes:
    """Return the present file with its old front matter, if that was only emptied and nothing new stands in it."""
    new_text = FileText(old_text.root, old_text.path, present)
    old_end = old_text.body_line - 1
    new_end = new_text.body_line - 1
    if not new_end or not any(number in wanted for number in range(1, old_end)):
        return present
    if set(words(" ".join(new_text.lines[:new_end]))) - set(words(" ".join(old_text.lines[:old_end]))):
        return present
    return Source.of(present).splice(1, new_end, Source.of(old).between(1, old_end)).encode()


class _Merge:
    """The lines to insert in the present file, gathered by the line above which they go."""

    def __init__(self, root: Root, path: str, old: bytes, present: bytes, wanted: Collection[int]) -> None:
        self._old = FileText(root, path, old)
        self._new = FileText(root, path, present)
        self._old_source = Source.of(old)
        self._source = Source.of(present) if present.strip() else Source.of(old).splice(1, len(self._old.lines))
        self._wanted = wanted
        self._parts_by_rules = format_of(root).editor().parts_entries_by_rules
        self._within: dict[int, list[str]] = defaultdict(list)  # lines that rejoin a block
        self._between: dict[int, list[Block]] = defaultdict(list)  # whole blocks

    @property
    def adds_blocks(self) -> bool:
        """Whether `merged` has put back any whole block."""
        return bool(self._between)

    def undoes_all(self) -> bool:
        """Whether nothing has been written since, and all that is missing is wanted: then the old bytes are right."""
        written = Counter(filter(None, map(str.strip, self._new.lines))) - self._old.repeats
        return not written and all(number in self._wanted for number in self._old.numbers_not_in(self._new))

    def merged(self) -> Source:
        """Return the present file with the wanted lines in it."""
        olds = blocks_of(self._old, len(self._old_source.lines))
        news = blocks_of(self._new, len(self._source.lines))
        matches = match_blocks(self._old, olds, self._new, news)
        if self._old.body_line > 1 and self._new.body_line > 1:
            matches.pop(olds.pop(0), None)  # two sets of fields would be a broken file, so the newer one stands
        for block, remains in matches.items():
            if self._has_wanted(block):
                self._refill(block, remains)
        self._place(olds, matches)
        lines: list[str] = []
        for number in range(1, len(self._source.lines) + 2):
            lines += self._within.get(number, ())
            if number in self._between:
                self._add_blocks(lines, self._between[number], above=number)
            lines += self._source.between(number, number)
        return self._source.splice(1, len(self._source.lines), lines)

    def _has_wanted(self, block: Block) -> bool:
        return any(number in self._wanted and self._is_missing(number) for number in block.numbers)

    def _is_missing(self, number: int) -> bool:
        """Whether an old line says something, and the file now has fewer of it."""
        line = self._old.line(number).strip()
        return bool(characters_in(line)) and self._new.repeats[line] < self._old.repeats[line]

    def _to_put_back(self, numbers: Iterable[int], *, whole_entry: bool = False) -> list[str]:
        """Return those of some old lines that are wanted and missing, with the headings and blank lines among them.

        A whole entry keeps even a wanted line that another entry now has, such as a field.
        """
        kept = []
        for number in numbers:
            line = self._old.line(number)
            is_frame = not characters_in(line) or self._old.is_heading(number) or self._old.repeats[line.strip()] > 1
            if is_frame or (number in self._wanted and (whole_entry or self._is_missing(number))):
                kept.append(self._old_source.lines[number - 1])
        return kept

    def _refill(self, block: Block, remains: Block) -> None:
        """Put a block's wanted lines back into what is left of it, each run below the line that it followed."""
        old_lines = [self._old.line(number).strip() for number in block.numbers]
        new_lines = [self._new.line(number).strip() for number in remains.numbers]
        kept = {block.first + old: remains.first + new for old, new in align(old_lines, new_lines).items()}
        if block.is_entry and self._old.is_heading(block.first) and self._new.is_heading(remains.first):
            kept.setdefault(block.first, remains.first)  # it may have been retitled
        at = remains.first
        run: list[int] = []
        for number in [*block.numbers, block.last + 1]:
            if number not in kept and number <= block.last:
                run.append(number)
                continue
            if any(line in self._wanted and self._is_missing(line) for line in run):
                self._within[at] += self._to_put_back(run)
            run = []
            at = kept.get(number, 0) + 1

    def _place(self, olds: list[Block], matches: dict[Block, Block]) -> None:
        """Decide where each missing block goes: below the block that it followed, so that it keeps its category."""
        returning = self._returning(olds, matches)
        at = 1 if olds and olds[0].first < self._old.body_line else self._new.body_line
        above: Block | None = None  # the last block that is still there
        run: list[Block] = []
        for block in olds:
            if block in returning:
                run.append(block)
            elif block in matches:
                # At the top of a list, what was written since is newer, and stays above.
                heads_list = above is not None and not above.is_entry and block.is_entry
                if run:
                    is_all_entries = all(item.is_entry for item in run)
                    self._between[matches[block].first if heads_list and is_all_entries else at] += run
                run = []
                above = block
                at = matches[block].last + 1
        if run:
            self._place_last(run, at, heads_list=not any(block.is_entry for block in matches))

    def _place_last(self, run: list[Block], at: int, *, heads_list: bool) -> None:
        """Place the blocks that ended the file. Where the newest come first, entries go below the new ones."""
        days = [entry.created for entry in self._old.entries if entry.created]
        written = [entry for entry in self._new.entries if entry.line >= at and not entry.is_file]
        if heads_list and written and days and days[0] > days[-1]:
            introduction = list(takewhile(lambda block: not block.is_entry, run))
            if introduction:
                self._between[at] += introduction
            run = run[len(introduction) :]
            news = blocks_of(self._new, len(self._source.lines))
            at = max((block.last + 1 for block in news if block.is_entry), default=at)
        if run:
            self._between[at] += run

    def _returning(self, olds: list[Block], matches: dict[Block, Block]) -> set[Block]:
        """Return the missing blocks that have wanted lines, and the missing headings and table heads above those."""
        returning = set()
        is_needed_below = False
        for block in reversed(olds):
            if block in matches:
                is_needed_below = False
            elif self._has_wanted(block) or (is_needed_below and not block.is_entry):
                returning.add(block)
                is_needed_below = True
        return returning

    def _add_blocks(self, lines: list[str], blocks: Sequence[Block], *, above: int) -> None:
        """Add whole blocks below these lines and above a line of the file, set off as they were before."""
        newline = self._source.newline
        first = blocks[0].first
        followed_blank = first > 1 and not self._old.line(first - 1).strip()
        is_in_list = first > 1 and not followed_blank and not self._old.is_heading(first)
        # A bullet or a row rejoins its list, so the blank lines that end the list go below it.
        list_ending = _pop_blanks(lines) if is_in_list else []
        if self._parts_by_rules and _needs_rule(lines):
            lines.append(_RULE + newline)
        elif followed_blank and lines and lines[-1].strip():
            lines.append(newline)
        for block in blocks:
            lines += self._to_put_back(block.numbers, whole_entry=block.is_entry)
        if above > len(self._source.lines):
            return
        if is_in_list and all(block.is_entry for block in blocks):
            _pop_blanks(lines)
            lines += list_ending
        if self._parts_by_rules and _needs_rule(lines):
            lines.append(_RULE + newline)
        elif lines[-1].strip() and (followed_blank or list_ending) and self._new.line(above).strip():
            is_list_going_on = blocks[-1].is_entry and not self._old.is_heading(blocks[-1].first)
            if self._new.is_heading(above) or not is_list_going_on:
                lines.append(newline)
        elif lines[-1].strip() and self._is_new_heading(above):
            lines.append(newline)

    def _is_new_heading(self, number: int) -> bool:
        return self._new.is_heading(number) and self._new.line(number).strip() not in self._old.repeats


def _pop_blanks(lines: list[str]) -> list[str]:
    """Take the blank lines off the end, and return them."""
    blanks = []
    while lines and not lines[-1].strip():
        blanks.append(lines.pop())
    return blanks


def _needs_rule(lines: list[str]) -> bool:
    """Whether an entry below these lines would run into the one above it."""
    last = next((line.strip() for line in reversed(lines) if line.strip()), _RULE)
    return last != _RULE
