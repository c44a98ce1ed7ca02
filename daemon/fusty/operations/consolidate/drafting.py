"""Drafting a merged entry. It leaves out only what is plainly the story behind a conclusion, and what is said twice."""

import re
import textwrap
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from fusty.formats.entry_ref import EntryRef
from fusty.formats.shared.merges import frame_of_entry
from fusty.model import Shape
from fusty.text import frontmatter
from fusty.text.firm_rules import is_firm
from fusty.text.markdown import Heading, atx_heading, item_text
from fusty.text.passages import Field, fields_of, is_prose, point_of, split_sentences
from fusty.text.retirement import speaks_of_retirement


def _labels(text: str) -> frozenset[str]:
    return frozenset(label.replace("_", " ") for label in text.split())


# A label that is in neither list is kept, and so is a story whose entry has no label from the second.
_STORY = _labels("""
    context background what_happened story incident situation
    kontext hintergrund was_passiert_ist contexte contexto contesto контекст 背景 上下文 経緯
""")
_CONCLUSION = _labels("""
    lesson lessons lesson_learned learning rule decision takeaway key_takeaway conclusion insight prevention
    how_to_apply regel erkenntnis lektion entscheidung fazit leçon règle décision lección regla decisión lição regra
    decisão lezione regola decisione урок правило решение вывод 教训 规则 决定 结论 教訓 決定 結論
""")
_STATUS = _labels("status statut estado")
_ORIGIN = "consolidated from"
# A text that starts or speaks like this needs the one before it.
_LEANS_BACK = re.compile(
    r"^\W*(?:it|its|this|that|these|those|they|both|then|otherwise|instead|so|same|yes|no[,.]|das|dies\w*|dann|ce\w*)\b"
    r"|\b(?:above|the former|the latter|option \w\b|oben)",
    re.IGNORECASE,
)
_LATER_LABEL = re.compile(r"\*\*[^*]+(?::\*\*|\*\*:)|(?:\n|[.!?] )[A-Z]\w+: ")
_DEEPEST_HEADING = 6
_FEWEST_WORDS_OF_A_POINT = 3  # "It failed." may be said of two things


class Original(Struct, frozen=True):
    """What an entry says: its title, if it has one apart from its text, and that text."""

    title: str
    body: str


class _Part(Struct):
    """What the draft keeps of one entry, under its title and those of the entries that only repeat it."""

    titles: list[str]
    fields: list[Field]
    date: str  # to follow the title, so that a reader can tell which of two rules is the later


def original_of(item: EntryRef) -> Original:
    """Return an entry's title and text, without its heading, bullet or front matter."""
    text = item.text()
    if item.entry.is_file:
        body = frontmatter.split(text).body.strip("\n")
        first_line, _, rest = body.partition("\n")
        heading = atx_heading(first_line, 1)
        return Original(heading.title, rest) if heading and heading.level == 1 else Original("", body)
    first_line, _, rest = text.partition("\n")
    if item.entry.shape is not Shape.SECTION:
        return Original("", f"{item_text(first_line)}\n{textwrap.dedent(rest)}".rstrip())
    if atx_heading(first_line, 1) is None:
        rest = rest.partition("\n")[2]  # the underline
    return Original(frame_of_entry(item).title.removesuffix(" (consolidated)"), rest)


def drafted_text(title: str, members: Sequence[EntryRef]) -> str:
    """Return the text of one entry that has all the conclusions of these."""
    originals = [original_of(item) for item in members]
    shape = members[0].entry.shape
    if shape is Shape.BULLET:
        distinct: dict[str, str] = {}
        for item, original in zip(members, originals, strict=True):
            said = original.body.removeprefix(frame_of_entry(item).before)
            distinct.setdefault(point_of(said), original.body)
        return "\n".join(map(_bullet, distinct.values()))
    days = [item.entry.created for item in members]
    dates = [f" ({day})" if day and len(set(days)) > 1 else "" for day in days]
    parts = [
        _Part([original.title] if original.title else [], _conclusions(original), date)
        for original, date in zip(originals, dates, strict=True)
    ]
    status = _take_common_status(parts)
    parts = _without_repeats(parts)
    if shape is Shape.SECTION and len(parts) > 1 and all(map(_fits_a_bullet, parts)):
        said = "\n".join(map(_as_bullet, parts))
    else:
        parts[0].titles = [own for own in parts[0].titles if point_of(own) != point_of(title)]
        said = _as_blocks(parts, titles_are_headings=shape is Shape.FILE)
    return f"{status}\n\n{said}".strip()


def _conclusions(original: Original) -> list[Field]:
    """Return an entry's fields without its story, if it can be told from the rest."""
    fields = [field for field in map(_without_origin, fields_of(original.body)) if field.text]
    conclusions = [field for field in fields if field.label in _CONCLUSION and field.blocks]
    if not conclusions or any(_LEANS_BACK.search(field.said) for field in conclusions):
        return fields
    return [field for field in fields if not _is_only_story(field) and not _repeats(field, original.title)]


