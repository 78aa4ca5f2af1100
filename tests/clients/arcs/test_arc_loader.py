"""Loading spliced arcs, and arcs from replays."""

import numpy as np

from harness import REFERENCE_DIRECTORY, expect_refusal, requires_reference
from kumite import load_replay, play
from kumite_clients.arcs.arc_loader import ArcLoader
from kumite_clients.arcs.model import BUILT_IN_ARCS, Arc


def test_splice_becomes_active_at_its_start_time(tmp_path):
    (path := tmp_path / "arc.csv").write_text("seconds,hp_lead\n0,0\n30,40\n")
    schedule = ArcLoader(f"Close+runaway@20+{path}@40.5").schedule
    close_leads, runaway_leads = (
        Arc.from_points(BUILT_IN_ARCS[name]).hp_lead for name in ("close", "runaway")
    )
    assert np.array_equal(schedule.get_arc(1199).hp_lead, close_leads)
    expected_leads = np.r_[close_leads[:1200], runaway_leads[1200:2430], [40] * 1170]
    assert np.array_equal(schedule.spliced_arc.hp_lead, expected_leads)


def test_decreasing_splice_times_are_refused():
    with expect_refusal("invalid_argument", "@30"):
        ArcLoader("close+runaway@30+close@20")


def test_round_suffix_selects_the_round_of_a_replay(tmp_path):
    result = play("machete", "random", rounds=2, hp=100, seed=0, record=tmp_path)
    (path,) = tmp_path.iterdir()
    for round_number, round_result in enumerate(result.games[0].rounds, 1):
        arc = ArcLoader(f"{path}#{round_number}").schedule.spliced_arc
        assert arc.hp_lead[-1] == round_result.hp[0] - round_result.hp[1]
    with expect_refusal("not_found", "round 3"):
        ArcLoader(f"{path}#3")


@requires_reference
def test_arc_loads_from_fightingice_replay():
    path = REFERENCE_DIRECTORY / "replays" / "mash-zen.dat"
    character_directory = REFERENCE_DIRECTORY / "characters"
    columns = load_replay(path, character_directory).build_round_arrays(0)
    leads = columns["p1_hp"] - columns["p2_hp"]
    arc = ArcLoader(str(path), character_directory=character_directory).schedule.spliced_arc
    assert np.abs(arc.hp_lead[: len(leads)] - leads).mean() < 5 < np.abs(leads).mean()
