"""The image's entry point: ``entrypoint.py SERVICE ARGUMENT...``.

Compose cannot choose a user from the owner of a directory. So a service that writes to the host
starts here as root, and runs kumite as that owner. This process never imports kumite.
"""

import os
import shutil
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NoReturn

import link
from caches import VOLUME_CACHE_DIRECTORY, copy_tree, create_private_caches, refresh_volume
from client import run_client
from processes import Supervisor, build_script_command, kill_other_processes
from users import (
    SEAT_USERS,
    SERVICE_USER,
    User,
    build_command,
    change_owner,
    get_owner,
    select_user,
)

_REPLAY_DIRECTORY = Path("/replays")
_LEAGUE_DIRECTORY = Path("/league")
_LEAGUE_CACHE = Path("/cache")
#: A copy of the characters, for a league whose user may not be able to read root's.
_DATA_COPY = Path("/tmp/data")
#: One volume for each seat and one for the feed.
_INVITE_DIRECTORY = Path("/invites")
#: Where the server writes the invites, readable only by its own user.
_PRIVATE_INVITE_DIRECTORY = Path("/tmp/invites")


def run_kumite(arguments: Sequence[str]) -> NoReturn:
    """Run ``kumite ARGUMENTS`` as the container's user."""
    create_private_caches()
    os.execvp("kumite", ["kumite", *arguments])


def _build_recording_command(arguments: Sequence[str]) -> list[str]:
    """Return the command that runs ``kumite ARGUMENTS`` as the user who gets the replays."""
    return build_command(
        select_user(_REPLAY_DIRECTORY), build_script_command("entrypoint.py", "kumite", *arguments)
    )


def run_puppet(arguments: Sequence[str]) -> NoReturn:
    """Run ``kumite puppet ARGUMENTS`` as the user who gets the replays."""
    command = _build_recording_command(["puppet", f"--record={_REPLAY_DIRECTORY}", *arguments])
    os.execvp(command[0], command)


def run_warm(ai_names: Sequence[str]) -> int:
    """Prepare the volumes for the two AIs in `ai_names`, and return the exit status."""
    for seat in SEAT_USERS:
        link.reset_volume(_INVITE_DIRECTORY / f"seat{seat}")
    refresh_volume()
    # The seats' directories may have different owners, and are mounted read-only.
    command = build_command(
        SERVICE_USER, build_script_command("warm.py", *ai_names), all_files=True
    )
    for volume in (VOLUME_CACHE_DIRECTORY, *(Path(f"/packages{seat}") for seat in SEAT_USERS)):
        change_owner(volume, SERVICE_USER)
    exit_status = Supervisor().run(command)
    for seat, user in SEAT_USERS.items():
        change_owner(Path(f"/packages{seat}"), user)
    return exit_status


def run_server(arguments: Sequence[str]) -> int:
    """Run ``kumite ARGUMENTS``, and publish each invite to the users of its own volume."""
    supervisor, exit_status = Supervisor(), 1
    links = [link.ServerEnd(_INVITE_DIRECTORY / f"seat{seat}") for seat in SEAT_USERS]
    invites = [volume / "invite" for volume in _INVITE_DIRECTORY.iterdir()]
    pending_invites = set(invites)

    def poll_server() -> bool:
        for invite in [*pending_invites]:
            source = _PRIVATE_INVITE_DIRECTORY / invite.relative_to(_INVITE_DIRECTORY)
            with suppress(FileNotFoundError):
                Path(shutil.copyfile(source, f"{invite}.part")).replace(invite)
                pending_invites.remove(invite)
        return supervisor.is_stop_requested or any(
            server_link.is_stop_requested() for server_link in links
        )

    try:
        options = [f"--invites={_PRIVATE_INVITE_DIRECTORY}", f"--record={_REPLAY_DIRECTORY}"]
        exit_status = supervisor.run(_build_recording_command([*arguments, *options]), poll_server)
    finally:
        for invite in invites:
            invite.unlink(missing_ok=True)
        for server_link in links:
            server_link.close(exit_status)
    return exit_status


def run_league(arguments: Sequence[str]) -> int:
    """Run the league as a user other than root, which bubblewrap needs for a user namespace."""
    candidates = (select_user(_LEAGUE_DIRECTORY), get_owner(_LEAGUE_DIRECTORY), SERVICE_USER)
    user = next(candidate for candidate in candidates if candidate.uid != 0)
    refresh_volume()
    for volume in (VOLUME_CACHE_DIRECTORY, _LEAGUE_CACHE):
        change_owner(volume, user)

    def run_league_command(replay_directory: Path) -> int:
        command = [
            "kumite",
            "league",
            str(_LEAGUE_DIRECTORY),
            f"--record={replay_directory}",
            *arguments,
        ]
        return Supervisor().run(build_command(user, command))

    if user.uid != SERVICE_USER.uid:
        return run_league_command(_REPLAY_DIRECTORY)
    # Root's league belongs to SERVICE_USER while it runs. After a kill, the next run restores it.
    replay_directory = _LEAGUE_CACHE / "replays"
    copy_tree(Path(os.environ["XDG_DATA_HOME"]), _DATA_COPY)
    os.environ["XDG_DATA_HOME"] = str(_DATA_COPY)
    try:
        change_owner(_LEAGUE_DIRECTORY, user, previous_uid=0)
        return run_league_command(replay_directory)
    finally:
        kill_other_processes()
        change_owner(_LEAGUE_DIRECTORY, User(0, 0), previous_uid=user.uid)
        _move_replays(replay_directory)


def _move_replays(source: Path) -> None:
    """Move the regular files under `source` to `_REPLAY_DIRECTORY`, and give them to its owner."""
    if not source.is_dir(follow_symlinks=False):
        return
    owner = select_user(_REPLAY_DIRECTORY)
    for path in sorted(source.rglob("*")):
        destination = _REPLAY_DIRECTORY / path.relative_to(source)
        if path.is_dir(follow_symlinks=False):
            destination.mkdir(exist_ok=True)
        elif path.is_file(follow_symlinks=False):
            shutil.copyfile(path, destination)
        else:
            continue
        os.lchown(destination, *owner)
    shutil.rmtree(source)


_SERVICES: dict[str, Callable[[Sequence[str]], int]] = {
    "kumite": run_kumite,
    "warm": run_warm,
    "server": run_server,
    "p1": partial(run_client, 1),
    "p2": partial(run_client, 2),
    "puppet": run_puppet,
    "league": run_league,
}

if __name__ == "__main__":
    try:
        sys.exit(_SERVICES[sys.argv[1]](sys.argv[2:]))
    except OSError as error:
        sys.exit(f"kumite: {error} [io_error]")
