"""A client validates the server's messages before compiled code uses them as indices."""

import struct
from dataclasses import asdict

import msgpack
import pytest
import zmq

from harness import TIGER, TIMEOUT_SECONDS
from kumite import Simulator
from kumite_engine.match import Match
from kumite_engine.state import LAYOUT

START_STATE = Simulator(TIGER, TIGER).start().data
BRIEFING = asdict(Match((TIGER, TIGER)).create_briefing(1, 1))
WELCOME_MESSAGE = {
    "type": "welcome",
    "version": 1,
    "seat": 1,
    "clock": "lockstep",
    "silence_seconds": None,
    "layout": LAYOUT,
}
GAME_START_MESSAGE = {"type": "game_start", "seat": 1, "game": BRIEFING}


def create_observation(field_index=0, field_value=0, **overrides):
    """Return an observation message whose state has `field_value` in the int32 `field_index`."""
    offset = 4 * field_index
    state = START_STATE[:offset] + struct.pack("<i", field_value) + START_STATE[offset + 4 :]
    fields = {"seat": 1, "frame": 15, "state": state, "control": True, "keys": bytes(14)}
    return {"type": "observation", "sent": 0.0, "budget": 0.01, **fields, **overrides}


@pytest.mark.parametrize(
    ("invalid_message", "error_fragment"),
    [
        (create_observation(2, 10**9), "state"),
        (create_observation(3 + LAYOUT["fighter"].index("action"), 10**8), "state"),
        (create_observation(seat=2), "seat 2"),
        (GAME_START_MESSAGE | {"game": BRIEFING | {"side": 7}}, "got 7"),
    ],
    ids=["projectile count", "action", "seat", "side"],
)
def test_out_of_range_value_exits_1_with_bad_message(cli, invalid_message, error_fragment):
    with zmq.Context() as context, context.socket(zmq.ROUTER) as server:
        server.rcvtimeo, server.linger = 1000 * TIMEOUT_SECONDS, 0
        server.bind(f"tcp://127.0.0.1:{cli.port}")
        client = cli.start_join("mcts", "--token=any")
        client_identity, _ = server.recv_multipart()
        for message in (WELCOME_MESSAGE, GAME_START_MESSAGE, invalid_message):
            server.send_multipart([client_identity, msgpack.packb(message)])
        _, stderr = client.communicate(timeout=TIMEOUT_SECONDS)
    assert client.returncode == 1
    assert error_fragment in stderr
    assert stderr.endswith("[bad_message]\n")
    assert "Traceback" not in stderr
