"""What an AI receives on its socket, checked against the undelayed spectator feed."""

import random
import struct

import msgpack
import pytest

from harness import FREE_PROJECTILE_CHARACTER, read_json_result, write_character

OBSERVATION_FIELDS = {"type", "seat", "frame", "state", "control", "keys", "sent", "budget"}
#: The opponent's name, note or error message, which must never reach the player.
SECRET_TEXT = "zzyzx"
SECRET_SEED = 424242
OPPONENT_SOURCE = f"""
def act(self, observation):
    self.note({SECRET_TEXT!r})
    return Random.act(self, observation)
"""


def decode_state(state_bytes, layout):
    """Return the header's fields by name, and each fighter's fields by ``(side, name)``."""
    integers = [integer for (integer,) in struct.iter_unpack("<i", state_bytes)]
    keys = [*layout["header"], *((side, name) for side in (0, 1) for name in layout["fighter"])]
    return dict(zip(keys, integers, strict=False)) | {"projectiles": integers[len(keys) :]}


@pytest.mark.parametrize("seat", [1, 2])
def test_ai_receives_only_delayed_state_own_control_and_own_keys(cli, seat):
    character_directory = write_character(FREE_PROJECTILE_CHARACTER, cli.directory)
    server = cli.start_server(
        "--timed", "--games", 2, "--characters", character_directory, "--seed", SECRET_SEED
    )
    spectator = cli.connect_client()
    layout = spectator.send_hello(cli.tokens.feed)["layout"]
    player, rng = cli.connect_to_seat(seat), random.Random(seat)
    preamble = "from kumite_clients.ais.random import Random"
    cli.start_join(cli.write_ai(OPPONENT_SOURCE, f"{SECRET_TEXT}.py", preamble=preamble))
    messages = player.play_to_end(lambda observation: rng.randrange(128))
    feed_frames = [event for event in spectator.play_to_end() if event["type"] == "feed_frame"]
    observations = [message for message in messages if message["type"] == "observation"]
    assert read_json_result(server)["games"][1]["forfeit"] is None
    assert len(observations) == len(feed_frames) == 7200

    masked_frame_count = projectile_frame_count = 0
    for index, observation in enumerate(observations):
        game_index, frame = divmod(index, 3600)
        side = (seat - 1 + game_index) % 2
        assert set(observation) == OBSERVATION_FIELDS and observation["frame"] == frame
        recent_frames = feed_frames[index - min(frame, 14) : index]
        assert list(observation["keys"]) == [event["keys"][seat - 1] for event in recent_frames]
        undelayed_state = decode_state(feed_frames[index - 1]["state"], layout)
        assert observation["control"] == (frame > 0 and undelayed_state[side, "control"])
        if frame < 15:
            assert observation["state"] is None
            continue
        delayed_state = decode_state(feed_frames[index - 15]["state"], layout)
        masked_fields = {
            (1 - side, name): 0 for name in layout["fighter"] if name.startswith("inputs.")
        }
        expected_state = delayed_state | masked_fields | {"side": side}
        assert decode_state(observation["state"], layout) == expected_state
        assert delayed_state["frame"] == frame - 15
        masked_frame_count += any(delayed_state[key] for key in masked_fields)
        projectile_frame_count += bool(delayed_state["projectiles"])
    assert masked_frame_count > 1000 and projectile_frame_count > 100

    lifecycle_messages = [message for message in messages if message["type"] != "observation"]
    encoded_messages = msgpack.packb(lifecycle_messages)
    assert SECRET_TEXT.encode() not in encoded_messages
    assert msgpack.packb(SECRET_SEED) not in encoded_messages
    message_types = {message["type"] for message in lifecycle_messages} - {"goodbye"}
    assert message_types == {"game_start", "round_start", "round_end", "game_end"}


def test_forfeit_reason_is_withheld_from_opponent(cli):
    server = cli.start_server()
    player = cli.connect_to_seat(2)
    cli.start_join(cli.write_ai(f"def act(self, observation): raise ValueError({SECRET_TEXT!r})"))
    messages = player.play_to_end()
    assert SECRET_TEXT in read_json_result(server)["games"][0]["forfeit"]["reason"]
    assert messages[-2]["result"]["winner"] == 1
    assert SECRET_TEXT not in str(messages)
