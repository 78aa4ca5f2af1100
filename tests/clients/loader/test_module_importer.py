"""The names and the search path of an AI's modules."""

from entrants import KICKER_SOURCE, TRUST_OPTIONS, run_game_job, write_entry, write_files
from kumite import play

PICKLING_AI_SOURCE = """
import pickle
from kumite import AI
from bot import helper
from . import helper as relative_helper

class SavedState: pass

class PicklingAI(AI):
    def act(self, observation): pass
    def game_start(self, game):
        path = self.folder / "state"
        if path.exists():
            print("unpickled", isinstance(pickle.loads(path.read_bytes()), SavedState))
        path.write_bytes(pickle.dumps(SavedState()))
"""


def test_two_entries_in_one_process_have_separate_relative_imports(tmp_path):
    for name in ("first", "second"):
        class_body = (
            f"def game_end(self, result): from .helper import NAME; assert NAME == {name!r}"
        )
        write_entry(
            tmp_path / name, KICKER_SOURCE + class_body, files={"helper.py": f"NAME = {name!r}"}
        )
    assert play(tmp_path / "first", tmp_path / "second", hp=1, rounds=1).games[0].forfeit is None


def test_pickle_of_a_class_in_a_package_loads_from_a_copy_of_the_entry(cli):
    files = {
        "kumite.toml": 'name = "x"\nai = "bot/ai.py"',
        "bot/ai.py": PICKLING_AI_SOURCE,
        "bot/__init__.py": "",
        "bot/helper.py": "",
    }
    directory = write_files(cli.directory / "x", files)
    assert cli.play_match("x", "idle", "--rounds=1", "--hp=1")["games"][0]["forfeit"] is None
    outcome = run_game_job(directory, is_sandboxed=not TRUST_OPTIONS)
    assert outcome.reports[0].log == "unpickled True\n"
