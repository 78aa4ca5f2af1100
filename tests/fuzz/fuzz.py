"""A mutation fuzzer. It passes mutated inputs to each parser, and uses whatever a parser accepts.

    NUMBA_CACHE_DIR=EMPTY_DIRECTORY python tests/fuzz/fuzz.py COUNT [SEED [TARGET...]]

Any exception other than a refusal is a failure. Compiled code checks its indices here, so the
fuzzer must not share Numba's cache with other runs.

Each target is an endless generator of test cases. A test case is a function with no parameters.
"""

import faulthandler
import os
import random
import resource
import struct
import sys
import tempfile
import traceback
import zlib
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

os.environ |= {"NUMBA_BOUNDSCHECK": "1", "OPENBLAS_NUM_THREADS": "1"}

import msgpack
import numpy as np
from mutations import mutate_archive, mutate_bytes, mutate_structure, mutate_text

from kumite import Action, KumiteError, find_character, load_replay, play
from kumite_clients.ais.sensei.ai import Sensei
from kumite_clients.analysis.replay_ranking import compute_features
from kumite_clients.analysis.replay_summary import summarize_replay
from kumite_clients.arcs.arc_csv import format_arc, read_arc
from kumite_clients.loader.entry_resolver import create_entry
from kumite_clients.rl.checkpoint import BUNDLED_TABLE_DIRECTORY, Checkpoint
from kumite_clients.rl.move_prior import MovePrior
from kumite_clients.sdk.driver import AIDriver
from kumite_engine.actions import AttackType, Stance
from kumite_engine.characters.parser import (
    format_character,
    load_character,
    validate_character,
)
from kumite_engine.frame import step
from kumite_engine.match import Match
from kumite_engine.resimulation import RoundTrace
from kumite_engine.round import iter_rounds
from kumite_engine.simulator import Simulator
from kumite_engine.state import State
from kumite_protocol import messages
from kumite_protocol.codec import (
    ProtocolError,
    decode_client_message,
    decode_server_message,
    encode_message,
)
from kumite_protocol.entry.manifest import Manifest
from kumite_protocol.entry.model import Entry
from kumite_protocol.replay import kumite_format
from kumite_server.league.settings import LeagueSettings, read_settings_file

MAX_MEMORY_BYTES = 3 << 30
CASE_TIMEOUT_SECONDS = 20
CRANE = find_character("CRANE")
MATCH = Match((CRANE, CRANE), rounds=1, seed=0)
CHARACTER_FILES = dict(
    zip(("Motion.csv", "gSetting.txt"), map(str.encode, format_character(CRANE)), strict=True)
)
MANIFEST = b'version = 1\nname = "alice"\nai = "ai.py:depth=3"\ndependencies = ["scipy>=1.14"]\n'
#: The largest magnitude that the parser allows, for each `Move` field that contains the key.
FIELD_LIMITS = {
    **dict.fromkeys(("speed", "impact"), 1000),
    **dict.fromkeys(("damage", "energy", "level"), 10_000),
    **dict.fromkeys(("stun", "cancel_frame"), 3600),
}


def write_file(name, input_bytes):
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(input_bytes)
    return path


def run_search(driver, frame, state, has_control, keys):
    driver.round_start(1)
    driver.choose_keys(frame, state, has_control, keys, 0)


def exercise_character(rng, character):
    """Assert that a round of random keys stays far within an int32, and search from its states."""
    keys = np.random.default_rng(rng.getrandbits(32)).integers(128, size=(3600, 2), dtype=np.uint8)
    simulator = Simulator(character, character, seed=0)
    trace = RoundTrace(simulator, None, keys.repeat(rng.choice([1, 5]), axis=0)[:3600])
    for field_name in ("hp", "energy", "x", "y", "vx", "vy", "remaining"):
        assert np.abs(trace.fighters[field_name].astype(int)).max() < 2**30, field_name
    driver = AIDriver(Sensei(iterations=30))
    driver.game_start(Match((character, character), seed=0).create_briefing(1, 1))
    for frame in rng.sample(range(3600), 3):
        simulator.playouts(trace.get_state(frame), 5)
        run_search(driver, frame, trace.get_state(frame), True, bytes(14))


