"""The ``--record`` option of ``kumite play`` and ``kumite serve``."""

import signal
import time

from harness import CRANE, TIGER, TIMEOUT_SECONDS
from kumite import load_replay


def load_in_game_order(directory):
    # The game number follows a timestamp of 16 characters.
    paths = sorted(directory.iterdir(), key=lambda path: path.name[16:])
    return list(map(load_replay, paths))


def test_each_game_is_recorded_by_side_and_reproduces_its_result(cli):
    options = ("--games", 2, "--hp", 80, "--character", "TIGER,CRANE", "--record", "a/b")
    games = cli.play_match("random", "machete", *options)["games"]
    replays = load_in_game_order(cli.directory / "a" / "b")
    assert [(replay.names, replay.characters) for replay in replays] == [
        (("random", "machete"), (TIGER, CRANE)),
        (("machete", "random"), (CRANE, TIGER)),
    ]
    for game, replay, slice_step in zip(games, replays, (1, -1), strict=True):
        actual = [
            [len(trace), list(replay.get_final_hp(trace)[::slice_step])]
            for trace in replay.resimulate_rounds()
        ]
        assert actual == [[result["frames"], result["hp"]] for result in game["rounds"]]


def test_notes_late_frames_and_a_forfeit_are_recorded(cli):
    file_name = cli.write_ai("""
        def act(self, observation):
            if observation.frame == 0:
                self.note("x" * 999)
                time.sleep(0.1)
            assert observation.frame < 40
    """)
    cli.play_match(file_name, "idle", "--games", 2, "--record", "games")
    for side, replay in enumerate(load_in_game_order(cli.directory / "games")):
        (recorded_round,) = replay.rounds
        late_flags = recorded_round.late_flags[:, side]
        # The note came with a late answer, so it belongs to the frame that used that answer.
        assert recorded_round.notes == [(late_flags.argmin(), side, "x" * 120)]
        assert late_flags.sum() >= 5 and len(recorded_round.keys) >= 40
        assert (replay.forfeit.player, replay.forfeit.reason[:7]) == (side + 1, "crashed")


def test_repeated_sigint_saves_the_partial_game(cli):
    server = cli.start_server("--record", "games")
    client = cli.connect_to_seat(1)
    cli.start_join("idle")
    for _ in range(30):
        client.send_reply(client.receive_until("observation"), keys=64)
    client.receive_until("observation")
    for _ in range(20):
        server.send_signal(signal.SIGINT)
        time.sleep(0.001)
    # The last signal may arrive while Python is exiting.
    assert server.wait(TIMEOUT_SECONDS) in (130, -signal.SIGINT)
    (replay,) = load_in_game_order(cli.directory / "games")
    assert replay.arrays()["p1_keys"].tolist() == [64] * 30


def test_game_that_never_started_is_recorded_with_no_frames(cli):
    cli.start_server("--wait", 0.5, "--record", "games").wait(TIMEOUT_SECONDS)
    (path,) = (cli.directory / "games").iterdir()
    assert len(load_replay(path).arrays()["frame"]) == 0
    assert "did not connect" in cli.run("replay", "summary", path).stdout
    assert cli.run("replay", "export", path).stdout.count("\n") == 1
