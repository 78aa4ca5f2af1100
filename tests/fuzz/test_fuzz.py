"""A short run of the fuzzer."""

import re
import sys
from pathlib import Path

import pytest

from kumite_engine.jit_cache import get_cache_directory


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
@pytest.mark.slow
def test_every_parser_accepts_or_refuses_within_the_resource_limits(cli, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(get_cache_directory().parent / "bounds-checked"))
    process = cli.spawn_process([sys.executable, Path(__file__).with_name("fuzz.py"), 200])
    stdout, stderr = process.communicate(timeout=240)
    assert process.returncode == 0, stdout + stderr
    target_counts = re.findall(r"(\d+) accepted, (\d+) refused", stdout)
    assert len(target_counts) == 11
    assert all(int(count) for counts in target_counts for count in counts)
