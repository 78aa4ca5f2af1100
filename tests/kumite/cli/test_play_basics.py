"""``kumite play`` and ``serve``, as a first-time user runs them."""

import json
import re

from harness import TIMEOUT_SECONDS

RESOURCE_PROBE_SOURCE = """
import psutil
from kumite_clients.ais.mcts import Mcts

class ResourceProbe(Mcts):
    def round_end(self, result):
        process = psutil.Process()
        cpu_times = [thread.user_time for thread in process.threads()]
        print(process.memory_info().rss / 2**20, max(cpu_times) / sum(cpu_times))
"""


def test_play_prints_each_round_and_the_result(cli):
    result = cli.run("play", "machete", "mcts", "--hp", 60)
    assert (result.returncode, result.stderr) == (0, "")
    assert len(re.findall(r"^  Round \d  HP", result.stdout, re.MULTILINE)) == 3
    result_pattern = r"^(machete|mcts|Nobody) wins, \d to \d in rounds$"
    assert re.search(result_pattern, result.stdout, re.MULTILINE)


def test_json_is_the_only_stdout_and_follows_the_argument_order(cli):
    ai_file = cli.write_ai("def game_start(self, game): print('I am', game.character.name)")
    options = ("--json", "--games", 2, "--rounds", 1, "--hp", 5, "--character", "bear,tiger")
    result = cli.run("play", ai_file, "machete", "--headless", *options)
    assert result.stderr == "I am BEAR\n" * 2
    for game in json.loads(result.stdout)["games"]:
        assert (game["winner"], game["forfeit"]) == (2, None)
        assert (game["rounds"][0]["hp"], game["rounds"][0]["score"]) == ([0, 5], [0, 1000])


def test_ai_named_like_a_standard_module_imports_a_sibling_module(cli):
    (cli.directory / "sibling.py").write_text("WORD = 'kiai'")
    body = "def round_start(self, number): print(sibling.WORD)"
    ai_file = cli.write_ai(body, "random.py", preamble="import sibling")
    assert cli.run("play", ai_file, "machete", "--hp", 1).stdout.count("kiai\n") == 3


def test_debug_allows_a_breakpoint_longer_than_the_timeout(cli):
    ai_file = cli.write_ai("""
        def act(self, observation):
            if observation.frame == 20:
                breakpoint()
                return None
    """)
    options = ("--debug", "--json", "--rounds", 1, "--hp", 1)
    debugger_input = "p observation.state.frame\ntime.sleep(6)\nc\n"
    result = cli.run("play", ai_file, "machete", *options, stdin=debugger_input)
    assert "(Pdb) 5" in result.stderr
    assert json.loads(result.stdout)["games"][0]["forfeit"] is None


def test_client_uses_under_256_mb_and_one_thread(cli):
    (cli.directory / "probe.py").write_text(RESOURCE_PROBE_SOURCE)
    result = cli.run("play", "probe.py", "machete", "--json", "--rounds", 1)
    megabytes, main_thread_fraction = map(float, result.stderr.split())
    assert megabytes < 256 and main_thread_fraction > 0.9


def test_control_characters_in_names_and_reasons_are_escaped(cli):
    server = cli.start("serve", "--port", cli.port)
    tokens = [server.stderr.readline().split()[-1] for _ in range(3)][1:]
    client = cli.connect_client()
    client.send_hello(tokens[0], name="\x1b[2J[bold]x\n")
    client.send_hello(tokens[1])
    client.send(type="resign", seat=1, reason="\x1b]0;title\a")
    client.play_to_end()
    output = server.communicate(timeout=TIMEOUT_SECONDS)[0]
    assert r"\x1b[2J[bold]x\n forfeits: \x1b]0;title\x07" in output and "\x1b" not in output
