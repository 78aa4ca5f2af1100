"""A human plays through a real terminal."""

from harness import FREE_PROJECTILE_CHARACTER, wait_until, write_character
from kumite import Action, Keys, load_replay
from terminal import LEFT_ARROW, PtyTerminal


def wait_for_game_time(terminal, seconds):
    """Wait until the round's timer has counted down by `seconds`."""

    def read_timer():
        return float(terminal.wait_for_text(r"█ +(\d\d\.\d) s ")[1])

    target_seconds = read_timer() - seconds
    terminal.wait_until(lambda: read_timer() < target_seconds)


def quit_and_read_replay(cli, terminal):
    """Quit the match, and return P2's keys for each frame and the set of its actions."""
    terminal.send_keys("q")
    terminal.wait_for_exit()
    (path,) = wait_until(lambda: list((cli.directory / "games").iterdir()))
    arrays = load_replay(path).arrays()
    return arrays["p2_keys"].tolist(), set(arrays["p2_action"].tolist())


def test_input_without_release_events(cli):
    directory = write_character(FREE_PROJECTILE_CHARACTER, cli.directory)
    options = ("--characters", directory, "--record", "games")
    with PtyTerminal(cli, "play", "idle", "human", *options) as terminal:
        terminal.wait_for_text(r"ROUND 1[\s\S]*J punch.*\n.*specials")
        terminal.send_keys("1")
        terminal.wait_for_text("STAND_D_DF_FA$")
        terminal.wait_for_text(" STAND$")
        terminal.send_keys(LEFT_ARROW)
        terminal.wait_for_text("FORWARD_WALK$")
        wait_for_game_time(terminal, 1)  # The direction is released after the repeat delay.
        terminal.send_keys("k")
        terminal.wait_for_text("STAND_B$")
        keys, actions = quit_and_read_replay(cli, terminal)
    assert Action.DASH not in actions and keys.count(Keys.B) == 1


def test_keys_are_held_until_release_event(cli):
    with PtyTerminal(cli, "play", "idle", "human", "--record", "games") as terminal:
        terminal.wait_for_text("space stop")
        assert b"\x1b[=27;1u" in terminal.output
        terminal.send_keys("\x1b[106;1:1;106u\x1b[106;1:3u")  # Press and release J.
        terminal.wait_until(lambda: "space stop" not in terminal.text)
        terminal.send_keys("\x1b[1;1:1B\x1b[100;;100u")  # Press Down and D, without repeats.
        terminal.wait_for_text("CROUCH_GUARD$")
        wait_for_game_time(terminal, 1.5)
        terminal.send_keys("\x1b[100;1:3u")  # Release D.
        terminal.wait_for_text(" CROUCH$")
        keys, _ = quit_and_read_replay(cli, terminal)
    assert keys.count(Keys.DOWN | Keys.RIGHT) > 80
