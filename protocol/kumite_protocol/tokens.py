"""The secret tokens of a server's seats and feed, and the files and invites that carry them."""

import json
import re
import secrets
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import platformdirs
from pydantic import BaseModel, Field, ValidationError

from kumite_engine.errors import KumiteError
from kumite_protocol.constants import LOOPBACK_HOST
from kumite_system.atomic_write import open_atomic

_SCHEME = "kumite://"
_INVITE_PATTERN = re.compile(
    rf"{_SCHEME}([\w.-]+):(\d{{1,5}})/([0-9a-f]{{32}})/([0-9a-f]{{64}})?(?![\w/])",
    re.ASCII | re.IGNORECASE,
)
_MAX_INVITE_FILE_BYTES = 4096


def _generate_token() -> str:
    return secrets.token_hex(16)


class Address(NamedTuple):
    """The network address of a server."""

    port: int
    host: str = LOOPBACK_HOST
    #: The server's public CURVE key in hexadecimal, or None if the traffic is not encrypted.
    key: str | None = None


class Tokens(BaseModel):
    """The tokens of one server. By default they are newly generated."""

    seats: tuple[str, str] = Field(default_factory=lambda: (_generate_token(), _generate_token()))
    feed: str = Field(default_factory=_generate_token)
    #: The server's address. It is set only in the file that `publish_tokens` writes.
    address: Address | None = None


def _get_token_path(port: int) -> Path:
    return platformdirs.user_state_path("kumite") / "tokens" / f"{port}.json"


@contextmanager
def create_secret_file(path: Path, text: str) -> Iterator[None]:
    """Write `text` to a file at `path` that only this user can read, and delete it on exit."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open_atomic(path, mode=0o600) as file:
        file.write(text.encode())
    try:
        yield
    finally:
        path.unlink(missing_ok=True)


def publish_tokens(tokens: Tokens, address: Address) -> AbstractContextManager[None]:
    """Return a context in which this user's `find_tokens` returns `tokens` and `address`."""
    text = tokens.model_copy(update={"address": address}).model_dump_json()
    return create_secret_file(_get_token_path(address.port), text)


def find_tokens(port: int) -> Tokens | None:
    """Return the tokens that this user's server on `port` has published, or None."""
    try:
        return Tokens.model_validate_json(_get_token_path(port).read_bytes())
    except FileNotFoundError, ValidationError:
        return None


def format_invite(address: Address, token: str) -> str:
    """Return the invite for `token` at `address`, as one word that a shell does not expand."""
    return f"{_SCHEME}{address.host}:{address.port}/{token}/{address.key or ''}"


def is_invite_path(text: str) -> bool:
    """Return whether `text` is a file path, as opposed to an invite or a fragment of one."""
    return bool(text.strip()) and not re.search(r"://|:\d+/[0-9a-f]{32}", text)


def read_invite(text: str) -> tuple[Address, str] | None:
    """Return the address and the token in an invite.

    Args:
        text: The invite, or the path of a file that holds it. Any text around the invite is
            ignored, because users copy the whole line that the server prints.

    Returns:
        The address and the token, or None if the file is missing or still empty.

    Raises:
        KumiteError: The text holds no complete invite, or holds several. The message omits the
            text, which may contain a token.
    """
    source_name = "the invite"
    if is_invite_path(text):
        file_bytes = b""
        with suppress(FileNotFoundError), Path(text).open("rb") as file:
            file_bytes = file.read(_MAX_INVITE_FILE_BYTES)
        if not file_bytes:  # The file is missing, or is still being copied.
            return None
        source_name, text = text, file_bytes.decode(json.detect_encoding(file_bytes), "replace")
    if (invite_count := text.lower().count(_SCHEME)) > 1:
        raise KumiteError(
            f"{source_name} holds {invite_count} invites; give only your own", "ambiguous_input"
        )
    if invite_match := _INVITE_PATTERN.search(text):
        host, port, token, key = map(str.lower, invite_match.groups(""))
        # Without a key, the token would cross the network unencrypted.
        if 0 < int(port) < 1 << 16 and (key or host == LOOPBACK_HOST):
            return Address(int(port), host, key or None), token
    raise KumiteError(
        f"{source_name} does not have the form {_SCHEME}HOST:PORT/TOKEN/KEY; copy the whole invite "
        "that `kumite serve` printed",
        "invalid_invite",
    )