def _without_origin(field: Field) -> Field:
    """Return a field of an earlier merge without the line that counts that merge's originals."""
    if field.label != _ORIGIN or not field.blocks:
        return field
    rest = (field.blocks[0].partition("\n")[2], *field.blocks[1:])
    return replace(field, label="", opening="", blocks=tuple(filter(None, rest)))


def _is_only_story(field: Field) -> bool:
    """Whether a field is one plain paragraph of background, with no rule, notice or other field in it."""
    if field.label not in _STORY or len(field.blocks) != 1 or not is_prose(field.said):
        return False
    story = field.said
    has_rule = any(map(is_firm, split_sentences(" ".join(story.split()))))
    return not (has_rule or speaks_of_retirement(story) or _LATER_LABEL.search(story) or "<!--" in story)


def _repeats(field: Field, title: str) -> bool:
    return field.label in _CONCLUSION and point_of(field.said) == point_of(title)


def _take_common_status(parts: list[_Part]) -> str:
    """Take the status out of each part and return it, if all have the same."""
    statuses = [next((field for field in part.fields if field.label in _STATUS), None) for part in parts]
    first = statuses[0]
    if first is None or any(status is None or status.said != first.said for status in statuses):
        return ""
    for part in parts:
        part.fields = [field for field in part.fields if field.label not in _STATUS or field.said != first.said]
    return first.text


def _without_repeats(parts: list[_Part]) -> list[_Part]:
    """Return the parts with each point said once. One with nothing new gives its title to the part that it repeats."""
    said_in: dict[str, _Part] = {}
    kept = []
    for part in parts:
        points = [point for field in part.fields for point in _points_in(field)]
        part.fields = [rest for field in part.fields if (rest := _new_in(field, said_in))]
        repeated = next((said_in[point] for point in points if point in said_in), None)
        if repeated and not part.fields:
            known = set(map(point_of, repeated.titles))
            repeated.titles += [title for title in part.titles if point_of(title) not in known]
        else:
            kept.append(part)
            said_in = dict.fromkeys(points, part) | said_in
    return kept


def _points_in(field: Field) -> list[str]:
    """Return the point of a whole field, and that of each sentence of its plain paragraphs."""
    sentences = (sentence for block in field.blocks if is_prose(block) for sentence in split_sentences(block))
    points = map(point_of, (field.said, *sentences))
    return [point for point in points if len(point.split()) >= _FEWEST_WORDS_OF_A_POINT or not point.isascii()]


def _new_in(field: Field, said: dict[str, _Part]) -> Field | None:
    """Return a field without the points that were said, or None if that is all of it. Lists and code stay whole."""
    if field.label in _STATUS or not field.blocks:
        return field
    if point_of(field.said) in said:
        return None
    blocks = (_new_sentences(block, said) if is_prose(block) else block for block in field.blocks)
    remaining = tuple(filter(None, blocks))
    return replace(field, blocks=remaining) if remaining else None


def _new_sentences(paragraph: str, said: dict[str, _Part]) -> str:
    """Return a paragraph without its repeated sentences, but for one that leads up to what follows."""
    kept: list[str] = []
    is_needed = False
    for sentence in reversed(split_sentences(paragraph)):
        stays = is_needed or point_of(sentence) not in said or sentence.rstrip().endswith(":")
        if stays:
            kept.insert(0, sentence)
        is_needed = stays and bool(_LEANS_BACK.search(sentence))
    return "".join(kept).rstrip()


def _fits_a_bullet(part: _Part) -> bool:
    return all(len(field.blocks) == 1 and is_prose(field.text) for field in part.fields)


def _as_bullet(part: _Part) -> str:
    title = [f"**{_title_of(part)}**{part.date}"] if part.titles else []
    return _bullet("\n".join((*title, *(field.text for field in part.fields))))


def _bullet(text: str) -> str:
    return "- " + textwrap.indent(text, "  ").lstrip()


def _as_blocks(parts: list[_Part], *, titles_are_headings: bool) -> str:
    """Return the parts one below the other. Where they have headings, each title is one too, with those below it."""
    levels = [heading.level for part in parts for field in part.fields if (heading := _heading_of(field))]
    level = min(levels, default=2 if titles_are_headings else 0)
    has_labels = any(field.label for part in parts for field in part.fields)
    texts: list[str] = []
    for part in parts:
        # Without a title or a rule, a part would seem to go on with the last field of the one before.
        text = "---\n" if texts and has_labels and part.fields else ""
        if part.titles:
            title = f"{'#' * level} {_title_of(part)}" if level else f"**{_title_of(part)}**"
            text = f"{title}{part.date}\n"
        for position, field in enumerate(part.fields):
            heading = _heading_of(field)
            deeper = "#" if part.titles and heading and heading.level < _DEEPEST_HEADING else ""
            gap = "\n" if field.is_set_off or not position else ""
            text += f"{gap}{deeper}{field.text}\n"
        texts.append(text.strip("\n"))
    return "\n\n".join(filter(None, texts))


def _heading_of(field: Field) -> Heading | None:
    return atx_heading(field.opening.strip(), 1)


def _title_of(part: _Part) -> str:
    return "; ".join(part.titles).replace("**", "")
