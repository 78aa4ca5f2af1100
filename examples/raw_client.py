"""A complete client that needs only pyzmq and msgpack. It walks up to its opponent and kicks.

Start ``kumite serve``, and then run ``python examples/raw_client.py PORT TOKEN``.
"""

import struct
import sys

import msgpack
import zmq

KEY_B, KEY_LEFT, KEY_RIGHT = 2, 16, 32
#: The client kicks when the centres of the two bodies are at most this many pixels apart.
KICK_DISTANCE = 110


def get_centre_x(state, layout, side):
    """Return the x coordinate of the centre of the fighter on `side`, in the binary `state`."""
    integers = [integer for (integer,) in struct.iter_unpack("<i", state)]
    offset = len(layout["header"]) + side * len(layout["fighter"])
    fighter = dict(zip(layout["fighter"], integers[offset:], strict=False))
    return fighter["x"] + (fighter["body.left"] + fighter["body.right"]) // 2


def choose_keys(observation, layout, side):
    """Return the keys that the fighter on `side` holds on the frame of `observation`."""
    state = observation["state"]
    if state is None:
        return 0
    opponent_dx = get_centre_x(state, layout, 1 - side) - get_centre_x(state, layout, side)
    if abs(opponent_dx) > KICK_DISTANCE:
        return KEY_RIGHT if opponent_dx > 0 else KEY_LEFT
    # A button registers only when it is newly pressed, so release it on every other frame.
    return 0 if observation["keys"][-1] & KEY_B else KEY_B


def play(socket, token):
    """Take the seat of `token` on the connected `socket`, and play until the match ends."""

    def send_message(**message):
        socket.send(msgpack.packb(message))

    send_message(type="hello", version=1, token=token, name="raw")
    while True:
        message = msgpack.unpackb(socket.recv())
        message_type = message["type"]
        if message_type == "welcome":
            layout, seat = message["layout"], message["seat"]
        elif message_type == "game_start":
            side = message["game"]["side"]
            send_message(type="ready", seat=seat)
        elif message_type == "observation":
            keys = choose_keys(message, layout, side)
            send_message(type="answer", seat=seat, frame=message["frame"], keys=keys)
        elif message_type in ("round_start", "round_end", "game_end"):
            send_message(type="ready", seat=seat)
        elif message_type == "error":
            sys.exit(message["message"])
        elif message_type == "goodbye":
            return


if __name__ == "__main__":
    port, token = sys.argv[1:]
    with zmq.Context() as context, context.socket(zmq.DEALER) as socket:
        socket.rcvtimeo, socket.linger = 5000, 0
        socket.connect(f"tcp://127.0.0.1:{port}")
        try:
            play(socket, token)
        except zmq.Again:
            sys.exit("the server has sent nothing for 5 s")
