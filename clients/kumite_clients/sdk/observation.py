"""`Observation`: what an AI knows when it chooses the keys for a frame."""

from time import perf_counter

from kumite_engine.actions import Keys
from kumite_engine.simulator import Simulator
from kumite_engine.state import Attack, Fighter, State


class Observation:
    """The argument of `AI.act`.

    `me`, `opponent`, `distance` and `projectiles` come from `state`, so they are 15 frames old.
    While `state` is None, they describe the round's starting position.

    Attributes:
        round: The number of the round, counted from 1.
        frame: The frame whose keys are being chosen, counted from 0.
        state: The state after frame ``frame - 15``, or None if `frame` is less than 15.
        control: Whether the AI's fighter can start an action now. This value is not delayed.
        busy: Whether a key sequence from an earlier call of `AI.act` is still being sent.
    """

    __slots__ = (
        "_deadline",
        "_delayed_state",
        "_keys",
        "_simulator",
        "busy",
        "control",
        "frame",
        "round",
        "state",
    )

    def __init__(
        self,
        round_number: int,
        frame: int,
        state: State | None,
        has_control: bool,
        keys: bytes,
        is_busy: bool,
        deadline: float,
        start_state: State,
        simulator: Simulator,
    ) -> None:
        self.round = round_number
        self.frame = frame
        self.state = state
        self.control = has_control
        self.busy = is_busy
        self._keys = keys
        self._deadline = deadline
        self._delayed_state = state or start_state
        self._simulator = simulator

    @property
    def can_act(self) -> bool:
        """Whether the fighter has control and no key sequence is in progress."""
        return self.control and not self.busy

    @property
    def time_left(self) -> float:
        """The seconds until this frame's answer is late. It counts down under every clock."""
        return self._deadline - perf_counter()

    @property
    def me(self) -> Fighter:
        """The AI's own fighter."""
        return self._delayed_state.me

    @property
    def opponent(self) -> Fighter:
        """The opponent's fighter."""
        return self._delayed_state.opponent

    @property
    def distance(self) -> int:
        """The horizontal distance between the fighters' centres, in pixels."""
        return self._delayed_state.distance

    @property
    def projectiles(self) -> tuple[Attack, ...]:
        """The projectiles in flight, oldest first."""
        return self._delayed_state.projectiles

    @property
    def keys(self) -> tuple[Keys, ...]:
        """The keys that the game used for this AI on each frame since `state`."""
        return tuple(map(Keys, self._keys))

    @property
    def basis(self) -> tuple[State, bytes]:
        """The inputs of `predict`: `state` or else the starting position, and `keys` as bytes."""
        return self._delayed_state, self._keys

    def predict(self) -> State:
        """Return an estimate of the current state.

        This simulates the frames since `state` with `keys`, and with no keys for the opponent.
        """
        return self._simulator.press(self._delayed_state, self._keys)

    def __repr__(self) -> str:
        return (
            f"<Observation for frame {self.frame}, can_act={self.can_act}, "
            f"of {self._delayed_state!r}>"
        )
