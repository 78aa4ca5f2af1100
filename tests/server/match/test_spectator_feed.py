"""The spectator feed."""

from harness import read_json_result


def test_late_spectator_gets_history_while_another_never_reads(cli):
    server = cli.start_server("--timed", "--rounds", 5)
    cli.connect_client().send(type="hello", version=1, token=cli.tokens.feed)
    player = cli.connect_to_seat(1)
    cli.start_join("idle")
    round_end = player.receive_until("round_end")

    spectator = cli.connect_client()
    assert spectator.send_hello(cli.tokens.feed)["seat"] is None
    assert spectator.receive()["names"] == ["anonymous", "idle"]
    assert spectator.receive()["type"] == "feed_round_end"
    player.send_reply(round_end)
    player.play_to_end()
    assert [spectator.receive()[field_name] for field_name in ("round", "frame")] == [2, 1]
    assert len(read_json_result(server)["games"][0]["rounds"]) == 5
