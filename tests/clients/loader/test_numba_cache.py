"""Caching an AI's own Numba functions from its warm-up for its games."""

import json

from entrants import run_game_job, write_entry


def test_function_of_a_single_file_is_compiled_before_the_round(cli):
    preamble = "from numba import njit\n@njit\ndef is_near(distance): return distance < 100"
    class_body = """
    def round_start(self, number): print("signatures", len(is_near.signatures))
    def act(self, observation):
        return Action.STAND_B if is_near(observation.distance) else Action.FORWARD_WALK
    def game_end(self, result):
        with (self.folder / "games").open("a") as file: file.write("x")
    """
    options = ["--json", "--hp=1", "--rounds=1", "--clock=lockstep"]
    process = cli.run("play", cli.write_ai(class_body, preamble=preamble), "machete", *options)
    assert json.loads(process.stdout)["games"][0]["forfeit"] is None
    assert "signatures 1" in process.stderr
    # The warm-up games must not have written to the AI's own data directory.
    assert (cli.directory / "my_ai.data" / "games").read_text() == "x"


def test_cache_is_keyed_by_the_values_of_globals(cli):
    preamble = """
    import numpy as np
    from numba import njit
    WEIGHTS = np.array([int(open("saved/weight").read())])
    @njit
    def read_weight(): return WEIGHTS[0]
    @njit
    def get_weight(): return read_weight()
    """
    class_body = "def game_start(self, game): print(get_weight(), len(get_weight.stats.cache_hits))"
    for weight, cache_hit_count in ((1, 1), (2, 0), (1, 1)):
        files = {"saved/weight": str(weight), "unique": str(cli.directory)}
        directory = write_entry(cli.directory / "x", class_body, preamble, files=files)
        outcome = run_game_job(directory, is_sandboxed=False)
        assert outcome.reports[0].log == f"{weight} {cache_hit_count}\n"
