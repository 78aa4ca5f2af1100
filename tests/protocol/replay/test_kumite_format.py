"""The ``.kumite`` file format."""

import zlib

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kumite import KumiteError, load_replay
from kumite_clients.analysis.replay_summary import summarize_replay
from replay_samples import SAMPLE_BODY, SAMPLE_BYTES, SAMPLE_HEADER, SAMPLE_PATH, record_game


def test_version_1_file_loads_completely():
    replay = load_replay(SAMPLE_PATH)
    assert (replay.names, replay.hp) == (("mcts:iterations=500", "machete"), (120, 120))
    assert [character.name for character in replay.characters] == ["TIGER", "CRANE"]
    rounds = [(len(trace), replay.get_final_hp(trace)) for trace in replay.resimulate_rounds()]
    assert rounds == [(463, (120, 0)), (453, (120, 0))]
    assert replay.rounds[0].notes[0].text.startswith("500 iterations: ")


def test_three_full_rounds_take_under_30_kb(tmp_path):
    path = record_game(tmp_path, "random", "machete", timed=True, character="CRANE,BEAR")
    assert path.stat().st_size < 30_000


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data(), st.booleans())
def test_file_with_one_corrupt_byte_is_refused_or_verifies(
    tmp_path, data_strategy, should_recompress
):
    contents = bytearray(SAMPLE_BODY if should_recompress else SAMPLE_BYTES)
    contents[data_strategy.draw(st.integers(0, len(contents) - 1))] ^= data_strategy.draw(
        st.integers(1, 255)
    )
    path = tmp_path / "corrupt"
    path.write_bytes(SAMPLE_HEADER + zlib.compress(contents) if should_recompress else contents)
    try:
        replay = load_replay(path)
    except KumiteError as error:
        assert len(str(error)) < 500
    else:
        if not should_recompress:
            assert replay.rounds[0].notes == load_replay(SAMPLE_PATH).rounds[0].notes
        assert len(summarize_replay(replay).sides) == 2
