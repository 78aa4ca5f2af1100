"""The settings that Podman without cgroups cannot apply, and so no container test checks."""

import pytest
import yaml

from harness import PROJECT_ROOT

COMPOSE = yaml.safe_load((PROJECT_ROOT / "docker" / "compose.yaml").read_text())
SERVICES = COMPOSE["services"]


@pytest.mark.parametrize("name", ["p1", "p2"])
def test_client_declares_resource_limits(name):
    limits = [SERVICES[name][key] for key in ("cpus", "mem_limit", "memswap_limit", "pids_limit")]
    assert limits == [1, "512m", "512m", 256]


@pytest.mark.parametrize("name", ["p1", "p2"])
def test_client_network_has_no_gateway_to_the_host(name):
    (network,) = (COMPOSE["networks"][network] for network in SERVICES[name]["networks"])
    assert network["internal"] and list(network["driver_opts"].values()) == ["isolated"]


def test_only_the_league_disables_security_profiles():
    assert [name for name in SERVICES if "unconfined" in str(SERVICES[name])] == ["league"]


@pytest.mark.parametrize("name", SERVICES)
def test_service_is_not_privileged(name):
    assert SERVICES[name]["read_only"] and SERVICES[name]["cap_drop"] == ["ALL"]
    assert not {"privileged", "ports", "network_mode", "pid"} & SERVICES[name].keys()


@pytest.mark.parametrize("name", ["p1", "p2", "league"])
def test_memory_file_systems_that_hold_entries_allow_execution(name):
    """Docker mounts a tmpfs with `noexec` by default, and Podman does not."""
    assert all("exec" in tmpfs.split(":")[1].split(",") for tmpfs in SERVICES[name]["tmpfs"])
