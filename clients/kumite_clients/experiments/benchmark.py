"""The in-process measurements of ``kumite bench``, and its behaviour signature.

Each measurement plays the pair of `characters`, and derives all randomness from `seed`.
"""

import hashlib
from itertools import pairwise, product
from statistics import median
from time import perf_counter

from kumite_clients.ais.machete.ai import Machete
from kumite_clients.ais.mcts import Mcts
from kumite_clients.ais.sensei.ai import Sensei
from kumite_clients.runner.in_process import play_match
from kumite_clients.sdk.observation import Observation
from kumite_clients.search.mcts import MctsSearch
from kumite_engine.actions import Action
from kumite_engine.characters.model import Character
from kumite_engine.characters.registry import BUILT_IN_NAMES, find_character
from kumite_engine.constants import FPS, ROUND_FRAMES
from kumite_engine.errors import KumiteError
from kumite_engine.match import Match
from kumite_engine.simulator import Simulator
from kumite_engine.state import State
from kumite_protocol.entry.ai_spec import BUILT_IN_AI_NAMES, AISpec
from kumite_protocol.match_result import MatchResult
from kumite_protocol.replay.kumite_format import decode_replay, encode_replay

_STATE_COUNT = 1000
_PLAYOUTS_PER_STATE = 1000
_SEARCH_COUNT = 100
_REPLAY_COUNT = 100


class _StateCollector(Mcts):
    """Plays as `mcts`, and keeps the state of every frame."""

    def __init__(self) -> None:
        super().__init__(iterations=200)
        self.states: list[State] = []

    def act(self, observation: Observation) -> Action | None:
        self.states.append(observation.state or observation.predict())
        return super().act(observation)


def _sample_evenly(states: list[State], sample_count: int) -> list[State]:
    return [states[index * len(states) // sample_count] for index in range(sample_count)]


def sample_game_states(characters: tuple[Character, Character], seed: int) -> list[State]:
    """Return 1,000 evenly spaced states from games of `mcts` against `machete` and itself."""
    collector = _StateCollector()
    for opponent in (Machete(), Mcts(iterations=200)):
        play_match(Match(characters, seed=seed), collector, opponent)
    return _sample_evenly(collector.states, _STATE_COUNT)


def measure_playouts_per_second(
    characters: tuple[Character, Character], states: list[State], seed: int
) -> int:
    """Return the rate of random playouts of 60 frames from each of `states`."""
    simulator = Simulator(*characters, seed)
    start_time = perf_counter()
    for state in states:
        simulator.playouts(state, _PLAYOUTS_PER_STATE, frames=60)
    return round(len(states) * _PLAYOUTS_PER_STATE / (perf_counter() - start_time))


def measure_iterations_per_frame(
    characters: tuple[Character, Character], states: list[State], seed: int
) -> int:
    """Return the median iterations of `mcts` on a sample of `states`, with its default budget.

    The search's initialisation counts towards the frame's deadline.
    """
    ai = Mcts()
    search = MctsSearch(Simulator(*characters, seed), ai.tree, ai.horizon_frames)
    iteration_counts = []
    for state in _sample_evenly(states, _SEARCH_COUNT):
        deadline = perf_counter() + 1 / FPS
        search.set_root(state)
        ai.budget.run_search(search.run_iterations, deadline - perf_counter())
        iteration_counts.append(ai.tree.iteration_count)
    return round(median(iteration_counts))


def measure_sensei_playouts(characters: tuple[Character, Character], seed: int) -> int:
    """Return the median playouts per decision of `sensei`, in a short round against `machete`."""
    playout_counts = []

    class PlayoutCounter(Sensei):
        def note(self, text: object) -> None:  # `Sensei` writes one note for each decision.
            playout_counts.append(self.search.playout_count)

    play_match(Match(characters, hp=100, rounds=1, seed=seed), PlayoutCounter(), "machete")
    return round(median(playout_counts or [0]))


def measure_replay_frames_per_second(characters: tuple[Character, Character], seed: int) -> int:
    """Return the rate at which the frames of a recorded game are decoded and verified."""
    encoded_replays: list[bytes] = []
    match = Match(characters, hp=None, seed=seed)
    play_match(
        match, "random", "random", lambda replay, _: encoded_replays.append(encode_replay(replay))
    )
    start_time = perf_counter()
    for _ in range(_REPLAY_COUNT):
        decode_replay(encoded_replays[0]).verify()
    return round(_REPLAY_COUNT * match.rounds * ROUND_FRAMES / (perf_counter() - start_time))


def compute_signature() -> str:
    """Return a hash that depends on the rules and the built-in characters and AIs, not on speed.

    Each AI plays a short game on each character, so one different choice changes all that follows.
    """
    digest = hashlib.sha256()
    characters = list(map(find_character, BUILT_IN_NAMES))
    for name, character_pair in product(BUILT_IN_AI_NAMES, pairwise([*characters, characters[0]])):
        match = Match(character_pair, hp=100, rounds=1, seed=0)
        spec = AISpec.parse(name).with_default_budget(60)
        (result,) = play_match(match, spec, "random").games[0].rounds
        digest.update(f"{result.frames} {result.hp};".encode())
    return digest.hexdigest()[:12]


def compute_frames_per_second(result: MatchResult) -> int:
    """Return the frame rate of the match in `result`, or raise `KumiteError` after a forfeit."""
    for game in result.games:
        if game.forfeit is not None:
            raise KumiteError(
                f"the benchmark's match was forfeited: {game.forfeit.reason}", "ai_failed"
            )
    frame_count = sum(round_result.frames for game in result.games for round_result in game.rounds)
    return round(frame_count / sum(sum(timing.round_seconds) for timing in result.timing))
