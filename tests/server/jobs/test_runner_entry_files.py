"""The files that an entry can read and write in a game job."""

import pytest

from entrants import KICKER_SOURCE, TRUST_OPTIONS, run_game_job, write_entry
from harness import precompile_kernels
from kumite_protocol.entry.file_tree import read_archive
from zip_archives import IDLE_MANIFEST, create_unsupported_zip, create_zip, normalize_to_nfd


@pytest.fixture(autouse=True)
def compile_kernels():
    precompile_kernels()


def test_archive_that_contains_an_unreadable_zip_plays(tmp_path):
    members = {"kumite.toml": IDLE_MANIFEST, "data.zip": create_unsupported_zip()}
    (tmp_path / "x.zip").write_bytes(create_zip(members))
    game_result = run_game_job(tmp_path / "x.zip", is_sandboxed=not TRUST_OPTIONS, hp=1).result
    assert game_result.forfeit is None
    assert len(game_result.rounds) == 1


def test_archive_with_nfd_file_names_plays(tmp_path):
    directory = write_entry(tmp_path / "x", preamble='print(open("données.txt").read())')
    members = {
        "kumite.toml": 'name = "x"\nai = "é.py"',
        normalize_to_nfd("é.py"): (directory / "ai.py").read_bytes(),
        normalize_to_nfd("données.txt"): "42",
    }
    (tmp_path / "x.zip").write_bytes(create_zip(members))
    outcome = run_game_job(tmp_path / "x.zip", is_sandboxed=not TRUST_OPTIONS, hp=1)
    assert outcome.result.forfeit is None
    assert outcome.reports[0].log == "42\n"


def test_unsandboxed_entry_writes_only_to_a_copy_of_its_files(tmp_path):
    # Mode "x" fails if the file is left over from the previous game.
    class_body = "def game_start(self, game): open('scratch', 'x'), open('saved/data', 'x')"
    directory = write_entry(tmp_path / "x", KICKER_SOURCE + class_body)
    for _ in range(2):
        outcome = run_game_job(directory, is_sandboxed=False)
        assert outcome.result.forfeit is None
        assert set(read_archive(outcome.reports[0].saved_archive, "saved")) == {"data"}


def test_crash_in_game_end_discards_the_saved_data_without_a_forfeit(tmp_path):
    class_body = "def game_end(self, result): (self.folder / 'partial').touch(), 1 / 0"
    outcome = run_game_job(write_entry(tmp_path / "x", class_body), is_sandboxed=not TRUST_OPTIONS)
    assert outcome.result.forfeit is None
    assert outcome.reports[0].saved_archive is None
