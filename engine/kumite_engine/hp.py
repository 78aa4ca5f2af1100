"""HP and the HP lead, as results, rewards and the viewer count them."""

from typing import Any, cast


def clamp_hp[T](hp: T, has_hp_limit: bool) -> T:
    """Return `hp`, an integer or an array, with negative values as 0 if `has_hp_limit`."""
    untyped_hp: Any = hp
    # Unlike `max`, this expression works on integers, on arrays and in compiled code.
    return untyped_hp * (untyped_hp > 0) if has_hp_limit else hp


def compute_hp_lead[T](hp: T, opponent_hp: T, has_hp_limit: bool) -> T:
    """Return `hp` minus `opponent_hp`, after applying `clamp_hp` to both."""
    return cast(T, cast(Any, clamp_hp(hp, has_hp_limit)) - clamp_hp(opponent_hp, has_hp_limit))
