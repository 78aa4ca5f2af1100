"""Deterministic games whose hashes identify the behaviour of the rules and of each built-in AI.

The games use scripted keys and frozen copies of the characters, so a change to one AI or to a
built-in character changes no other signature. Any change to these games changes the signatures,
and so makes every stored league play its games again.
"""

import hashlib
from collections.abc import Iterator
from itertools import count, product
from pathlib import Path

from kumite_clients.runner.in_process import play_match
from kumite_clients.sdk.ai import AI
from kumite_clients.sdk.observation import Observation
from kumite_engine.actions import Keys
from kumite_engine.characters.model import Character
from kumite_engine.characters.parser import load_character
from kumite_engine.match import Match
from kumite_engine.round import Round, iter_rounds
from kumite_protocol.entry.ai_spec import AISpec
from kumite_protocol.replay.model import Replay

_SIGNATURE_LENGTH = 16
_SEARCH_ITERATION_COUNT = 60
#: By built-in AI, the boolean options that enable code which the AI's defaults never run.
_EXTRA_OPTIONS = {"mcts": ["patient"], "rl-mcts": ["thesis", "network"]}
#: One direction for each frame, in numpad notation: 5 is neutral, 2 is down and 6 is right.
_MOTIONS = (
    *("5", "2", "3", "6", "8", "9", "656", "236", "236", "623", "214"),
    *("6" * 12, "4" * 12, "1" * 12, "9" * 4 + "5" * 12, "5" * 20),
)
_BUTTONS = (Keys.NONE, Keys.A, Keys.A, Keys.B, Keys.B, Keys.C)


def _generate_keys(script_name: str) -> Iterator[int]:
    """Yield the keys of an endless series of motions, which depends only on `script_name`."""
    for index in count():
        motion_byte, button_byte, facing_byte, *_ = hashlib.sha256(
            f"{script_name} {index}".encode()
        ).digest()
        horizontal_keys = (Keys.LEFT, Keys.NONE, Keys.RIGHT)[:: 1 if facing_byte % 2 else -1]
        for numpad_digit in _MOTIONS[motion_byte % len(_MOTIONS)]:
            row, column = divmod(int(numpad_digit) - 1, 3)
            keys = (Keys.DOWN, Keys.NONE, Keys.UP)[row] | horizontal_keys[column]
            yield int(keys)
        yield int(keys | _BUTTONS[button_byte % len(_BUTTONS)])


class _ScriptedAI(AI):
    """Presses the keys of the script `script_name`, regardless of its observations."""

    def __init__(self, script_name: str) -> None:
        self._keys = _generate_keys(script_name)

    def act(self, observation: Observation) -> Keys:
        return Keys(next(self._keys))


def _load_character_pairs() -> list[tuple[Character, Character]]:
    directory = Path(__file__).with_name("characters")
    tiger, crane, bear = (load_character(directory / name) for name in ("TIGER", "CRANE", "BEAR"))
    return [(tiger, crane), (crane, bear), (bear, tiger)]


def _summarize_view(game_round: Round, player: int) -> tuple[object, ...]:
    """Return what `player` sees, in a form that does not depend on the state's memory layout."""
    state, has_control, _ = game_round.get_view(player)
    fighters = () if state is None else (state.p1, state.p2)
    return has_control, [
        (fighter.hp, fighter.energy, fighter.x, fighter.y, int(fighter.action))
        for fighter in fighters
    ]


def compute_rules_signature() -> str:
    """Return a hash of the views and results of scripted games, with and without an HP limit."""
    digest = hashlib.sha256()
    for index, (characters, hp) in enumerate(product(_load_character_pairs(), (100, None))):
        p1_keys, p2_keys = (_generate_keys(f"rules {index} {side}") for side in (0, 1))
        for game_round in iter_rounds(Match(characters, hp, rounds=3, seed=0), game_number=1):
            while not game_round.is_over:
                game_round.advance_frame(next(p1_keys), next(p2_keys))
                player = 1 + game_round.frame % 2
                digest.update(repr(_summarize_view(game_round, player)).encode())
            result = game_round.get_result()
            digest.update(repr((result.frames, result.hp, result.score, result.winner)).encode())
    return digest.hexdigest()[:_SIGNATURE_LENGTH]


def compute_ai_signature(built_in_name: str) -> str:
    """Return a hash of the keys that `built_in_name` presses, on each side and character."""
    digest = hashlib.sha256()
    spec = AISpec.parse(built_in_name).with_default_budget(_SEARCH_ITERATION_COUNT)
    pairs = _load_character_pairs()
    matches = [(spec, Match(pair, hp=400, rounds=2, games=2, seed=0)) for pair in pairs]
    for option in _EXTRA_OPTIONS.get(built_in_name, []):
        match = Match(pairs[0], hp=400, rounds=1, seed=0)
        matches.append((spec.with_options({option: "true"}), match))

    def hash_keys(replay: Replay, _: object) -> None:
        for recorded_round in replay.rounds:
            digest.update(recorded_round.keys.tobytes())

    for index, (variant_spec, match) in enumerate(matches):
        play_match(match, variant_spec, _ScriptedAI(f"opponent {index}"), hash_keys)
    return digest.hexdigest()[:_SIGNATURE_LENGTH]
