"""The cache stays bounded, and never loses a directory that a running process uses."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

MEGABYTE = 1 << 20
DAY_SECONDS = 24 * 3600
#: Unpacks an entry as `compare` and `league` do, prints its path, and waits for the end of input.
UNPACK_ENTRY_SCRIPT = """
import sys
from pathlib import Path
from kumite_protocol.entry.model import Entry
print(Entry.open(Path("alice")).unpack_to_cache(), flush=True)
sys.stdin.read()
"""
#: Simulates an installation whose only source is the file "version", and that compiles 50 MB.
COMPILE_SCRIPT = """
import sys
from pathlib import Path
from kumite_engine import jit_cache
jit_cache.list_compiled_sources = lambda: [Path("version")]
with (jit_cache.get_cache_directory() / "code").open("wb") as file:
    file.truncate(50 << 20)
print(jit_cache.get_cache_directory(), flush=True)
sys.stdin.read()
"""


@pytest.fixture(autouse=True)
def cache_root(tmp_path, monkeypatch, isolate_user_directories):
    monkeypatch.delenv("NUMBA_CACHE_DIR")
    monkeypatch.chdir(tmp_path)
    return tmp_path / "cache" / "kumite"


@contextmanager
def start_script(source):
    """Yield the running process and the directory that it printed. On exit, wait for it to end."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", source], text=True, **pipes) as process:
        line = process.stdout.readline().strip()
        assert line
        yield process, Path(line)


def start_entry(version):
    Path("alice").mkdir(exist_ok=True)
    Path("alice/kumite.toml").write_text('name = "alice"\nai = "ai.py"\n')
    Path("alice/ai.py").touch()
    Path("alice/weights").write_text(str(version) * (10 * MEGABYTE))
    return start_script(UNPACK_ENTRY_SCRIPT)


def start_installation(version):
    Path("version").write_text(str(version))
    return start_script(COMPILE_SCRIPT)


def run_versions(start_process, versions):
    """Run a process for each version in turn, and return their cache directories."""
    directories = []
    for version in versions:
        with start_process(version) as (_, directory):
            directories.append(directory)
    return directories


def set_age(root, age_days):
    for path in (root, *root.rglob("*")):
        os.utime(path, (time.time() - age_days * DAY_SECONDS,) * 2)


def test_four_versions_of_a_10_mb_entry_leave_only_the_last_two(cache_root):
    directories = run_versions(start_entry, range(4))
    assert [directory.is_dir() for directory in directories] == [False, False, True, True]
    assert not list(cache_root.rglob(f"{directories[0].name}*"))


def test_compiled_code_of_the_oldest_installation_is_evicted():
    directories = run_versions(start_installation, range(4))
    assert [directory.is_dir() for directory in directories] == [False, True, True, True]


@pytest.mark.parametrize("start_process", [start_entry, start_installation])
def test_leased_directory_is_retained_until_its_process_exits(start_process):
    with start_process(0) as (process, directory):
        run_versions(start_process, range(1, 4))
        assert directory.is_dir()
        process.kill()
    run_versions(start_process, [4])
    assert not directory.exists()


def test_directory_without_a_lease_is_evicted_only_after_30_days(cache_root):
    expected_paths = set()
    for key, age_days in (("0" * 32, 31), ("1" * 32, 29)):
        names = [f"entries/{prefix}{key}" for prefix in ("", "packages-", "compiled-")]
        for name in [*names, f"sources-{key[:16]}"]:
            paths = [cache_root / f"{name}{suffix}" for suffix in ("", ".part", ".lock")]
            for directory in paths[:2]:
                directory.mkdir(parents=True)
                with (directory / "file").open("wb") as file:
                    file.truncate(300 * MEGABYTE)
            paths[2].touch()
            for path in paths:
                set_age(path, age_days)
            expected_paths |= set(paths) if age_days < 30 else set()
    (unrelated_directory := cache_root / "sources-unrelated").mkdir()
    set_age(unrelated_directory, 99)
    run_versions(start_entry, [0])
    assert {*cache_root.rglob("*00000000*"), *cache_root.rglob("*11111111*")} == expected_paths
    assert unrelated_directory.is_dir()
