"""Encoding and decoding of messages. A message is one msgpack map in one ZeroMQ frame."""

from functools import cache
from typing import Annotated, Any, cast

import msgpack
from pydantic import Field, TypeAdapter, ValidationError

from kumite_engine.state import is_valid_state
from kumite_protocol.constants import PROTOCOL_VERSION
from kumite_protocol.messages import ClientMessage, ErrorCode, Message, ServerMessage

_MAX_ERROR_LENGTH = 300
# `vars` encodes nested objects, so their attribute names are part of the wire format.
_pack_map = msgpack.Packer(default=vars, unicode_errors="replace").pack


class ProtocolError(Exception):
    """The received bytes are not a valid message. `code` is the `ErrorCode` to reply with."""

    def __init__(self, message: str, code: ErrorCode = "bad_message") -> None:
        super().__init__(message[:_MAX_ERROR_LENGTH])
        self.code = code


class UnknownMessageTypeError(ProtocolError):
    """The message is well-formed, but this version of kumite does not know its type."""


def encode_message(message: Message) -> bytes:
    """Return the bytes that represent `message` on the wire."""
    return _pack_map(message.__dict__)


def decode_client_message(payload: bytes) -> ClientMessage:
    """Return the client's message that `payload` encodes, or raise `ProtocolError`."""
    return cast(ClientMessage, _decode_message(payload, is_from_client=True))


def decode_server_message(payload: bytes) -> ServerMessage:
    """Return the server's message that `payload` encodes, or raise `ProtocolError`."""
    message = _decode_message(payload, is_from_client=False)
    # The models do not check the state, because the server would then check its own on each frame.
    state = message.__dict__.get("state")
    if state is not None and not is_valid_state(state):
        raise ProtocolError(
            f"state: the {len(state)} bytes have the wrong length, or hold a number out of range"
        )
    return cast(ServerMessage, message)


@cache
def _get_validator(is_from_client: bool) -> Any:
    message_union: Any = ClientMessage if is_from_client else ServerMessage
    return TypeAdapter(Annotated[message_union, Field(discriminator="type")]).validator


def _decode_message(payload: bytes, is_from_client: bool) -> Any:
    try:
        fields = msgpack.unpackb(payload)
    except ValueError, TypeError, OverflowError:
        raise ProtocolError("the message is not valid msgpack") from None
    if not isinstance(fields, dict) or not isinstance(fields.get("type"), str):
        raise ProtocolError('the message is not a map with a string field "type"')
    # The version is checked first, because another version may have different fields.
    if (
        fields["type"] in ("hello", "welcome")
        and fields.get("version", PROTOCOL_VERSION) != PROTOCOL_VERSION
    ):
        raise ProtocolError(
            f"protocol version {fields['version']!r:.20} is not supported, "
            f"expected {PROTOCOL_VERSION}",
            "wrong_version",
        )
    try:
        return _get_validator(is_from_client).validate_python(fields)
    except ValidationError as error:
        first_error = error.errors()[0]
        if first_error["type"] == "union_tag_invalid":
            raise UnknownMessageTypeError(f"type: {first_error['msg']}") from None
        field_path = ".".join(map(str, first_error["loc"]))
        raise ProtocolError(f"{field_path}: {first_error['msg']}") from None
