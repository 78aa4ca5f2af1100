"""The messages for invalid arrays of a checkpoint."""

import re

import numpy as np
import pytest

from kumite_clients.rl.model_parameters import ModelParameters
from kumite_clients.rl.move_prior import MovePrior


@pytest.mark.parametrize(
    ("array_name", "corrupt_array", "expected_message"),
    [
        ("means", lambda array: array[1:], "has shape (1, 56) and dtype float32, expected (2, 56)"),
        ("visits", lambda array: array.astype(np.int64), "dtype int64, expected (2,) and int32"),
        ("weights", lambda array: array[1:], "has shape"),
        ("states", lambda array: array[::-1], "must be ascending"),
        ("visits", lambda array: array * 0, "must be positive"),
        ("selections", lambda array: array - 1, "must be 0 or more"),
        ("weights", lambda array: array * np.nan, "must be finite"),
    ],
)
def test_error_names_the_invalid_array(array_name, corrupt_array, expected_message):
    prior = MovePrior()
    prior.rows["visits"][[3, 7]] = 1
    parameters = ModelParameters.from_prior(prior)
    parameters.validate_arrays()
    corrupted_arrays = {array_name: corrupt_array(getattr(parameters, array_name))}
    with pytest.raises(ValueError, match=f'array "{array_name}" .*{re.escape(expected_message)}'):
        parameters._replace(**corrupted_arrays).validate_arrays()
