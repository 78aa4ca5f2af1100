"""Simulates a round again from its keys, and keeps the state after every frame."""

from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from kumite_engine.frame import is_round_over, step
from kumite_engine.jit import inline, kernel
from kumite_engine.records import (
    NO_ATTACK,
    Array,
    AttackRecord,
    FighterRecord,
    HitRecord,
    IntArray,
    MatchupRecord,
    ProjectileRecord,
    StateRecord,
    allocate_records,
)
from kumite_engine.simulator import Simulator
from kumite_engine.state import State, StateBuffer


class FrameRecord:
    """The data about one frame of a `RoundTrace` that belongs to neither fighter."""

    #: One byte, from `_hash_state`.
    hash: int
    is_round_end: int
    #: The number of projectile records up to and including this frame's.
    projectile_end_index: int


@inline
def _hash_values(digest: int, integers: tuple[int, ...]) -> int:
    """Return `digest` updated with `integers`, by a 32-bit FNV-1a step and an xorshift for each."""
    for integer in integers:
        digest = (digest ^ integer) * 16777619 & 0xFFFFFFFF
        digest ^= digest >> 15
    return digest


@inline
def _hash_attack(digest: int, attack: AttackRecord) -> int:
    box = attack.box
    return _hash_values(digest, (box.left, box.right, box.top, box.bottom, attack.age))


@inline
def _hash_state(state: StateRecord) -> int:
    """Return a one-byte hash of the fields that a CSV trace has.

    Replay files store this hash, so it must never change.
    """
    digest = 2166136261 + state.frame
    for side in range(2):
        fighter = state.fighters[side]
        digest = _hash_values(
            digest,
            (
                fighter.hp,
                fighter.energy,
                fighter.x,
                fighter.y,
                fighter.vx,
                fighter.vy,
                fighter.stance,
            ),
        )
        digest = _hash_values(
            digest + fighter.action, (fighter.facing_right, fighter.control, fighter.remaining)
        )
        digest = _hash_values(
            digest, (fighter.hit_confirm, fighter.hit_count, fighter.last_hit_frame)
        )
        if fighter.attack.action != NO_ATTACK:
            digest = _hash_attack(digest, fighter.attack)
    for index in range(state.projectile_count):
        projectile = state.projectiles[index]
        digest = _hash_attack(digest + projectile.owner, projectile.attack)
    return digest & 255


@kernel
def _simulate_round(
    state_array: Array[StateRecord],
    matchup_array: Array[MatchupRecord],
    has_hp_limit: bool,
    p1_keys: IntArray,
    p2_keys: IntArray,
    frames: Array[FrameRecord],
    fighters: Array[FighterRecord],
    projectiles: Array[ProjectileRecord],
    hits: Array[HitRecord],
) -> tuple[int, int]:
    """Play the keys, and fill `frames`, `fighters`, `projectiles` and `hits` up to their lengths.

    Returns:
        The lengths that `projectiles` and `hits` need, which may exceed their actual lengths.
    """
    state = state_array[0]
    projectile_count = hit_count = 0
    for frame in range(len(frames)):
        state.hit_log.hit_count = 0
        step(state, matchup_array[0], p1_keys[frame], p2_keys[frame])
        fighters[2 * frame] = state.fighters[0]
        fighters[2 * frame + 1] = state.fighters[1]
        for index in range(state.projectile_count):
            if projectile_count < len(projectiles):
                projectiles[projectile_count] = state.projectiles[index]
            projectile_count += 1
        for index in range(state.hit_log.hit_count):
            if hit_count < len(hits):
                hits[hit_count] = state.hit_log.hits[index]
            hit_count += 1
        frames[frame].hash = _hash_state(state)
        frames[frame].is_round_end = is_round_over(state, has_hp_limit)
        frames[frame].projectile_end_index = projectile_count
    return projectile_count, hit_count


class RoundTrace:
    """The state after every frame of a round, as NumPy record arrays. Its length is in frames.

    Args:
        simulator: A simulator with P1's and P2's characters.
        hp: P1's and P2's starting HP, or None in the timed mode.
        keys: The keys, indexed by frame and then by side.

    Attributes:
        frames: A `FrameRecord` for each frame.
        fighters: `FighterRecord`s, indexed by frame and then by side.
        projectiles: A `ProjectileRecord` for each projectile on each frame.
        hits: A `HitRecord` for each attack that connected.
    """

    def __init__(
        self, simulator: Simulator, hp: tuple[int, int] | None, keys: NDArray[np.uint8]
    ) -> None:
        buffer = StateBuffer(simulator.start())
        cast(Any, buffer.array)["fighters"]["hp"] = hp or 0
        self._initial_state = buffer.read_state()
        self.frames: Any = allocate_records(FrameRecord, len(keys))
        fighters: Any = allocate_records(FighterRecord, 2 * len(keys))
        p1_keys, p2_keys = keys.T.astype(np.int64, order="C")
        # These capacities are nearly always enough. If not, the first pass returns the exact ones.
        projectile_count, hit_count = 2 * len(keys), len(keys) // 8
        while True:
            projectiles = allocate_records(ProjectileRecord, projectile_count)
            hits = allocate_records(HitRecord, hit_count)
            buffer.load_state(self._initial_state)
            projectile_count, hit_count = _simulate_round(
                buffer.array,
                simulator.matchup_array,
                hp is not None,
                p1_keys,
                p2_keys,
                self.frames,
                fighters,
                projectiles,
                hits,
            )
            if projectile_count <= len(projectiles) and hit_count <= len(hits):
                break
        self.projectiles: Any = projectiles[:projectile_count]
        self.hits: Any = hits[:hit_count]
        self.fighters: Any = fighters.reshape(-1, 2)

    def __len__(self) -> int:
        return len(self.frames)

    @property
    def is_finished(self) -> bool:
        """Whether the last frame ends the round."""
        return bool(self.frames["is_round_end"][-1:].any())

    def get_state(self, frame: int) -> State:
        """Return P1's view of the state after `frame`, or of the initial state for -1."""
        if frame < 0:
            return self._initial_state
        end_indices = self.frames["projectile_end_index"]
        projectiles = self.projectiles[end_indices[frame - 1] if frame else 0 : end_indices[frame]]
        return State.from_records(frame, self.fighters[frame].tobytes(), projectiles.tobytes())
