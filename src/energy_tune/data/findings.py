"""What was noticed in the data, or done to it, that the user should know."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import SupportsInt

from energy_tune.core.progress import logger

MAX_TOLD = 30


@dataclass(frozen=True)
class Finding:
    kind: str
    message: str
    warning: bool = False  # whether results may suffer unless the user acts
    column: str | None = None  # the one that was left out for this reason
    changed: bool = False  # whether this is a decision that changed the data


@dataclass
class Log:
    """Collects findings, and the rows dropped for each reason, while a file is read."""

    findings: list[Finding] = field(default_factory=list)
    dropped: dict[str, int] = field(default_factory=dict)

    def note(self, kind: str, message: str) -> None:
        self.findings.append(Finding(kind, message))

    def warn(self, kind: str, message: str) -> None:
        self.findings.append(Finding(kind, message, warning=True))

    def change(self, kind: str, message: str, warning: bool = False) -> None:
        """Record a decision that changed the data. The tuning screen shows these."""
        self.findings.append(Finding(kind, message, warning=warning, changed=True))

    def drop(self, reason: str, rows: SupportsInt) -> None:
        if int(rows):
            self.dropped[reason] = self.dropped.get(reason, 0) + int(rows)

    def adopt(self, other: Log, file: str) -> None:
        """Take over the findings about a second file."""
        self.findings += [replace(found, message=f"{file}: {found.message}") for found in other.findings]


def log_findings(findings: Iterable[Finding]) -> None:
    """Each decision that changed the data, before the work starts, so that the user can stop it."""
    told = [finding for finding in findings if finding.warning or finding.changed]
    for finding in sorted(told, key=lambda finding: not finding.warning)[:MAX_TOLD]:
        logger.log(logging.WARNING if finding.warning else logging.INFO, finding.message)
    if len(told) > MAX_TOLD:
        logger.info(f"{len(told) - MAX_TOLD} more findings about the data are not shown.")
