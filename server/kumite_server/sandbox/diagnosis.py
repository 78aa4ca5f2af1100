"""Diagnosis of why bubblewrap fails on this machine, with the command that fixes it."""

import os
import shlex
from pathlib import Path

_APPARMOR_PROFILE_PATH = "/etc/apparmor.d/kumite-bwrap"
_APPARMOR_SYSCTL = "kernel.apparmor_restrict_unprivileged_userns"
#: For each sysctl that disables user namespaces when it is 0, a value that enables them.
_NAMESPACE_SYSCTLS = {"kernel.unprivileged_userns_clone": 1, "user.max_user_namespaces": 15000}
_CONTAINER_MARKER_PATHS = ("/.dockerenv", "/run/.containerenv")


def _read_sysctl(name: str) -> str | None:
    try:
        return Path("/proc/sys", *name.split(".")).read_text().strip()
    except OSError:
        return None


def explain_failure(bwrap_path: str, last_line: str) -> str:
    """Return the cause and the remedy on one line, given the `last_line` that bwrap printed."""
    summary = f"bubblewrap does not work here ({last_line})"
    is_root = os.geteuid() == 0  # Root's sandboxes have no user namespace.
    for name, enabling_value in _NAMESPACE_SYSCTLS.items():
        if not is_root and _read_sysctl(name) == "0":
            return (
                f"{summary}, because {name}=0 disables user namespaces. To enable them, run "
                f"`echo {name}={enabling_value} | sudo tee /etc/sysctl.d/99-kumite-{name}.conf "
                "&& sudo sysctl --system`"
            )
    if any(Path(marker_path).exists() for marker_path in _CONTAINER_MARKER_PATHS):
        return (
            f"{summary}, and this is a container, which by default may not create namespaces or "
            "mount /proc. Run it as a user other than root, with `--security-opt "
            "seccomp=unconfined --security-opt apparmor=unconfined --security-opt "
            "systempaths=unconfined`"
        )
    if not is_root and _read_sysctl(_APPARMOR_SYSCTL) == "1":
        profile = (
            f'abi <abi/4.0>, profile kumite-bwrap "{Path(bwrap_path).resolve()}" '
            "flags=(unconfined) { userns, }"
        )
        return (
            f"{summary}, because AppArmor restricts user namespaces ({_APPARMOR_SYSCTL}=1). To "
            f"allow them for bubblewrap alone, run `echo {shlex.quote(profile)} | sudo tee "
            f"{_APPARMOR_PROFILE_PATH} && sudo apparmor_parser -r {_APPARMOR_PROFILE_PATH}`"
        )
    return f"{summary}. The sandbox requires bubblewrap 0.7, Linux 5.3, and root or user namespaces"
