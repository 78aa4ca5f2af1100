import os
from contextlib import closing

import pytest
from hypothesis import settings

from harness import CliHarness
from kumite_engine.jit_cache import get_cache_directory

#: These tests need a container engine, and run only when named: ``pytest tests/docker``.
collect_ignore = ["docker"]

settings.register_profile("quick", derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


def set_user_directories(monkeypatch, directory):
    """Keep imported characters, tokens, entries and saved data out of the user's directories."""
    for kind in ("data", "state", "cache"):
        monkeypatch.setenv(f"XDG_{kind.upper()}_HOME", os.fspath(directory / kind))
    monkeypatch.setenv("NUMBA_CACHE_DIR", os.fspath(get_cache_directory()))


@pytest.fixture(autouse=True)
def isolate_user_directories(tmp_path, monkeypatch):
    set_user_directories(monkeypatch, tmp_path)


@pytest.fixture
def cli(tmp_path):
    with closing(CliHarness(tmp_path)) as harness:
        yield harness


@pytest.fixture(scope="module")
def module_cli(tmp_path_factory):
    """A `CliHarness` for a module-scoped fixture, whose slow run several tests share."""
    directory = tmp_path_factory.mktemp("module")
    with pytest.MonkeyPatch.context() as monkeypatch, closing(CliHarness(directory)) as harness:
        set_user_directories(monkeypatch, directory)
        yield harness
