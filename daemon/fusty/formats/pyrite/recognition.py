"""Telling Pyrite's `kb.yaml` from the files of that name that other programs keep."""

from fusty.formats.pyrite.parsing import SETTINGS, parse_settings
from fusty.reading.reader import Reader
from fusty.text import frontmatter

_OWN_KEYS = frozenset({"kb_type", "evaluation_rubric", "search_boost", "freshness_days"})
# Pyrite has these too, but so may any program.
_COMMON_KEYS = frozenset({"name", "description", "types", "guidelines", "goals", "policies", "validation"})
_NOTES_SAMPLED = 50


def is_knowledge_base(reader: Reader) -> bool:
    """Whether a folder's `kb.yaml` is Pyrite's: by its keys or, if it has strange ones, by the notes beside it."""
    settings = reader.parse(SETTINGS, parse_settings)
    if settings is None:
        return True  # so that reading the root reports why it cannot be read
    keys = settings.values.keys()
    if keys & _OWN_KEYS or keys <= _COMMON_KEYS:
        return True
    return any(reader.parse(path, _is_typed_entry) for path in reader.walk()[:_NOTES_SAMPLED])


def _is_typed_entry(path: str, text: str) -> bool:
    fields = frontmatter.split(text).fields
    return bool(fields.text("id") and fields.text("type"))
