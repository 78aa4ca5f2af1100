"""Parsing feature weights, and ranking replay files."""

import pytest

from harness import expect_refusal
from kumite_clients.analysis import replay_ranking
from kumite_clients.analysis.replay_ranking import parse_weights, rank_replay_files
from kumite_protocol.replay.loader import load_replay
from replay_samples import SAMPLE_BYTES


def test_weight_defaults_to_one_and_names_are_normalised():
    assert parse_weights("Lead-Changes, pace=-0.5,") == {"lead_changes": 1, "pace": -0.5}


@pytest.mark.parametrize("weight_text", ["high", "nan", "1e7"])
def test_invalid_weight_is_refused(weight_text):
    with expect_refusal("invalid_argument", weight_text):
        parse_weights(f"pace={weight_text}")


def test_unreadable_file_is_logged_and_skipped(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(replay_ranking.logger, "handlers", [caplog.handler])
    (tmp_path / "valid.kumite").write_bytes(SAMPLE_BYTES)
    (tmp_path / "truncated.kumite").write_bytes(SAMPLE_BYTES[:-1])
    ranking, skipped_count = rank_replay_files(tmp_path, {}, [], load_replay)
    assert ([replay.path.name for replay in ranking], skipped_count) == (["valid.kumite"], 1)
    assert "truncated.kumite" in caplog.text and "[invalid_replay]" in caplog.text
