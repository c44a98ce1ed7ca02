"""The names that a settings file may use for formats and agents."""

from fusty.agents import AGENTS
from fusty.formats import FORMATS
from fusty.settings.layers import KnownNames


def known_names() -> KnownNames:
    """Return the names of all that is registered. Settings lie below the registries, so they are handed these."""
    return KnownNames(formats=tuple(FORMATS), agents=tuple(AGENTS))
