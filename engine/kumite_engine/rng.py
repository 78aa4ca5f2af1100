"""The SplitMix64 random number generator, for compiled code. The caller owns its 64-bit state.

See Steele, Lea and Flood, "Fast Splittable Pseudorandom Number Generators", OOPSLA 2014.
"""

import numpy as np

from kumite_engine.jit import kernel
from kumite_engine.records import Array, allocate_records


class RngRecord:
    """The state of a generator."""

    word: np.uint64


def create_rng(seed: int) -> Array[RngRecord]:
    """Return an array of one generator, whose state is `seed` modulo 2**64."""
    rng_array = allocate_records(RngRecord)
    rng_array.data.cast("B")[:] = (seed % 2**64).to_bytes(8, "little")
    return rng_array


@kernel
def roll(dice: RngRecord, upper_bound: int) -> int:
    """Advance the generator `dice`, and return a random integer from 0 to ``upper_bound - 1``.

    `upper_bound` must be at most 2**31.
    """
    dice.word += np.uint64(0x9E3779B97F4A7C15)
    bits = dice.word
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    # A multiplication and a shift scale the top 32 bits to the range, without a division.
    return np.int64(bits >> np.uint64(32)) * upper_bound >> 32  # type: ignore[return-value]
