"""The names that users import from `kumite`."""

from kumite_clients.runner.in_process import play
from kumite_clients.sdk.ai import AI
from kumite_clients.sdk.observation import Observation
from kumite_engine.actions import AIR_ACTIONS, GROUND_ACTIONS, Action, AttackType, Keys, Stance
from kumite_engine.characters.model import Character, Move
from kumite_engine.characters.registry import find_character
from kumite_engine.errors import KumiteError
from kumite_engine.match import Briefing
from kumite_engine.playout import RANDOM
from kumite_engine.results import GameResult, RoundResult
from kumite_engine.simulator import Simulator
from kumite_engine.state import Attack, Box, Fighter, State
from kumite_protocol.match_result import MatchResult
from kumite_protocol.replay.loader import load_replay
from kumite_protocol.replay.model import Replay

__all__ = [
    "AI",
    "AIR_ACTIONS",
    "GROUND_ACTIONS",
    "RANDOM",
    "Action",
    "Attack",
    "AttackType",
    "Box",
    "Briefing",
    "Character",
    "Fighter",
    "GameResult",
    "Keys",
    "KumiteError",
    "MatchResult",
    "Move",
    "Observation",
    "Replay",
    "RoundResult",
    "Simulator",
    "Stance",
    "State",
    "find_character",
    "load_replay",
    "play",
]
