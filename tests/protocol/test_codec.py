"""Encoding and decoding of messages."""

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness import BEAR, TIGER
from kumite_engine.match import Match
from kumite_protocol.codec import (
    ProtocolError,
    decode_client_message,
    decode_server_message,
    encode_message,
)
from kumite_protocol.messages import ClientMessage, GameStart

scalars = st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.floats() | st.text()
field_values = st.recursive(scalars | st.binary(), st.lists, max_leaves=3) | st.integers(0, 2)
field_names = st.sampled_from(["version", "token", "name", "seat", "frame", "keys", "reason"])
malformed_messages = st.builds(
    lambda message_type, fields: msgpack.packb({"type": message_type, **fields}),
    st.sampled_from(["hello", "ready", "answer", "resign"]) | field_values,
    st.dictionaries(field_names, field_values),
)


@settings(max_examples=500)
@given(st.binary() | malformed_messages)
def test_any_bytes_decode_or_raise_short_protocol_error(payload):
    try:
        assert isinstance(decode_client_message(payload), ClientMessage)
    except ProtocolError as error:
        assert 0 < len(str(error)) <= 300


@pytest.mark.parametrize(
    "payload",
    [b"\x91" * 60_000, b"\xdd\xff\xff\xff\xff", b"\x81\x90\x00"],
    ids=["deeply nested", "huge array", "unhashable key"],
)
def test_pathological_msgpack_raises_bad_message(payload):
    with pytest.raises(ProtocolError, check=lambda error: error.code == "bad_message"):
        decode_client_message(payload)


def test_game_start_with_characters_round_trips():
    message = GameStart(seat=2, game=Match((TIGER, BEAR)).create_briefing(1, 2))
    assert decode_server_message(encode_message(message)) == message
