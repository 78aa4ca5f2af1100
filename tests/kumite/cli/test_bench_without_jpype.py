"""``kumite bench`` when JPype, which Java's simulator needs, is not installed."""

import pytest

from harness import get_refusal_code, read_json_result


@pytest.fixture(autouse=True)
def hide_jpype(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['jpype'] = None")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))


@pytest.mark.slow
def test_fightingice_variable_is_ignored(cli, monkeypatch):
    monkeypatch.setenv("FIGHTINGICE_HOME", str(cli.directory))
    measurements = read_json_result(cli.start("bench", "--json"))
    assert measurements["playouts_per_second"] > 0 and "times_fightingice" not in measurements


def test_fightingice_option_is_refused(cli):
    assert get_refusal_code(cli.run("bench", "--fightingice=.")) == "missing_dependency"
