"""Things that a machine may lack. Without one a test is skipped and says why; in CI it fails instead."""

import os
import shutil
from pathlib import Path

import pytest

# Read once, before any test cleans the environment.
ORIGINAL_ENVIRONMENT = dict(os.environ)
REPOSITORY = Path(__file__).parents[2]
_STRICT = bool(os.environ.get("FUSTY_NO_SKIPS"))
_CORPUS = os.environ.get("FUSTY_CORPUS") and Path(os.environ["FUSTY_CORPUS"]).resolve()


def require(condition, reason):
    if not condition:
        (pytest.fail if _STRICT else pytest.skip)(reason)


def programs(*names):
    missing = [name for name in names if not shutil.which(name, path=ORIGINAL_ENVIRONMENT.get("PATH"))]
    require(not missing, f"needs {', '.join(missing)} (see .ci/run for the packages)")


def root():
    require(os.geteuid() == 0 and shutil.which("unshare"), "needs root on Linux, to make private namespaces")


def corpus():
    require(_CORPUS and _CORPUS.is_dir(), "needs the corpus: set FUSTY_CORPUS to its folder")
    return _CORPUS