def generate_extreme_characters(rng):
    def create_extreme_move(move):
        changes = {
            field_name: rng.choice([-limit, 0, 1, limit])
            for field_name in vars(move)
            for substring, limit in FIELD_LIMITS.items()
            if substring in field_name
        }
        changes |= {"length": rng.choice([1, 2, 3, 3600]), "startup": rng.choice([-1, 0, 1, 2])}
        changes |= {"active": rng.choice([-1, 1, 127]), "stance": rng.choice(list(Stance))}
        changes |= {"attack_type": rng.choice(list(AttackType)), "control": rng.random() < 0.5}
        changes |= {"attack_left": rng.choice([-5000, 0]), "attack_bottom": rng.choice([400, 5000])}
        return replace(move, **changes)

    def exercise_moves(moves):
        try:
            character = validate_character(replace(CRANE, moves=moves))
        except ValueError as error:
            raise KumiteError(str(error)) from None
        exercise_character(rng, character)

    while True:
        probability = rng.choice([0.1, 0.5, 1])
        moves = tuple(
            create_extreme_move(move) if rng.random() < probability else move
            for move in CRANE.moves
        )
        yield partial(exercise_moves, moves)


def generate_characters(rng):
    while True:
        mutated_name = "gSetting.txt" if rng.random() < 0.3 else "Motion.csv"
        for name, input_bytes in CHARACTER_FILES.items():
            write_file(
                f"MUTANT/{name}",
                mutate_text(rng, input_bytes) if name == mutated_name else input_bytes,
            )
        yield lambda: exercise_character(rng, load_character(Path("MUTANT")))


def iter_mutated_messages(rng, samples):
    while True:
        input_bytes = encode_message(rng.choice(samples))
        if rng.random() < 0.2:
            yield mutate_bytes(rng, input_bytes)
        else:
            yield msgpack.packb(mutate_structure(rng, msgpack.unpackb(input_bytes)))


def generate_client_messages(rng):
    samples = [
        messages.Hello(version=1, token="t"),
        messages.Answer(seat=1, frame=3, keys=5, note="n", target=[0] * 240),
        messages.Resign(seat=2, reason="r"),
    ]
    for input_bytes in iter_mutated_messages(rng, samples):
        yield partial(decode_client_message, input_bytes)


def generate_server_messages(rng):
    simulator, driver = Simulator(CRANE, CRANE), AIDriver(Sensei(iterations=30))
    state = simulator.play(simulator.start(), [Action.STAND_D_DF_FA], [Action.STAND_B], 30)
    fields = {"frame": 44, "state": state.data, "control": True, "keys": bytes(14)}
    samples = [messages.ObservationMessage(seat=1, sent=0, budget=0, **fields)] * 5
    samples.append(messages.GameStart(seat=1, game=MATCH.create_briefing(1, 1)))
    driver.game_start(MATCH.create_briefing(1, 1))

    def handle_message(input_bytes):
        match message := decode_server_message(input_bytes):
            case messages.GameStart():
                exercise_character(rng, message.game.character)
                AIDriver(Sensei()).game_start(message.game)
            case messages.ObservationMessage(state=bytes()):
                repr(State(message.state))
                run_search(
                    driver, message.frame, State(message.state), message.control, message.keys
                )

    for input_bytes in iter_mutated_messages(rng, samples):
        yield partial(handle_message, input_bytes)


def exercise_replay(path, character_directory=None):
    replay = load_replay(path, character_directory, verify=False)
    summarize_replay(replay)
    compute_features(replay)
    replay.arrays()
    replay.verify()


def generate_replays(rng):
    play("random", "random", character="CRANE", hp=40, rounds=2, seed=0, record="games")
    input_bytes, header_size = (
        next(Path("games").iterdir()).read_bytes(),
        len(kumite_format.MAGIC) + 2,
    )
    fields = msgpack.unpackb(zlib.decompress(input_bytes[header_size:]))
    while True:
        body = zlib.compress(msgpack.packb(mutate_structure(rng, fields)), 1)
        mutated_bytes = (
            input_bytes[:header_size] + body
            if rng.random() < 0.9
            else mutate_bytes(rng, input_bytes)
        )
        yield partial(exercise_replay, write_file("input.kumite", mutated_bytes))


def generate_fightingice_replays(rng):
    for name, input_bytes in CHARACTER_FILES.items():
        write_file(f"ZEN/{name}", input_bytes)
    input_bytes = struct.pack(">6i", -1, 9, 0, -1, 9, 0)
    current_round = next(iter_rounds(replace(MATCH, hp=9), 1))
    while not current_round.is_over:
        frame_keys = (rng.randrange(128), rng.randrange(128))
        current_round.advance_frame(*frame_keys)
        state = current_round.state
        for fighter, keys in zip((state.p1, state.p2), frame_keys, strict=True):
            input_bytes += struct.pack(
                "3B", fighter.facing_right, fighter.remaining & 255, fighter.action
            )
            input_bytes += struct.pack(
                ">4iB", fighter.hp, fighter.energy, fighter.x, fighter.y, keys
            )
    exercise_replay(write_file("input.dat", input_bytes), "ZEN")
    while True:
        prefix_length = rng.choice([24, len(input_bytes)])
        mutated_bytes = mutate_bytes(rng, input_bytes[:prefix_length]) + input_bytes[prefix_length:]
        yield partial(exercise_replay, write_file("input.dat", mutated_bytes), "ZEN")


