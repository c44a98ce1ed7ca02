"""The names that the registered formats and agents bring: their own, and those of their environment variables."""

from fusty.agents import AGENTS
from fusty.formats import FORMATS
from fusty.settings.layers import KnownNames
from fusty.system.locations import LOCATING_VARIABLES


def known_names() -> KnownNames:
    """Return the names of all that is registered. Settings lie below the registries, so they are handed these."""
    return KnownNames(formats=tuple(FORMATS), agents=tuple(AGENTS))


def locating_variables() -> list[str]:
    """Return the names of the environment variables that say where knowledge, or fusty's own files, are."""
    names = list(LOCATING_VARIABLES)
    names += [agent.folder_variable for agent in AGENTS.values()]
    names += [name for found in FORMATS.values() for name in found.traits.environment_variables]
    return names
