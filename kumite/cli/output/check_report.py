"""The report of ``kumite check``."""

from rich.console import Console
from rich.table import Table

from kumite._jobs import CHECK_OPPONENT
from kumite.cli.output.text import print_line
from kumite_engine.constants import FPS
from kumite_protocol.constants import Clock
from kumite_protocol.limits import (
    MAX_DIRECTORY_BYTES,
    MAX_MEMORY_BYTES,
    MAX_THREADS,
    MB,
    REPLY_TIMEOUT_SECONDS,
)
from kumite_server.jobs.compliance_check import CheckReport

_MAX_LOG_LINE_COUNT, _MAX_LOG_LINE_LENGTH = 20, 300


def print_check_report(report: CheckReport) -> None:
    """Print the measurements in `report`, its warnings, and its failure or ``Passed``."""
    sandbox_text = "in a sandbox" if report.confined else "with no sandbox"
    print_line(f"{report.name}, {sandbox_text}, against {CHECK_OPPONENT}")
    if report.games:
        Console(width=100, highlight=False).print(_build_measurement_table(report))
    if report.failure is not None and report.log.strip():
        print_line("The entry's last output:")
        for line in report.log.splitlines()[-_MAX_LOG_LINE_COUNT:]:
            print_line(f"  | {line[:_MAX_LOG_LINE_LENGTH]}")
    for diagnostic in filter(None, [*report.warnings, report.failure]):
        print_line(f"{'Failed' if diagnostic is report.failure else 'Warning'}: {diagnostic.what}")
        print_line(f"  {diagnostic.advice}")
    if report.passed:
        print_line("Passed")


def _build_measurement_table(report: CheckReport) -> Table:
    answer_ms, peaks = report.answer_ms, report.peaks
    late_frames_text = (
        "not measured: on one core, the check uses the lockstep clock"
        if report.clock is Clock.LOCKSTEP
        else f"{report.late:,} of {report.frames:,}"
    )
    table = Table("measurement", "value", "limit", box=None)
    for row in (
        ("time to prepare", f"{report.prepare_seconds:.2f} s", f"{REPLY_TIMEOUT_SECONDS:g} s"),
        (
            "response time",
            f"median {answer_ms.median:.1f} ms, p99 {answer_ms.p99:.1f} ms, "
            f"max {answer_ms.max:.1f} ms"
            if answer_ms.count
            else "not measured",
            f"{1000 / FPS:.1f} ms",
        ),
        ("late frames", late_frames_text, ""),
        ("peak memory", f"{peaks.memory / MB:.0f} MB", f"{MAX_MEMORY_BYTES // MB} MB"),
        ("threads", str(peaks.threads), str(MAX_THREADS)),
        ("CPU usage", f"{peaks.cores:.1f} cores", "1 core"),
        ("saved data", f"{report.folder_bytes / MB:.1f} MB", f"{MAX_DIRECTORY_BYTES // MB} MB"),
    ):
        table.add_row(*row)
    return table
