"""What a section is about, as far as its heading and its look can tell, and so when an agent needs it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from enum import Enum, auto

from fusty.operations.split.page import Block, Kind, Page, Section, plain_title
from fusty.text.markdown import item_text, unstyled
from fusty.text.patterns import lazy
from fusty.text.words import words


def _any_word(choices: str) -> re.Pattern[str]:
    """Return a pattern for any of these whole words, in which `_` is a space or a hyphen."""
    alternatives = "|".join(choices.split()).replace("_", "[ -]?")
    return lazy(rf"(?i)\b(?:{alternatives})\b")


_FEATURES = _any_word("usage features capabilities")
# Each kind of reference: the words of its heading, when to read it, and the same where it is about one subject.
_REFERENCE = (
    (_any_word("releases? releasing publishing versioning"), "you prepare a release", "you release {}"),
    (_any_word(r"deploy\w*"), "you deploy, or change how the project is deployed", "you work on deploying {}"),
    (
        _any_word(r"troubleshoot\w* debug\w* faq (?:known|common)_(?:issues|problems|errors) fehlerbehebung"),
        "something fails and the cause is not plain",
        "you debug a problem with {}",
    ),
    (_any_word(r"install\w* setup set_up prerequisites"), "you set up a development environment", "you set up {}"),
    (
        _any_word(r"structure layout director(?:y|ies) folders tree organi[sz]ation files \w*struktur estructura"),
        "you need to find where code lives, or where a new file belongs",
        "you need to know how {} is laid out",
    ),
    (
        _any_word("architecture overview internals data_flow concepts architektur arquitectura überblick"),
        "you explore the code, or plan a change that spans several components",
        "you change the {} code or need to know how it works",
    ),
    (
        _any_word(r"config\w* environment_variables env_vars settings"),
        "you look up, add or change a setting",
        "you configure {}",
    ),
    (_any_word("endpoints routes"), "you call, add or change an endpoint or route", ""),
    (_any_word("schemas?"), "you query or change the schema", ""),
    (_any_word("stack dependencies technologies"), "you need to know which libraries and tools are in use", ""),
    (_any_word("history changelog roadmap"), "you need the project's history or plans", ""),
    (_any_word("glossary terminology"), "you meet a term that you do not know", ""),
    (_any_word("examples? recipes templates? beispiele?"), "you want an example to follow", ""),
    (_any_word("resources links documentation"), "you look for further documentation", ""),
    (_FEATURES, "you need to know what the product does", ""),
    (_any_word(r"references? catalog\w* modules"), "", "you need the details of {}"),
)
_TESTS = _any_word("tests? testing e2e")
_REFERENCE_UNSPACED = lazy("架构|架構|结构|結構|概述|示例|部署|发布|構成|概要|구조|개요")
_GUIDANCE = _any_word(r"""
    rules? \w*regeln? règles reglas regras conventions? \w*konventionen convenciones style guidelines? \w*richtlinien
    standards? principles? philosophy agreements? polic(?:y|ies) practices gotchas? pitfalls? mistakes anti_patterns?
    constraints? invariants? expectations checklist boundaries guardrails preferences etiquette arbeitsweise
    communication kommunikation definition_of_done safety security lessons decisions
""")
_GUIDANCE_UNSPACED = lazy("规范|規範|规则|規則|约定|約定|原则|原則|規約|ルール|규칙")
_EVERY_TASK = _any_word(r"""
    commands? befehle comandos commandes scripts build\w* tests? testing lint\w* formatting quick_(?:start|reference)
    workflows? verif\w+ validation commits? git pull_requests? prs? gates? quality contributing notes tips
    error_handling logging naming imports comments
