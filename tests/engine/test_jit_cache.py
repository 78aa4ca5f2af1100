"""The cache key covers all compiled code, and is the same in every process."""

import ast
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from kumite_engine.jit_cache import (
    get_cache_directory,
    get_package_directory,
    list_compiled_sources,
)

USER_SCRIPT = """
from numba import njit
from kumite_engine.rng import create_rng, roll

@njit(cache=True)
def roll_once(rng):
    return roll(rng, 1)

print(roll_once(create_rng(0)[0]))
"""
LOGGING_SETUP = "import logging; logging.basicConfig(level=logging.INFO)"


def run_script(directory, source, cache_root):
    (directory / "script.py").write_text(source)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache_root)}
    command = [sys.executable, "-B", "script.py"]
    return subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def upgrade_results(tmp_path_factory):
    """Run a user's cached function with a cold cache, a warm cache, and then a modified engine."""
    directory = tmp_path_factory.mktemp("upgrade")
    engine_copy = shutil.copytree(
        get_package_directory("kumite_engine"), directory / "kumite_engine"
    )
    results = {
        name: run_script(directory, LOGGING_SETUP + USER_SCRIPT, directory / "cache")
        for name in ("cold", "warm")
    }
    source_path = engine_copy / "rng.py"
    source_path.write_text(source_path.read_text().replace("return np", "return 7  # np"))
    return results | {"upgraded": run_script(directory, USER_SCRIPT, directory / "cache")}


def test_cold_cache_logs_a_notice_and_each_kernel(upgrade_results):
    result = upgrade_results["cold"]
    assert result.stdout == "0\n"
    assert result.stderr.count("Compiling") == 1 and "rng.roll" in result.stderr


def test_warm_cache_logs_nothing(upgrade_results):
    assert (upgrade_results["warm"].stdout, upgrade_results["warm"].stderr) == ("0\n", "")


def test_engine_change_recompiles_user_function(upgrade_results):
    assert upgrade_results["upgraded"].stdout == "7\n"


def test_only_the_notice_is_printed_without_logging_setup(upgrade_results):
    (line,) = upgrade_results["upgraded"].stderr.splitlines()
    assert "Compiling" in line


def test_unwritable_cache_error_names_the_directory(tmp_path):
    (tmp_path / "file").touch()
    assert str(tmp_path / "file") in run_script(tmp_path, USER_SCRIPT, tmp_path / "file").stderr


def test_key_does_not_depend_on_imported_modules_or_duplicate_path_entries(tmp_path):
    source = """
import sys
sys.path += sys.path[::-1]
from kumite_engine.jit_cache import get_cache_directory
print(get_cache_directory().name)
"""
    assert run_script(tmp_path, source, tmp_path).stdout.strip() == get_cache_directory().name


def list_jit_modules():
    return [
        path
        for package_name in ("kumite_engine", "kumite_clients")
        for path in get_package_directory(package_name).rglob("*.py")
        if "kumite_engine.jit import" in path.read_text()
    ]


def test_key_covers_every_module_with_compiled_code():
    jit_modules = set(list_jit_modules())
    assert any(path.is_relative_to(get_package_directory("kumite_clients")) for path in jit_modules)
    assert jit_modules - set(list_compiled_sources()) == set()


def test_key_covers_every_constant_that_compiled_code_imports():
    constant_modules = {
        node.module
        for path in list_jit_modules()
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.ImportFrom)
        and node.module.startswith("kumite")
        and any(alias.name.isupper() for alias in node.names)
    }
    source_paths = {Path(find_spec(module_name).origin) for module_name in constant_modules}
    assert source_paths and source_paths - set(list_compiled_sources()) == set()
