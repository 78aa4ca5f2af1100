"""Only a successful precompilation is cached, because the host can cause a failure."""

import pytest

from entrants import write_entry
from kumite._entry_preparation import CLIENT_SDK
from kumite_clients.loader.entry_resolver import create_entry
from kumite_clients.runner.precompile import precompile_kernels
from kumite_protocol.entry.installation import install_entry
from kumite_server.jobs.entry_runtime import RuntimeConfig
from kumite_server.jobs.precompile import PrecompileLimitError, precompile_entry


@pytest.fixture
def import_log_path(tmp_path):
    return tmp_path / "imports"


@pytest.fixture
def crashing_config(tmp_path, import_log_path):
    """The config of an entry that appends to `import_log_path` on import, and then crashes."""
    precompile_kernels()
    preamble = f"# numba\nopen({str(import_log_path)!r}, 'a').write('x')\nos._exit(1)"
    entry = create_entry(str(write_entry(tmp_path / "entry", preamble=preamble)))
    paths = install_entry(entry.manifest, entry.unpack_to_cache())
    return RuntimeConfig(entry, paths, CLIENT_SDK, is_sandboxed=False)


def test_timeout_is_not_cached(crashing_config, import_log_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(PrecompileLimitError):
        patch.setattr("kumite_server.jobs.precompile.COMPILE_TIMEOUT_SECONDS", 0.001)
        precompile_entry(crashing_config)
    precompile_entry(crashing_config)
    assert import_log_path.exists()


def test_crash_is_not_cached(crashing_config, import_log_path):
    for _ in range(2):
        precompile_entry(crashing_config)
    assert import_log_path.read_text() == "xx"
