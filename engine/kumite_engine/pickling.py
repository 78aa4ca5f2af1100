"""Support for `pickle` and `copy.deepcopy` in classes that hold records."""

from functools import cached_property
from typing import Any

import numpy as np

from kumite_engine.records import intern_dtype


class RecordOwner:
    """A base class whose copies are independent and continue exactly as the original does.

    Copying turns a NumPy view into a separate array, and cannot copy a `memoryview`. A subclass
    therefore declares each view of its arrays as a `cached_property`, which a copy computes again.
    """

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: attribute_value
            for name, attribute_value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        for name, attribute_value in attributes.items():
            has_records = (
                isinstance(attribute_value, np.ndarray) and attribute_value.dtype.names is not None
            )
            setattr(
                self,
                name,
                attribute_value.view(intern_dtype(attribute_value.dtype))
                if has_records
                else attribute_value,
            )
