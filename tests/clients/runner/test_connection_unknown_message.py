"""A client works with a later server that has more types of message."""

import msgpack
import zmq

from harness import TIMEOUT_SECONDS
from kumite_engine.state import LAYOUT


def test_client_ignores_unknown_message_type(cli):
    welcome = {"type": "welcome", "version": 1, "seat": 1, "clock": "lockstep"}
    welcome |= {"silence_seconds": None, "layout": LAYOUT}
    unknown_message = {"type": "unknown_type", "state": "invalid state"}
    goodbye = {"type": "goodbye", "finished": True}
    with zmq.Context() as context, context.socket(zmq.ROUTER) as server_socket:
        server_socket.rcvtimeo, server_socket.linger = 1000 * TIMEOUT_SECONDS, 0
        server_socket.bind(f"tcp://127.0.0.1:{cli.port}")
        client = cli.start_join("idle", "--token=any")
        address, _ = server_socket.recv_multipart()
        for message in (unknown_message, welcome, unknown_message, goodbye):
            server_socket.send_multipart([address, msgpack.packb(message)])
        assert client.wait(TIMEOUT_SECONDS) == 0
