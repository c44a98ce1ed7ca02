"""Real files, read and checked in this process, with the settings in the world's home."""

from datetime import date, timedelta
from pathlib import Path
from unittest import mock

import pytest

from fusty.checks.registry import CHECKS
from fusty.model import Scope
from fusty.projects.known_names import known_names
from fusty.projects.scopes import Target
from fusty.scan import Scanner
from fusty.settings.loading import load_config
from fusty.system.locations import Locations

TODAY = date(2026, 12, 25)


def days_ago(days):
    return TODAY - timedelta(days)


def scan(world, project, today=TODAY, **options):
    """Return the scan of a project, given as its folder or as the files to write. No check may raise."""
    folder = project if isinstance(project, Path) else world.project(project)
    locations = Locations(world.env)
    scanner = Scanner(locations, load_config(locations, known_names()), on_failure=pytest.fail)
    return scanner.scan(Target(Scope(folder)), today, **options)


def snapshots(world, project, **options):
    """Return a snapshot of each of a project's roots, which no check has looked at yet."""
    with mock.patch.dict(CHECKS, clear=True):
        found = scan(world, project, **options).snapshots
    assert found, "there is no knowledge here, so no check could find anything"
    return found


def hits(world, name, project, today=TODAY, **options):
    """Return what one check's rule yields for a project, before the runner has done anything to it."""
    rule = CHECKS[name].rule
    roots = snapshots(world, project, **options)
    return [hit for snapshot in roots for hit in rule(snapshot, snapshot.settings.values, today)]


def fields(items, *names):
    """Return these attributes of each item: a tuple of them, or the value alone if one is named."""
    rows = [tuple(getattr(item, name) for name in names) for item in items]
    return rows if len(names) > 1 else [value for (value,) in rows]
