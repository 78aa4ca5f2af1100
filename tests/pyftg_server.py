"""A mock FightingICE 7 server, which serves pyftg's protocol from kumite's engine.

Importing this module skips the importing test module if pyftg is not installed.
"""

import pytest

pytest.importorskip("pyftg", reason="pip install --no-deps pyftg")

from google.protobuf.json_format import ParseDict
from pyftg.models.frame_data import FrameData
from pyftg.protoc import message_pb2, service_pb2

from kumite_clients.bridges.keys import convert_key
from kumite_clients.bridges.pyftg.frame_converter import convert_state
from kumite_engine.round import iter_rounds

#: The values of ``PlayerGameState.state_flag``.
INITIALIZE_FLAG, PROCESSING_FLAG, ROUND_END_FLAG, GAME_END_FLAG = 1, 3, 4, 5


def convert_to_json(model):
    """Return a pyftg model as nested dictionaries, lists and numbers."""
    if isinstance(model, list):
        return [convert_to_json(element) for element in model if element is not None]
    if hasattr(model, "to_int"):
        return model.to_int()
    if hasattr(model, "__dataclass_fields__"):
        return {name: convert_to_json(field_value) for name, field_value in vars(model).items()}
    return int(model) if hasattr(model, "name") else model


def convert_to_protobuf(frame_data):
    return ParseDict(convert_to_json(frame_data), message_pb2.GrpcFrameData())


def receive_message(stream, message_class):
    return message_class.FromString(stream.read(int.from_bytes(stream.read(4), "little")))


def send_message(stream, message, prefix=b""):
    payload = message.SerializeToString()
    stream.write(prefix + len(payload).to_bytes(4, "little") + payload)
    stream.flush()


def serve_match(listener, match):
    """Serve one game of `match` to a client that plays P2, against a P1 that presses nothing.

    Returns:
        The client's ``RunGameRequest``, and the digest of each round.
    """
    with listener.accept()[0] as control_socket, control_socket.makefile("rwb") as control_stream:
        assert control_stream.read(1) == b"\x02"
        request = receive_message(control_stream, service_pb2.RunGameRequest)
        send_message(control_stream, service_pb2.RunGameResponse())
        with listener.accept()[0] as player_socket, player_socket.makefile("rwb") as player_stream:
            assert player_stream.read(1) == b"\x01"
            assert not receive_message(player_stream, service_pb2.InitializeRequest).player_number
            digests = serve_rounds(player_stream, match)
            player_stream.write(b"\x00")
        control_stream.write(b"\x00")
    return request, digests


def serve_rounds(stream, match):
    """Play the rounds of `match` with the client on `stream`, and return their digests."""

    def send_game_state(flag, **fields):
        send_message(stream, service_pb2.PlayerGameState(state_flag=flag, **fields), b"\x01")

    def request_keys(frame_data, has_control=False):
        send_game_state(
            PROCESSING_FLAG, frame_data=convert_to_protobuf(frame_data), is_control=has_control
        )
        return int(convert_key(receive_message(stream, message_pb2.GrpcKey)))

    # Without --limithp, FightingICE still sends its default max_hps.
    game_data = {"max_hps": [match.hp or 400] * 2, "character_names": ["BEAR", "CRANE"]}
    send_game_state(INITIALIZE_FLAG, game_data=game_data)
    digests = []
    for game_round in iter_rounds(match, 1):
        assert [request_keys(FrameData()) for _ in range(5)] == [0] * 5
        while not game_round.is_over:
            state, has_control, _ = game_round.get_view(2)
            frame_data = convert_state(state, match.characters, game_round.number)
            game_round.advance_frame(0, request_keys(frame_data, has_control))
        result = game_round.get_result()
        digests.append(result.digest)
        send_game_state(
            GAME_END_FLAG if game_round.number == match.rounds else ROUND_END_FLAG,
            round_result={"current_round": game_round.number, "remaining_hps": result.hp},
        )
    return digests
