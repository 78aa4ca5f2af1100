"""The search space of ``kumite tune``: the options to vary, and their distributions."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from kumite_clients.loader.ai_options import OptionDescription
from kumite_clients.loader.trust_policy import AILoader
from kumite_engine.errors import KumiteError

#: By default, a number ranges from its default divided by this factor to its default times it.
_DEFAULT_RANGE_FACTOR = 4


def create_search_space(loader: AILoader, vary_specs: Sequence[str]) -> dict[str, BaseDistribution]:
    """Return the distribution of each option to vary, by option name.

    Args:
        loader: The loader of the AI to tune.
        vary_specs: The values of ``--vary``: ``name``, ``name=low..high`` or ``name=a,b``. If there
            are none, every option varies that the AI's name does not set and whose range can be
            inferred.

    Raises:
        KumiteError: If one of `vary_specs` is invalid, or if there is no option to vary.
    """
    options = loader.describe_options()
    if vary_specs:
        search_space = dict(_parse_vary_spec(loader, options, spec) for spec in vary_specs)
    else:
        search_space = {
            name: distribution
            for name, option in options.items()
            if option.is_tuned_by_default and (distribution := _infer_distribution(option))
        }
    if not search_space:
        raise KumiteError(
            f"{loader.label} has no option whose range can be inferred; give --vary NAME=LOW..HIGH",
            "invalid_ai_option",
        )
    if len(search_space) < len(vary_specs):
        raise KumiteError("--vary names an option twice; give each once", "invalid_ai_option")
    return search_space


def _infer_distribution(option: OptionDescription) -> BaseDistribution | None:
    """Return a distribution based on the type, limits and default of `option`, if they suffice."""
    if isinstance(option.default, bool):
        return CategoricalDistribution(["false", "true"])
    if option.choices:
        return CategoricalDistribution(option.choices)
    if option.default is None:
        return None
    minimum = -math.inf if option.minimum is None else option.minimum
    maximum = math.inf if option.maximum is None else option.maximum
    if maximum - minimum <= 1:
        return _create_range(minimum, maximum, option)
    lower_bound, upper_bound = sorted(
        (option.default / _DEFAULT_RANGE_FACTOR, option.default * _DEFAULT_RANGE_FACTOR)
    )
    return (
        _create_range(max(lower_bound, minimum), min(upper_bound, maximum), option)
        if option.default
        else None
    )


def _create_range(
    lower_bound: float, upper_bound: float, option: OptionDescription
) -> BaseDistribution:
    """Return a uniform distribution, or a log-uniform one if the bounds differ at least tenfold."""
    is_logarithmic = lower_bound > 0 and upper_bound / lower_bound >= 10
    if option.is_integer:
        return IntDistribution(math.ceil(lower_bound), math.floor(upper_bound), log=is_logarithmic)
    return FloatDistribution(lower_bound, upper_bound, log=is_logarithmic)


def _parse_vary_spec(
    loader: AILoader, options: Mapping[str, OptionDescription], vary_spec: str
) -> tuple[str, BaseDistribution]:
    name, _, range_or_choices = map(str.strip, vary_spec.partition("="))
    if name not in options:
        raise KumiteError(
            f'{loader.label} has no option "{name}"; its options are: '
            f"{', '.join(options) or 'none'}",
            "invalid_ai_option",
        )
    if not range_or_choices:
        if distribution := _infer_distribution(options[name]):
            return name, distribution
        raise KumiteError(
            f"--vary {name} needs a range, as in {name}=1..10, or values, as in {name}=a,b",
            "invalid_ai_option",
        )
    value_texts = [
        value_text.strip()
        for value_text in range_or_choices.split(".." if ".." in range_or_choices else ",")
    ]
    for value_text in value_texts:
        loader.validate_option(name, value_text)
    if ".." not in range_or_choices:
        return name, CategoricalDistribution(value_texts)
    with suppress(ValueError):
        lower_bound, upper_bound = map(float, value_texts)
        if -math.inf < lower_bound < upper_bound < math.inf:
            return name, _create_range(lower_bound, upper_bound, options[name])
    raise KumiteError(
        f'--vary {name}: expected two increasing numbers, got "{range_or_choices}"',
        "invalid_ai_option",
    )
