"""Conversion from FightingICE's ``Key``, which has the same boolean fields in Java and in pyftg."""

from typing import Any

from kumite_engine.actions import Keys

#: The bit in `Keys` for each field of ``Key``: A, B, C, U, D, L and R.
KEY_BITS_BY_FIELD = {key.name[0]: int(key) for key in Keys if key.name}


def convert_key(key: Any) -> Keys:
    """Return the `Keys` that are set in `key`, which is a FightingICE ``Key`` or None."""
    return Keys(
        sum(
            bit
            for field, bit in KEY_BITS_BY_FIELD.items()
            if key is not None and getattr(key, field)
        )
    )