""")
_GENERAL = frozenset(
    words("""
    a an and the of for to in on with your our this how main key core common general basic essential useful frequently
    used available additional other more quick start getting started high level important local full daily up
    project repo repository codebase code coding source app application system package workspace monorepo file
    development developer dev guide guidance instructions information details context agent agents ai assistant
    process processes procedure tasks task patterns pattern run running writing making changes change work working
    environment tech technical technology ci cd check checks loop fast path message messages unit before after
    make just npm pnpm yarn bun cargo targets api management strategy issues problems errors known top summary
    """)
)
_ORDERS = lazy(
    r"(?i)^(?:use|prefer|keep|run|follow|make|ensure|add|write|put|treat|check|update|only|no|leave|read|ask|call|pass"
    r"|set|include|stay|let|favou?r|remember|verify|place|name|wrap|return|when|if|before|after)\b"
    r"|\b(?:should|never|always|don't|do not|instead of|rather than|required?|requires|needs? to|make sure)\b"
)
_NUMBERED = lazy(r"\W*(?:\w+ )?(\d{1,3})(?:\.\d+)*(?:[.):、]|\s|$)")
_ANY_TASK = lazy(r"(?i)\b(?:any|every|each|all) (?:\w+ )?(?:task|change|session|commit)s?\b|^\W*(?:before|after) ")
_LABEL = lazy(r"(?m)^(?:[-*+] |\d+\. )?\*\*([^*\n]{3,40}?):?\*\*")
_GERUND = lazy(
    r"(?:Add|Creat|Writ|Runn|Us|Build|Updat|Chang|Work|Debugg|Test|Read|Verify|Validat|Review|Remov)ing\b\S* "
)
_NAME_OF_A_SUBJECT = lazy(r"[A-Za-z][\w-]*(?: [\w-]+){1,3}")
_MOST_NAMED_IN_AN_OCCASION = 6
# For a heading that names no situation.
ANY_OCCASION = "before you change or use anything described under this heading"


class Need(Enum):
    """How often an agent needs a section."""

    EVERY_TASK = auto()  # conventions, and the commands to build and test
    ONE_SUBJECT = auto()
    LOOKED_UP = auto()  # reference material


def _subject_words(title: str) -> list[str]:
    """Return the words of a heading that name something of this project, as opposed to a kind of section."""
    text = re.sub(r"\(.*?\)", "", plain_title(title))
    for pattern in (_EVERY_TASK, _GUIDANCE, *(pattern for pattern, _, _ in _REFERENCE)):
        text = pattern.sub(" ", text)
    return [word for word in words(text) if word not in _GENERAL]


def names_a_subject(section: Section) -> bool:
    """Whether a heading is about something in particular, as "Mobile builds" is and "Development" is not."""
    return bool(_subject_words(section.title))


def subject_above(page: Page, section: Section) -> Section | None:
    """Return the outermost section around this one that is about something in particular."""
    inner = (outer for outer in section.ancestors() if not page.is_whole_file(outer))
    return next(filter(names_a_subject, inner), None)


def need_of(page: Page, section: Section) -> Need:
    """Return how often a section is needed, by its heading or else by the one above."""
    if section.parent is None or page.is_whole_file(section):
        return Need.ONE_SUBJECT
    title = section.title
    above = need_of(page, section.parent)
    if _GUIDANCE.search(title) or _GUIDANCE_UNSPACED.search(title) or _ANY_TASK.search(title):
        return Need.EVERY_TASK
    is_general = not names_a_subject(section) and not subject_above(page, section)
    if is_general and _EVERY_TASK.search(title):
        return Need.EVERY_TASK
    if _REFERENCE_UNSPACED.search(title) or any(pattern.search(title) for pattern, _, _ in _REFERENCE):
        return Need.LOOKED_UP
    return above


def children_in_a_series(page: Page, parent: Section) -> set[Section]:
    """Return the subsections that are numbered like their siblings or, below the top level, are named like them."""
    children = parent.children
    found = {*longest_series(parent), *_counting_on(children)}
    numbered = [child for child in children if _NUMBERED.match(child.title)]
    if len(numbered) > 1:
        found.update(numbered)
    if not page.is_whole_file(parent):
        last_words = Counter(_title_words(child)[-1] for child in children)
        found.update(child for child in children if last_words[_title_words(child)[-1]] > 1)
    return found


def _counting_on(siblings: list[Section]) -> Iterator[Section]:
    """Yield the sections whose subsections' numbers run on in a sibling's, or from a sibling's."""
    ending_before: dict[int, set[Section]] = defaultdict(set)
    starting_at: dict[int, set[Section]] = defaultdict(set)
    for section in (sibling for sibling in siblings if sibling.children):
        if last := _NUMBERED.match(section.children[-1].title):
            ending_before[int(last[1]) + 1].add(section)
        if first := _NUMBERED.match(section.children[0].title):
            starting_at[int(first[1])].add(section)
    for number in ending_before.keys() & starting_at.keys():
        linked = ending_before[number] | starting_at[number]
        if len(linked) > 1:
            yield from linked