def generate_arcs(rng):
    input_bytes = b"seconds,hp_lead,distance,combo\n0,0,400,\n20,-80.5,400,\n35,-80,,4\n60,30,,4\n"
    while True:
        write_file("input.csv", mutate_text(rng, input_bytes))
        yield lambda: format_arc(read_arc(Path("input.csv")))


def generate_manifests(rng):
    command_manifest = b"name = 'bob'\ncommand = \"./bot --port '{port}'\"\n"
    write_file("alice/ai.py", b"")
    while True:
        write_file("alice/kumite.toml", mutate_text(rng, rng.choice([MANIFEST, command_manifest])))
        yield lambda: Manifest.parse(create_entry("alice").manifest.to_toml(), "round trip")


def generate_archives(rng):
    write_file("alice/ai.py", b"")
    write_file("alice/saved/x", b"1" * 999)
    input_bytes = Entry.open(write_file("alice/kumite.toml", MANIFEST).parent).to_archive()
    while True:
        write_file("input.zip", mutate_archive(rng, input_bytes))
        yield lambda: create_entry("input.zip").to_archive()


def generate_league_files(rng):
    input_bytes = (
        b'title = "Cup"\nformat = ["standard"]\ncharacter = "TIGER, BEAR"\ngames = 2\nhp = 400\n'
    )
    input_bytes += (
        b'clock = "fast"\nseed = 3\nentries = ["mcts"]\ntrusted = true\ncharacters = "ZEN"\n'
    )
    write_file("ZEN/Motion.csv", b"")
    while True:
        write_file("input.toml", mutate_text(rng, input_bytes))
        yield lambda: LeagueSettings(**read_settings_file(Path("input.toml"))).model_dump_json()


def generate_checkpoints(rng):
    checkpoint, path = Checkpoint.load(BUNDLED_TABLE_DIRECTORY / "TIGER.npz"), Path("input.npz")
    parameters = checkpoint.parameters
    # A small file is quicker to mutate and to load.
    small_parameters = type(parameters)(
        *(array[:5] for array in parameters[:4]), parameters.weights
    )
    checkpoint.metadata.course.scores.clear()
    replace(checkpoint, parameters=small_parameters).save(path)
    input_bytes, move_prior = path.read_bytes(), MovePrior()
    while True:
        write_file(path, mutate_archive(rng, input_bytes))
        yield lambda: Checkpoint.load(path).parameters.load_into(move_prior)


TARGETS = {
    "client_messages": generate_client_messages,
    "server_messages": generate_server_messages,
    "replays": generate_replays,
    "fightingice_replays": generate_fightingice_replays,
    "characters": generate_characters,
    "extreme_characters": generate_extreme_characters,
    "arcs": generate_arcs,
    "manifests": generate_manifests,
    "archives": generate_archives,
    "league_files": generate_league_files,
    "checkpoints": generate_checkpoints,
}


def fuzz_target(target_name, case_count, seed):
    """Run `case_count` cases of one target, print a summary, and return the number of failures."""
    accepted_count = refused_count = 0
    cases = TARGETS[target_name](random.Random(seed))
    for index, run_case in zip(range(case_count), cases, strict=False):
        faulthandler.dump_traceback_later(CASE_TIMEOUT_SECONDS, exit=True)
        try:
            run_case()
            accepted_count += 1
        except KumiteError, ProtocolError:
            refused_count += 1
        except Exception:
            print(f"{target_name}, input {index}:", traceback.format_exc(-3)[-900:])
    faulthandler.cancel_dump_traceback_later()
    print(f"{target_name}: {accepted_count} accepted, {refused_count} refused", flush=True)
    return case_count - accepted_count - refused_count


def is_bounds_checking_enabled():
    simulator = Simulator(CRANE, CRANE)
    state = simulator.start().record()
    state["fighters"][0]["attack"]["action"] = len(Action)
    with suppress(IndexError):
        step(state, simulator.matchup, 0, 0)
        return False
    return True


def main():
    assert is_bounds_checking_enabled(), "NUMBA_CACHE_DIR has code without bounds checks"
    case_count, seed = map(int, [*sys.argv[1:], 0][:2])
    faulthandler.enable()
    resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    with tempfile.TemporaryDirectory() as working_directory:
        os.chdir(working_directory)
        failure_count = sum(fuzz_target(name, case_count, seed) for name in sys.argv[3:] or TARGETS)
    sys.exit(failure_count > 0)


if __name__ == "__main__":
    main()
