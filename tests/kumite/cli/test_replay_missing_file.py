"""``kumite replay verify`` when one of its files does not exist."""

from harness import PROJECT_ROOT, get_refusal_code


def test_verify_continues_after_missing_file(cli):
    for filename in ("a.kumite", "b.kumite"):
        (PROJECT_ROOT / "tests" / "stored" / "replay.kumite").copy(cli.directory / filename)
    process = cli.run("replay", "verify", "a.kumite", "missing", "b.kumite")
    verified_filenames = [line.partition(":")[0] for line in process.stdout.splitlines()]
    assert verified_filenames == ["a.kumite", "b.kumite"]
    assert get_refusal_code(process) == "not_found"
