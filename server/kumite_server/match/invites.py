"""The address on which ``kumite serve`` listens, and the publication of its tokens and invites."""

import logging
import re
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from kumite_engine.errors import KumiteError
from kumite_protocol.constants import LOOPBACK_HOST
from kumite_protocol.tokens import (
    Address,
    Tokens,
    create_secret_file,
    format_invite,
    publish_tokens,
)
from kumite_server.match.router_socket import Router

logger = logging.getLogger(__name__)

_ALL_INTERFACES = "0.0.0.0"


def resolve_listen_address(host: str, advertised_host: str | None) -> str:
    """Return the IPv4 address of `host`, after validating it together with `advertised_host`.

    The arguments are the values of ``--host`` and ``--advertise``. An invalid value raises
    `KumiteError`.
    """
    if advertised_host is not None and not re.fullmatch(r"[\w.-]+", advertised_host, re.ASCII):
        raise KumiteError(
            f'--advertise must be a host name or an IPv4 address, got "{advertised_host}"',
            "invalid_argument",
        )
    try:
        address = socket.gethostbyname(host)
    except OSError, UnicodeError:
        raise KumiteError(
            f'--host must be a name or an IPv4 address of this machine, got "{host}"',
            "invalid_argument",
        ) from None
    if advertised_host is not None and address == LOOPBACK_HOST:
        raise KumiteError(
            "--advertise requires --host, because by default only this machine can connect",
            "invalid_argument",
        )
    return address


@contextmanager
def publish_invites(
    tokens: Tokens,
    router: Router,
    host: str,
    advertised_host: str | None,
    invite_directory: Path | None,
) -> Iterator[None]:
    """Log the token or the invite of each seat and of the feed, and publish them to this user.

    Args:
        tokens: The server's tokens.
        router: The server's socket, which has the port and the public key.
        host: The value of ``--host``.
        advertised_host: The host to put in the invites, or None to derive it from `host`.
        invite_directory: If given, the invites are written there and only their paths are logged.
            Each invite has its own subdirectory, so that it can be shared alone. The files are
            deleted on exit.
    """
    is_wildcard = socket.gethostbyname(host) == _ALL_INTERFACES
    local_host = LOOPBACK_HOST if is_wildcard or not router.public_key else host
    remote_host = advertised_host or (socket.gethostname() if is_wildcard else local_host)
    address = Address(router.port, remote_host, router.public_key)
    with ExitStack() as secret_files:
        secret_files.enter_context(publish_tokens(tokens, address._replace(host=local_host)))
        # These lines use the warning level so that --quiet keeps them: clients need them to join.
        logger.warning("waiting for two players on port %d", router.port)
        for label, token in (
            ("seat 1", tokens.seats[0]),
            ("seat 2", tokens.seats[1]),
            ("feed", tokens.feed),
        ):
            if invite_directory is not None:
                path = invite_directory / label.replace(" ", "") / "invite"
                text = format_invite(address, token) + "\n"
                secret_files.enter_context(create_secret_file(path, text))
                logger.warning("%s invite: in %s", label, path)
            elif router.public_key is not None:
                logger.warning("%s invite: %s", label, format_invite(address, token))
            else:
                logger.warning("%s token: %s", label, token)
        yield
