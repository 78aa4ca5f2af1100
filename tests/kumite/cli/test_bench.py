"""``kumite bench``."""

import pytest

from harness import PROJECT_ROOT, read_json_result
from kumite.cli.output.benchmark_report import print_benchmark_report


@pytest.mark.slow
def test_json_has_positive_measurements_and_the_documented_signature(cli):
    report = read_json_result(cli.start("bench", "--json"))
    documentation = (PROJECT_ROOT / "docs" / "results" / "performance.md").read_text()
    assert report.pop("characters") == ["TIGER", "TIGER"]
    assert f"`{report.pop('signature')}`" in documentation
    assert "playouts_per_second" in report and min(report.values()) > 0


def test_text_report_gives_labels_and_units(capsys):
    print_benchmark_report({"playouts_per_second": 1_050_000, "round_trip_ms": 0.12}, "abc123")
    output = " ".join(capsys.readouterr().out.split())
    assert "Random playouts of 60 frames 1,050,000 playouts/s" in output
    assert "Socket round trip, median 0.12 ms" in output
    assert "Signature: abc123" in output
