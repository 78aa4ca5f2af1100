"""The behaviour signature of ``kumite bench``."""

import pytest

from harness import PROJECT_ROOT, override_moves
from kumite import find_character
from kumite_clients.ais import mcts
from kumite_clients.experiments import benchmark


@pytest.fixture(scope="module")
def signature():
    return benchmark.compute_signature()


def test_signature_matches_the_documentation(signature):
    """After a deliberate change of behaviour, put the new signature on that page."""
    assert f"`{signature}`" in (PROJECT_ROOT / "docs" / "results" / "performance.md").read_text()


def test_signature_changes_with_a_built_in_ai(signature, monkeypatch):
    monkeypatch.setattr(mcts, "_LEAD_FRAMES", 5)
    assert benchmark.compute_signature() != signature


def test_signature_changes_with_a_move(signature, monkeypatch):
    def find_slower_character(name):
        return override_moves(find_character(name), STAND_B={"startup": 12})

    monkeypatch.setattr(benchmark, "find_character", find_slower_character)
    assert benchmark.compute_signature() != signature
