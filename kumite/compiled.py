"""Simulator functions that users' ``@njit`` code can call. `docs/simulator.md` has an example."""

from kumite_engine.fighter import centre
from kumite_engine.frame import step
from kumite_engine.playout import RANDOM, copy_state, hp_lead, list_actions, play, press
from kumite_engine.rng import roll

__all__ = [
    "RANDOM",
    "centre",
    "copy_state",
    "hp_lead",
    "list_actions",
    "play",
    "press",
    "roll",
    "step",
]
