"""The server's clocks, late answers, and the effect of a forfeit on a match."""

import sys
import time

import pytest

from entrants import needs_sandbox, run_game_job, write_command_entry, write_files
from harness import read_json_result
from kumite_protocol.constants import Clock


@pytest.mark.parametrize("clock", ["realtime", "fast"])
def test_late_answer_takes_effect_on_next_frame(cli, clock):
    cli.start_server(clock=clock)
    spectator = cli.connect_client()
    spectator.send_hello(cli.tokens.feed)
    player = cli.connect_to_seat(1)
    cli.start_join("idle")
    player.send_reply(player.receive_until("observation"), keys=8)
    late_observation = player.receive()
    late_frame = late_observation["frame"]
    # The server does not wait, so delay the answer until it has played five more frames.
    feed_frames = [spectator.receive_until("feed_frame")]
    while feed_frames[-1]["frame"] < late_frame + 5:
        feed_frames.append(spectator.receive())
    player.send_reply(late_observation, keys=16)
    next_observation = player.receive()
    while feed_frames[-1]["frame"] < next_observation["frame"] - 1:
        feed_frames.append(spectator.receive())

    # There is no backlog: the next observation is for the frame after the one that used the answer.
    assert next_observation["frame"] > late_frame + 6
    late_count = next_observation["frame"] - 1 - late_frame
    applied_keys = [feed_frame["keys"][0] for feed_frame in feed_frames]
    assert applied_keys[late_frame:] == [8] * late_count + [16]
    assert list(next_observation["keys"]) == applied_keys[-14:]
    assert feed_frames[-1]["late"][0] - feed_frames[late_frame - 1]["late"][0] == late_count


def test_lockstep_waits_for_slow_answer_and_reports_its_time(cli):
    server = cli.start_server("--hp", 1)
    player = cli.connect_to_seat(1)
    cli.start_join("machete")
    observation = player.receive_until("observation")
    time.sleep(0.2)
    player.send_reply(observation)
    assert player.receive()["frame"] == 1
    player.send(type="answer", seat=1, frame=1, keys=0)
    player.play_to_end()

    result = read_json_result(server)
    (round_result,) = result["games"][0]["rounds"]
    answer_ms = result["timing"][0]["answer_ms"][0]
    assert round_result["late"] == [0, 0]
    assert answer_ms["count"] == round_result["frames"] and answer_ms["max"] >= 200


def test_late_frames_are_indexed_by_player_not_by_side(cli):
    slow_ai = cli.write_ai("def act(self, observation): time.sleep(0.3 * (observation.frame == 0))")
    for game in cli.play_match("machete", slow_ai, "--games", 2, "--rounds", 1, "--hp", 1)["games"]:
        fast_ai_late_count, slow_ai_late_count = game["rounds"][0]["late"]
        assert slow_ai_late_count > fast_ai_late_count


@pytest.fixture(scope="module")
def realtime_result(module_cli):
    """The result of two realtime rounds. The file `extra_frames` gets each round's overhead."""
    timing_ai = module_cli.write_ai("""
        def round_start(self, number): self.started_at = time.monotonic()
        def round_end(self, result):
            with open("extra_frames", "a") as file:
                print((time.monotonic() - self.started_at) * 60 - result.frames, file=file)
    """)
    return module_cli.play_match(
        "machete", timing_ai, "--clock", "realtime", "--hp", 1, "--rounds", 2
    )


def test_realtime_never_exceeds_60_frames_per_second(realtime_result):
    round_results = realtime_result["games"][0]["rounds"]
    round_seconds = realtime_result["timing"][0]["round_seconds"]
    for round_result, duration_seconds in zip(round_results, round_seconds, strict=True):
        assert duration_seconds >= round_result["frames"] / 60 - 1e-4


@pytest.mark.usefixtures("realtime_result")
def test_realtime_pauses_between_rounds(module_cli):
    assert float((module_cli.directory / "extra_frames").read_text().split()[1]) > 35


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has SCHED_BATCH")
@pytest.mark.parametrize(("clock", "uses_batch_policy"), [("lockstep", False), ("fast", True)])
def test_client_uses_batch_scheduling_only_with_deadlines(cli, clock, uses_batch_policy):
    ai_path = cli.write_ai("""
        def round_start(self, number):
            thread_ids = map(int, os.listdir("/proc/self/task"))
            print("batch policy:", os.SCHED_BATCH in map(os.sched_getscheduler, thread_ids))
    """)
    process = cli.run("play", ai_path, "machete", "--hp=1", f"--clock={clock}")
    assert f"batch policy: {uses_batch_policy}" in process.stdout


@pytest.mark.parametrize("clock", ["realtime", "fast"])
def test_missing_answer_forfeits_even_if_round_ends_before_timeout(cli, clock):
    hanging_ai = cli.write_ai("def act(self, observation): time.sleep(99)")
    result = cli.play_match(hanging_ai, "machete", "--clock", clock, "--hp", 1, "--rounds", 1)
    (game,) = result["games"]
    assert (game["forfeit"]["player"], game["forfeit"]["code"]) == (1, "answer_timeout")


def test_absent_client_forfeits_every_game_after_one_timeout(cli):
    server = cli.start_server("--wait", 2, "--games", 40)
    cli.connect_to_seat(2).play_to_end()
    forfeits = [game["forfeit"] for game in read_json_result(server)["games"]]
    assert [(forfeit["player"], forfeit["code"]) for forfeit in forfeits] == [
        (1, "connect_timeout")
    ] * 40


def test_game_has_no_winner_if_both_players_forfeit(cli):
    crashing_ai = cli.write_ai("def act(self, observation): 1 / 0")
    (game,) = cli.play_match(crashing_ai, crashing_ai)["games"]
    assert game["winner"] is None
    assert [fault["code"] for fault in game["faults"]] == ["crashed", "crashed"]


def test_interrupted_round_is_reported_only_as_unfinished_frames(cli):
    crashing_ai = cli.write_ai("def act(self, observation): 1 / (observation.frame - 20)")
    (timing,) = cli.play_match(crashing_ai, "idle", "--clock", "lockstep")["timing"]
    assert (timing["round_seconds"], timing["unfinished_frames"]) == ([], 20)


def test_client_is_restarted_after_forfeiting_one_game(cli):
    flaky_ai = cli.write_ai("def act(self, observation): assert self.game.number != 2")
    games = cli.play_match(flaky_ai, "machete", "--games", 3, "--hp", 10, "--rounds", 1)["games"]
    assert [game["forfeit"] and game["forfeit"]["player"] for game in games] == [None, 1, None]


SLOW_START_SCRIPT = """
class SlowSocket:
    def __init__(self):
        self.socket = connect()
        self.send = self.socket.send
    def recv(self):
        payload = self.socket.recv()
        time.sleep(4.4 * (msgpack.unpackb(payload)["type"] == "game_start"))
        return payload
play(SlowSocket(), TOKEN)
"""


@needs_sandbox
def test_prepare_timeout_excludes_launch_of_opponent(tmp_path):
    slow_entry = write_command_entry(tmp_path / "slow", SLOW_START_SCRIPT)
    large_entry = write_command_entry(tmp_path / "large")
    write_files(large_entry, {f"saved/{index}": "x" for index in range(9900)})
    outcome = run_game_job(slow_entry, large_entry, clock=Clock.LOCKSTEP, hp=1)
    assert outcome.result.forfeit is None