def longest_series(section: Section) -> list[Section]:
    """Return the subsections whose headings begin with one word, such as "Step", if most do and they are several."""
    by_word = defaultdict(list)
    for child in section.children:
        by_word[_title_words(child)[0]].append(child)
    longest = max(by_word.values(), key=len, default=[])
    return longest if len(longest) > 2 and 2 * len(longest) > len(section.children) else []


def _title_words(section: Section) -> list[str]:
    return _spoken(section).lower().split() or [""]


def advice_share(page: Page, blocks: list[Block]) -> float:
    """Return how much of some text tells the reader what to do, in words too mild for a firm rule."""
    advice = 0
    for block in blocks:
        if block.kind in (Kind.TEXT, Kind.BULLET):
            text = unstyled(page.text_of(range(block.first, block.last + 1)))
            sentences = re.split(r"(?<=[.:;!])\s+|\n\s*(?=[-*+] )", text)
            advice += sum(len(sentence) for sentence in sentences if _ORDERS.search(item_text(sentence)))
    return advice / (_size(page, blocks) or 1)


def _size(page: Page, blocks: list[Block]) -> int:
    return sum(page.size(range(block.first, block.last + 1)) for block in blocks)


def occasion_for(page: Page, section: Section) -> str:
    """Return the end of "Read this when ..." for a section."""
    title = _spoken(section)
    if _GERUND.match(title):
        return f"you are {title[0].lower()}{title[1:]}"
    subject = section if names_a_subject(section) else subject_above(page, section)
    if subject and _TESTS.search(subject.title):
        return f"you run, write or debug these tests ({_spoken(subject)})"
    features = [_spoken(child) for child in section.children]
    if _FEATURES.search(title) and 1 < len(features) <= _MOST_NAMED_IN_AN_OCCASION:
        return f"you use or work on {listed(features, 'or')}"
    for pattern, in_general, for_a_subject in _REFERENCE:
        if not pattern.search(title):
            continue
        if subject is None and in_general:
            return in_general
        # The kind must end the heading for the rest to be its subject, as in "Frontend Architecture".
        rest, *after = pattern.split(_spoken(subject or section))
        if subject and for_a_subject and not any(after) and rest.strip() and not re.search("[&:,]| and ", rest):
            return for_a_subject.format(rest.strip(" -"))
    is_a_name = subject is section and _NAME_OF_A_SUBJECT.fullmatch(title) and not title.isupper()
    return f"you work on {title}" if is_a_name else ANY_OCCASION


def _spoken(section: Section) -> str:
    """Return a heading in its own words, without any aside."""
    title = plain_title(section.title)
    return re.sub(r"\s*\(.*?\)", "", title) or title


def labels_in(text: str) -> list[str]:
    """Return the bold labels of a text that has no subheadings, to say what it covers."""
    labels = list(dict.fromkeys(plain_title(label) for label in _LABEL.findall(text)))
    return [label for label in labels if label] if len(labels) > 2 else []


def listed(names: list[str], conjunction: str) -> str:
    """Return names as a phrase: "A, B and C"."""
    *others, last = names
    return f"{', '.join(others)} {conjunction} {last}" if others else last
