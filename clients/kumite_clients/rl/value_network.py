"""A multilayer perceptron that learns the same action values as the table, and generalises."""

from typing import Annotated

from kumite_clients.rl.state_features import INPUT_COUNT, write_inputs
from kumite_engine.actions import Action
from kumite_engine.jit import inline, kernel
from kumite_engine.records import Array, StateRecord

HIDDEN_UNIT_COUNT = 32
#: The value in HP of an output of 1. It is also the threshold of the Huber loss.
_OUTPUT_SCALE_HP = 20.0
_LEARNING_RATE = 0.01
#: The slope of the leaky ReLU for negative inputs.
_NEGATIVE_SLOPE = 0.05


class InputWeightsRecord:
    """The weights from one input to each hidden unit."""

    weights: Annotated[Array[float], HIDDEN_UNIT_COUNT]


class OutputUnitRecord:
    """The parameters of the output for one action."""

    bias: float
    weights: Annotated[Array[float], HIDDEN_UNIT_COUNT]


class ParametersRecord:
    """Every trainable parameter. A checkpoint stores them as one flat array, in this order."""

    hidden_biases: Annotated[Array[float], HIDDEN_UNIT_COUNT]
    inputs: Annotated[Array[InputWeightsRecord], INPUT_COUNT]
    outputs: Annotated[Array[OutputUnitRecord], len(Action)]


class NetworkRecord:
    """The parameters, and the activations from the latest call of `compute_hidden_layer`."""

    parameters: ParametersRecord
    inputs: Annotated[Array[float], INPUT_COUNT]
    activations: Annotated[Array[float], HIDDEN_UNIT_COUNT]


@kernel
def compute_hidden_layer(network: NetworkRecord, state: StateRecord) -> None:
    """Store the inputs and the hidden layer's leaky ReLU activations for `state` in `network`."""
    write_inputs(state, network.inputs)
    for unit_index in range(HIDDEN_UNIT_COUNT):
        network.activations[unit_index] = network.parameters.hidden_biases[unit_index]
    for index in range(INPUT_COUNT):
        input_value = network.inputs[index]
        if input_value != 0:
            for unit_index in range(HIDDEN_UNIT_COUNT):
                network.activations[unit_index] += (
                    input_value * network.parameters.inputs[index].weights[unit_index]
                )
    for unit_index in range(HIDDEN_UNIT_COUNT):
        network.activations[unit_index] = max(
            network.activations[unit_index], _NEGATIVE_SLOPE * network.activations[unit_index]
        )


@inline
def estimate_action_value(network: NetworkRecord, action: int) -> float:
    """Return the value in HP of `action`, in the state last given to `compute_hidden_layer`."""
    output_unit = network.parameters.outputs[action]
    weighted_sum = output_unit.bias
    for unit_index in range(HIDDEN_UNIT_COUNT):
        weighted_sum += output_unit.weights[unit_index] * network.activations[unit_index]
    return _OUTPUT_SCALE_HP * weighted_sum


@kernel
def fit_action_value(
    network: NetworkRecord, state: StateRecord, action: int, target_value: float
) -> None:
    """Move the value of `action` in `state` towards `target_value`, which is in HP.

    This is one step of stochastic gradient descent on the Huber loss.
    """
    compute_hidden_layer(network, state)
    error = (target_value - estimate_action_value(network, action)) / _OUTPUT_SCALE_HP
    output_step = _LEARNING_RATE * max(-1.0, min(error, 1.0))
    output_unit = network.parameters.outputs[action]
    output_unit.bias += output_step
    for unit_index in range(HIDDEN_UNIT_COUNT):
        hidden_step = (
            output_step
            * output_unit.weights[unit_index]
            * (1.0 if network.activations[unit_index] > 0 else _NEGATIVE_SLOPE)
        )
        output_unit.weights[unit_index] += output_step * network.activations[unit_index]
        network.parameters.hidden_biases[unit_index] += hidden_step
        for index in range(INPUT_COUNT):
            network.parameters.inputs[index].weights[unit_index] += (
                hidden_step * network.inputs[index]
            )
