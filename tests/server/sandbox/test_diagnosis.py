"""The explanation of why bubblewrap fails."""

import os
from pathlib import Path

import pytest

from entrants import needs_sandbox
from kumite_server.sandbox.bubblewrap import get_sandbox_unavailable_reason


@needs_sandbox
@pytest.mark.parametrize(
    ("sysctl_name", "sysctl_value", "expected_remedy"),
    [
        ("kernel.apparmor_restrict_unprivileged_userns", "1", "sudo apparmor_parser -r"),
        ("kernel.unprivileged_userns_clone", "0", "kernel.unprivileged_userns_clone=1"),
        ("user.max_user_namespaces", "0", "user.max_user_namespaces=15000"),
    ],
)
def test_disabled_user_namespaces_are_reported_with_remedy(
    tmp_path, monkeypatch, sysctl_name, sysctl_value, expected_remedy
):
    fake_bwrap = tmp_path / "bwrap"
    fake_bwrap.write_text(
        "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1"
    )
    fake_bwrap.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    sysctl_path = Path("/proc/sys", *sysctl_name.split("."))
    real_read_text, real_exists = Path.read_text, Path.exists
    # Simulate an unprivileged user outside a container, on a host with that sysctl value.
    with monkeypatch.context() as patch:
        patch.setattr(os, "geteuid", lambda: 1000)
        patch.setattr(Path, "exists", lambda path: not path.match(".*env") and real_exists(path))
        patch.setattr(
            Path,
            "read_text",
            lambda path: sysctl_value if path == sysctl_path else real_read_text(path),
        )
        reason = get_sandbox_unavailable_reason.__wrapped__()
    assert f"{sysctl_name}={sysctl_value}" in reason and expected_remedy in reason
