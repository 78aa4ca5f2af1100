"""Scenes from a spectator feed."""

from types import SimpleNamespace

from harness import TIGER
from kumite import Action, Simulator
from kumite_clients.viewer.live_source import LiveSource
from kumite_protocol.messages import FeedFrame, FeedGame
from terminal import PtyTerminal


def test_lead_after_knockout_clamps_negative_hp():
    simulator = Simulator(TIGER, TIGER)
    state = simulator.play(simulator.start(hp=3), [Action.DASH, Action.STAND_B] * 9, frames=400)
    assert state.p2.hp < 0
    game = FeedGame(
        game=1, games=1, rounds=1, hp=3, names=("a", "b"), characters=(TIGER, TIGER), sides=(0, 1)
    )
    frame = FeedFrame(
        round=1,
        frame=state.frame,
        state=state.data,
        keys=(0, 0),
        late=(0, 0),
        answer_ms=(0, 0),
        notes=(None, None),
    )
    source = LiveSource(SimpleNamespace(poll_message=iter([game, frame, None]).__next__))
    while source.build_scene() is None:
        source.update_scene()
    assert source.build_scene().leads[-1] == 3


def test_chart_shows_puppet_target_ahead_of_cursor(cli):
    (cli.directory / "arc.csv").write_text("seconds,hp_lead\n0,-7\n50,-7\n60,200\n")
    with PtyTerminal(cli, "puppet", "arc.csv", size=(100, 34)) as terminal:
        terminal.wait_for_text(r"arc +-7")
        terminal.wait_for_text(r"│ +[\u2801-\u28ff]+ *\n.*HP lead")
        terminal.send_keys("q")
        assert terminal.wait_for_exit() == 130
