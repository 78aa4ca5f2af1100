"""What ``kumite pack`` takes from a directory, what it lists, and which files it may overwrite."""

import zipfile

import pytest

from entrants import write_entry
from harness import get_refusal_code
from kumite_protocol.entry.model import Entry
from zip_archives import create_zip

OPENSSH_PRIVATE_KEY = "-----BEGIN OPENSSH PRIVATE KEY-----\nbm90IGEga2V5\n"
SOURCE_FILES = {"kumite.toml", "ai.py"}


def pack_entry(cli, files):
    """Pack an entry that also has `files`, and return the archive's other members and stdout."""
    write_entry(cli.directory / "alice", files=files)
    process = cli.run("pack", "alice")
    assert process.returncode == 0, process.stderr
    with zipfile.ZipFile(cli.directory / "alice.zip") as archive:
        return set(archive.namelist()) - SOURCE_FILES, process.stdout


def test_credentials_environments_logs_and_replays_are_excluded(cli):
    files = {
        "credentials.json": "{}",
        "id_rsa": "",
        "deploy/backup": OPENSSH_PRIVATE_KEY,
        "project-1234.json": '{"private_key": "-----BEGIN PRIVATE KEY-----\\nbm90\\n"}',
        "saved/server.txt": OPENSSH_PRIVATE_KEY,
        "env/conda-meta/history": "",
        "env/lib/libz.so": "",
        "wandb/run-1/output.log": "",
        "games/1.kumite": "",
        "study.log": '{"op_code":0}',
        "parser.py": 'HEADER = "-----BEGIN PRIVATE KEY-----"',
    }
    assert pack_entry(cli, files)[0] == {"parser.py"}


def test_earlier_packs_and_leagues_are_excluded_but_data_archives_are_not(cli):
    directory = write_entry(cli.directory / "x", files={"cup/league.sqlite": ""})
    (directory / "data.zip").write_bytes(create_zip({"a": b""}))
    for output_path in ("x/v1.zip", "x/v2.zip", "out/x.zip"):
        assert cli.run("pack", "x", "-o", output_path).returncode == 0
    assert set(Entry.open(cli.directory / "out" / "x.zip").files) == {*SOURCE_FILES, "data.zip"}


def test_nested_gitignore_files_and_negation_apply(cli):
    ignore_files = {".gitignore": "*.log\n!keep.log\n/build/", "sub/.gitignore": "!a.log\n*.tmp"}
    names = ["a.log", "keep.log", "a.tmp", "build/x", "sub/a.log", "sub/b.log", "sub/a.tmp"]
    member_names, _ = pack_entry(cli, ignore_files | dict.fromkeys([*names, "sub/build/x"], ""))
    assert member_names == {"keep.log", "a.tmp", "sub/a.log", "sub/build/x"}


def test_included_hidden_file_is_read_back_from_the_archive(cli):
    pack_entry(cli, {".kumiteignore": "!.config", ".config": ""})
    assert set(Entry.open(cli.directory / "alice.zip").files) == {*SOURCE_FILES, ".config"}


def test_directory_with_a_symbolic_link_is_refused(cli):
    (write_entry(cli.directory / "alice") / "shortcut").symlink_to(cli.directory)
    process = cli.run("pack", "alice")
    assert get_refusal_code(process) == "invalid_entry"
    assert "shortcut" in process.stderr


def test_listing_shows_packed_files_and_the_pattern_of_each_ignored_file(cli):
    files = {".gitignore": "*.pt\nsaved/", "weights.pt": "", "saved/table": "", "notes.txt": ""}
    lines = pack_entry(cli, files)[1].splitlines()
    for fragments in (["notes.txt"], ["weights.pt", "*.pt"], ["saved/"], [".kumiteignore"]):
        assert any(all(fragment in line for fragment in fragments) for line in lines), fragments


def test_listing_of_thousands_of_files_is_short_and_shows_ignored_weights(cli):
    names = [f"{index}.{suffix}" for index in range(1000) for suffix in ("txt", "log")]
    files = dict.fromkeys([*names, "weights.pt"], "") | {".gitignore": "*.log\n*.pt"}
    member_names, stdout = pack_entry(cli, files)
    assert len(member_names) == 1000
    assert len(stdout.splitlines()) < 60
    assert "weights.pt" in stdout


@pytest.mark.parametrize(
    "members",
    [{"results.csv": "1"}, {"kumite.toml": 'name = "data"\nai = "idle"', ".notes": "1"}],
    ids=["unrelated archive", "same entry name"],
)
def test_archive_from_another_tool_is_not_overwritten(cli, members):
    write_entry(cli.directory / "data")
    (output_path := cli.directory / "data.zip").write_bytes(original_data := create_zip(members))
    assert get_refusal_code(cli.run("pack", "data")) == "already_exists"
    assert output_path.read_bytes() == original_data


def test_pack_of_another_entry_is_not_overwritten(cli):
    for name in ("alice", "bob"):
        write_entry(cli.directory / name)
        process = cli.run("pack", name, "-o", "out.zip")
    assert Entry.open(cli.directory / "out.zip").name == "alice"
    assert get_refusal_code(process) == "already_exists"


def test_input_archive_is_not_overwritten(cli):
    members = {"entry/kumite.toml": 'name = "entry"\nai = "idle"', "report.pdf": "1"}
    (input_path := cli.directory / "entry.zip").write_bytes(original_data := create_zip(members))
    assert get_refusal_code(cli.run("pack", "entry.zip")) == "already_exists"
    assert input_path.read_bytes() == original_data


def test_earlier_pack_of_the_same_entry_is_replaced(cli):
    pack_entry(cli, {"old.txt": ""})
    assert pack_entry(cli, {"new.txt": ""})[0] == {"old.txt", "new.txt"}


def test_name_option_names_the_entry_and_its_archive(cli):
    assert cli.run("pack", cli.write_ai(""), "--name", "Zoe 2").returncode == 0
    assert Entry.open(cli.directory / "Zoe_2.zip").name == "Zoe 2"
