"""The command ``kumite watch``."""

from harness import TIMEOUT_SECONDS, read_json_result
from terminal import SAMPLE_REPLAY_PATH, PtyTerminal


def test_joins_running_match_and_reports_lost_server(cli):
    server = cli.start_server("--rounds", 2, "--hp", 5)
    client = cli.connect_to_seat(1)
    cli.start_join("machete")
    client.receive_until("round_end")
    with PtyTerminal(cli, "watch", "--port", cli.port) as terminal:
        terminal.wait_for_text("anonymous v machete")
        client.send(type="ready", seat=1)
        client.send_reply(client.receive_until("observation"))
        terminal.wait_for_text(r"anonymous TIGER +ROUND 2 +TIGER machete[\s\S]*○○  ●○")
        server.kill()
        assert terminal.wait_for_exit() == 1
    assert "the server is gone" in terminal.get_output_after_viewer()


def test_prints_plain_results_without_terminal(cli):
    server = cli.start_server("--hp", 5)
    client = cli.connect_to_seat(1)
    cli.start_join("machete")
    first_observation = client.receive_until("observation")
    spectator = cli.start("watch", "--port", cli.port)
    assert spectator.stdout.readline().startswith("anonymous as TIGER v machete as TIGER")
    client.send_reply(first_observation)
    client.play_to_end()
    read_json_result(server)
    output = spectator.communicate(timeout=TIMEOUT_SECONDS)[0]
    assert "machete wins, 1 to 0" in output and output.replace("\n", "").isprintable()


def test_replay_show_prints_plain_summary_without_terminal(cli):
    output = cli.run("replay", "show", SAMPLE_REPLAY_PATH).stdout
    assert "whiffs" in output and output.replace("\n", "").isprintable()
