"""How many notices about what agents load are false, in public repositories with skills or rules.

The checks were not refined on these repositories. They and their pinned commits are in loading.tsv, and a verdict on
each notice is in loading-labels.tsv.
FUSTY_CLONES names a folder with a clone of each at OWNER/NAME, which is only read.
"""

from collections.abc import Iterator
from pathlib import Path

from claims import LINK_CHECK, MOST_PERCENT, Finding, false_share, findings_in, verdicts, with_labels
from measure import Figure
from replay import pinned_commits

REPOSITORIES = Path(__file__).with_suffix(".tsv")
LABELS = Path(__file__).with_name("loading-labels.tsv")
CHECKS = ("never-loaded", "diverged-copies", "shadowed-instructions", "duplicate-instruction", LINK_CHECK)
LEAST_REPOSITORIES = 30


def is_about_loading(finding: Finding) -> bool:
    """Whether a finding counts. Of broken links, only an import from the wrong folder does."""
    return finding.check != LINK_CHECK or " looks for at " in finding.message


def figures() -> Iterator[Figure]:
    """Yield the size of the sample, how many notices have no label, and the share of the others that are false."""
    commits = pinned_commits(REPOSITORIES)
    found: list[Finding] = []
    for repository, pinned in commits.items():
        found += filter(is_about_loading, findings_in(repository, pinned, REPOSITORIES, CHECKS))
    labels = verdicts(LABELS)
    labelled = with_labels(found, labels)
    yield Figure("repositories checked for loading", len(commits), "", LEAST_REPOSITORIES, at_least=True)
    yield Figure("notices with no label", len(found) - len(labelled), "", 0)
    yield false_share("all notices", [labels[finding] for finding in labelled], MOST_PERCENT)
    for check in CHECKS:
        judged = [labels[finding] for finding in labelled if finding.check == check]
        print(f"     {false_share(check, judged, MOST_PERCENT).name}")
