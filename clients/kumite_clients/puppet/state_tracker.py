"""Reconstructs the current state of a round from both seats' delayed states and keys."""

from kumite_clients.sdk.observation import Observation
from kumite_engine.constants import ROUND_FRAMES
from kumite_engine.simulator import Simulator
from kumite_engine.state import State


class StateTracker:
    """Tracks one round, which starts in `initial_state`.

    Until an observation confirms the keys of a frame, they are assumed to have arrived in time.
    """

    def __init__(self, simulator: Simulator, initial_state: State) -> None:
        self._simulator = simulator
        #: The newest state that both seats have observed. Each view has only its own seat's key
        #: history, so the complete state needs both.
        self._confirmed_state = initial_state
        self._delayed_states: list[State | None] = [None, None]
        #: Indexed by side and then by frame.
        self._keys = (bytearray(ROUND_FRAMES), bytearray(ROUND_FRAMES))

    def record_observation(self, side: int, observation: Observation) -> None:
        """Record the delayed state in `observation`, and the keys that it confirms for `side`."""
        applied_keys = observation.basis[1]
        self._keys[side][observation.frame - len(applied_keys) : observation.frame] = applied_keys
        self._delayed_states[side] = observation.state
        p1_view, p2_view = self._delayed_states
        if p1_view is not None and p2_view is not None and p1_view.frame == p2_view.frame:
            self._confirmed_state = State.from_views(p1_view, p2_view)

    def record_sent_keys(self, side: int, frame: int, keys: int) -> None:
        """Record that `side` sent `keys` on `frame`. The server holds them until it gets others."""
        self._keys[side][frame:] = bytes([keys]) * (ROUND_FRAMES - frame)

    def get_state_before(self, frame: int) -> State:
        """Return the state in which the keys for `frame` are chosen."""
        p1_keys, p2_keys = (keys[self._confirmed_state.frame + 1 : frame] for keys in self._keys)
        return self._simulator.press(self._confirmed_state, p1_keys, p2_keys)
