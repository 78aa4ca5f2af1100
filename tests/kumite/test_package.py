"""The distribution's version, modules and dependency bounds."""

import re
import sys
import tomllib
from importlib.metadata import version

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

import kumite
from harness import PROJECT_ROOT, TIMEOUT_SECONDS


def test_version_option_prints_the_version_and_imports_no_large_library(cli):
    process = cli.spawn_process([sys.executable, "-X", "importtime", "-m", "kumite", "--version"])
    output, import_log = process.communicate(timeout=TIMEOUT_SECONDS)
    assert (process.returncode, output) == (0, f"kumite {version('kumite')}\n")
    assert not re.search(r"\| +(numba|numpy|zmq)$", import_log, re.MULTILINE)


def test_package_has_the_installed_version():
    assert kumite.__version__ == version("kumite")


def test_public_module_is_an_attribute_without_its_own_import(cli):
    script = "import kumite.gym; print(len(kumite.encoding.ACTIONS))"
    output, errors = cli.spawn_process([sys.executable, "-c", script]).communicate(
        timeout=TIMEOUT_SECONDS
    )
    assert output == "41\n", errors


@pytest.mark.parametrize("name", ["numba", "llvmlite"])
def test_compiler_is_bounded_to_the_tested_minor_version(name):
    project = tomllib.loads((PROJECT_ROOT / "pyproject.toml").read_text())["project"]
    requirements = map(Requirement, project["dependencies"])
    (specifier,) = (
        requirement.specifier for requirement in requirements if requirement.name == name
    )
    installed_version = Version(version(name))
    assert installed_version in specifier
    assert f"{installed_version.major}.{installed_version.minor + 1}" not in specifier
