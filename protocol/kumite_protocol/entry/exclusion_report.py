"""Reports which files were left out of an entry, in a bounded number of lines."""

import logging
from collections.abc import Sequence

from kumite_protocol.entry.exclusions import Exclusion, ExclusionReason
from kumite_protocol.entry.model import Entry

logger = logging.getLogger(__name__)

_MAX_PATTERNS_PER_REASON = 40
_MAX_PATHS_PER_REASON = 10
#: In listing order, which starts with the files that an entry is most likely to need.
_REASON_DESCRIPTIONS: dict[ExclusionReason, str] = {
    "ignored": "ignored",
    "credentials": "private key or credentials",
    "replay": "replay",
    "experiment_logs": "experiment logs",
    "packed_entry": "packed entry",
    "environment": "virtual or conda environment",
    "league": "league",
    "outside": "outside the manifest's directory",
    "empty": "empty directory",
    "hidden": "hidden or generated",
}


def format_exclusions(exclusions: Sequence[Exclusion]) -> list[str]:
    """Return lines that list `exclusions` with their reasons, and say how to include a path."""
    if not exclusions:
        return []
    lines = ["Left out:"]
    for reason, description in _REASON_DESCRIPTIONS.items():
        # The rows are divided among the patterns, so that a pattern with many matches cannot
        # displace another that matches one important file, such as the model's weights.
        paths_by_detail: dict[str, list[str]] = {}
        for exclusion in exclusions:
            if exclusion.reason == reason:
                paths_by_detail.setdefault(exclusion.detail, []).append(exclusion.path)
        path_limit = max(_MAX_PATHS_PER_REASON // max(len(paths_by_detail), 1), 1)
        for detail, paths in list(paths_by_detail.items())[:_MAX_PATTERNS_PER_REASON]:
            explanation = f"{description} by {detail}" if detail else description
            lines += [f"  {path}: {explanation}" for path in paths[:path_limit]]
            if len(paths) > path_limit:
                lines.append(f"  and {len(paths) - path_limit:,} more: {explanation}")
        if omitted_count := sum(
            map(len, list(paths_by_detail.values())[_MAX_PATTERNS_PER_REASON:])
        ):
            lines.append(f"  and {omitted_count:,} more: {description} by other patterns")
    return [*lines, "To include a path, add the line !PATH to .kumiteignore beside the manifest."]


def log_exclusions(entry: Entry) -> None:
    """Log a warning for the ignored and credential files of `entry`, which its AI may need."""
    exclusions = [
        exclusion
        for exclusion in entry.exclusions
        if exclusion.reason in ("ignored", "credentials")
    ]
    for line in format_exclusions(exclusions):
        logger.warning("%s: %s", entry.name, line)
