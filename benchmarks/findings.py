"""How many findings are false in public repositories, of the checks that `claims` and `loading` do not measure.

The repositories and their pinned commits are in findings.tsv, and a verdict on each finding is in findings-labels.tsv.
FUSTY_CLONES names a folder with a clone of each at OWNER/NAME, which is only read.
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import claims
import loading
from claims import LINK_CHECK, MOST_PERCENT, Finding, false_share, findings_in, verdicts, with_labels
from fusty.checks.registry import CHECKS
from measure import Figure
from replay import pinned_commits

REPOSITORIES = Path(__file__).with_suffix(".tsv")
LABELS = Path(__file__).with_name("findings-labels.tsv")
MEASURED_ELSEWHERE = {*claims.CHECKS, *loading.CHECKS} - {LINK_CHECK}
# Some checks go by a file's age, so the date is that of the verdicts.
LABELLED_ON = "2026-12-31"


def figures() -> Iterator[Figure]:
    """Yield how many findings have no label, and the share of the others that are false."""
    checks = tuple(CHECKS.keys() - MEASURED_ELSEWHERE)
    found: list[Finding] = []
    for repository, pinned in pinned_commits(REPOSITORIES).items():
        found += findings_in(repository, pinned, REPOSITORIES, checks, "--today", LABELLED_ON)
    labels = verdicts(LABELS)
    labelled = with_labels(found, labels)
    yield Figure("findings with no label", len(found) - len(labelled), "", 0)
    yield false_share("all findings", [labels[finding] for finding in labelled], MOST_PERCENT)

    ((fullest, _),) = Counter(finding.repository for finding in labelled).most_common(1)
    others = [labels[finding] for finding in labelled if finding.repository != fullest]
    yield false_share("without the repository that has most", others, MOST_PERCENT)
