"""``docker compose up``, with the viewer, and the puppet-master."""

import zipfile

import pytest

from harness import build_ai_source
from kumite_protocol.replay.loader import load_replay

SHELL_METACHARACTER_NAME = "-my bot; $(touch x) 'a' \"b\""
MANIFEST = 'name = "Alice"\nai = "a.py"\n'
GAME_COUNTER_SOURCE = build_ai_source("""
    def game_end(self, result):
        with (self.folder / "games").open("a") as file:
            file.write("x")
""")


def load_only_replay(clone):
    (path,) = clone.get_replays()
    return load_replay(path)


@pytest.mark.parametrize("uid", [1000, 1001, 0])
def test_up_gives_the_replay_to_the_owner_of_the_clone(clone, uid):
    clone.set_owner(uid)
    clone.play_match()
    assert load_only_replay(clone).forfeit is None
    assert clone.get_owners("replays") == {(uid, uid)}


def test_kumite_user_overrides_the_owner(clone):
    clone.play_match(KUMITE_USER="0:0")
    assert [path.stat().st_uid for path in clone.get_replays()] == [0]


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"KUMITE_CHARACTER": "TIGR"}, "TIGR"),
        ({"KUMITE_HP": "many"}, "--hp"),
        ({"KUMITE_USER": "1234:1234"}, "/replays"),
    ],
    ids=["character", "hp", "unwritable"],
)
def test_server_error_stops_compose_and_prints_the_cause(clone, variables, cause):
    assert cause in clone.play_match(**variables)
    assert not clone.get_replays()


def start_endless_match(clone):
    """Start `up`, and return its process once the first round is under way."""
    clone.write_file(
        "p1/a.py",
        build_ai_source("def act(self, observation): observation.frame == 30 and print('STARTED')"),
    )
    clone.set_owner(1000)
    process = clone.start("up", KUMITE_P1="a.py", KUMITE_P2="idle", KUMITE_GAMES="100")
    assert any("STARTED" in line for line in process.stdout)
    return process


def test_killed_server_stops_compose(clone):
    process = start_endless_match(clone)
    clone.run("kill", "server")
    process.communicate(timeout=60)
    assert not clone.run("ps", "--quiet").strip()


def test_stopping_a_match_records_no_forfeit(clone):
    start_endless_match(clone)
    clone.run("stop", "--timeout=10")  # Docker's default. Podman's API has none.
    assert load_only_replay(clone).forfeit is None


def test_client_that_fails_before_joining_forfeits_every_game_without_the_wait(clone):
    clone.write_file("p1/a.py", "raise ValueError('THE CAUSE')")
    clone.set_owner(1000)
    assert "THE CAUSE" in clone.play_match(KUMITE_P1="a.py", KUMITE_GAMES="2")
    forfeits = [load_replay(path).forfeit for path in clone.get_replays()]
    assert [forfeit.player for forfeit in forfeits] == [1, 2]  # The players swap sides.


def test_warm_names_a_missing_ai_and_runs_no_code_of_an_entry(clone):
    clone.write_file("p1/kumite.toml", MANIFEST)
    clone.write_file("p1/a.py", "import numba\nprint('EXECUTED')\n")
    clone.set_owner(1000)
    output = clone.run("up", exit_status=1, KUMITE_P1=".", KUMITE_P2="absent.py")
    assert "KUMITE_P2" in output and "absent.py" in output and "EXECUTED" not in output


def test_entry_with_a_dependency_and_numba_code_plays_with_a_viewer(clone):
    preamble = "import numba, tiny\ndouble = numba.njit(lambda number: 2 * number)"
    body = "def game_end(self, result): (self.folder / 'answer').write_text(str(double(tiny.HALF)))"
    clone.write_file(
        f"a: b #c/{SHELL_METACHARACTER_NAME}/kumite.toml", MANIFEST + 'dependencies = ["tiny"]\n'
    )
    entry = clone.write_file(
        f"a: b #c/{SHELL_METACHARACTER_NAME}/a.py", build_ai_source(body, preamble)
    ).parent
    with zipfile.ZipFile(entry.parent / "tiny-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny.py", "HALF = 21")
        wheel.writestr("tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1")
        wheel.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr("tiny-1.dist-info/RECORD", "")
    pip_settings = "{PIP_NO_INDEX: '1', PIP_FIND_LINKS: /entries/2}"
    clone.write_file(
        "compose.override.yaml", f"services: {{warm: {{environment: {pip_settings}}}}}"
    )
    clone.set_owner(1001)

    viewer = clone.start("run", "--rm", "viewer")
    assert any("Looking for" in line for line in viewer.stdout)
    clone.play_match(KUMITE_P2=SHELL_METACHARACTER_NAME, KUMITE_P2_FOLDER=str(entry.parent))
    assert "Alice" in viewer.communicate(timeout=60)[0] and viewer.returncode == 0
    assert load_only_replay(clone).forfeit is None
    assert (entry / "saved" / "answer").read_text() == "42"


def test_saved_data_of_a_file_and_of_an_archive_persists_between_matches(clone):
    clone.write_file("p1/a.py", GAME_COUNTER_SOURCE)
    with zipfile.ZipFile(clone.directory / "p2" / "alice.zip", "w") as archive:
        archive.writestr("kumite.toml", MANIFEST)
        archive.writestr("a.py", GAME_COUNTER_SOURCE)
    clone.set_owner(1001)
    for _ in range(2):
        clone.play_match(KUMITE_P1="a.py", KUMITE_P2="alice.zip")
    paths = ["p1/a.data/games", "p2/alice.played/*/saved/games"]
    assert [next(clone.directory.glob(path)).read_text() for path in paths] == ["xx", "xx"]
    assert clone.get_owners("p1") == clone.get_owners("p2") == {(1001, 1001)}


def test_saved_data_that_git_ignores_is_kept(clone):
    clone.write_file("p1/kumite.toml", MANIFEST)
    clone.write_file("p1/a.py", GAME_COUNTER_SOURCE)
    clone.write_file("p1/.gitignore", "saved/\n")
    games = clone.write_file("p1/saved/games", "x")
    clone.set_owner(1000)
    clone.play_match(KUMITE_P1=".")
    assert games.read_text() == "xx"


def test_built_in_ai_saves_its_table(clone):
    clone.play_match(KUMITE_P1="rl-mcts:iterations=20,save=true,blank=true,table=own.npz")
    assert [path.name for path in (clone.directory / "p1").glob("*.npz")] == ["own.npz"]


def test_compiled_volume_keeps_nothing_from_another_build(clone):
    def run_in_volume(script):
        return clone.run("run", "--rm", "--entrypoint=sh", "warm", "-ec", script)

    clone.run("run", "--rm", "warm")
    run_in_volume("cd /compiled; mkdir sources-old; echo > sources-old/a.nbc; echo old > build-id")
    clone.run("run", "--rm", "warm")
    assert run_in_volume("ls /compiled").count("sources-") == 1


def test_puppet_plays_a_users_arc(clone):
    clone.write_file("p1/arc.csv", "seconds,hp_lead\n0,0\n5,-20\n")
    clone.set_owner(1001)
    clone.run("run", "--rm", "puppet", "arc.csv", "--hp=30", "--knockout=5")
    assert load_only_replay(clone).round_winners == [2]
    assert clone.get_owners("replays") == {(1001, 1001)}
