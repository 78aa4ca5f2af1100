"""``kumite bench``."""

import json
import logging

from typer import Context

from kumite.cli import options
from kumite_engine.errors import KumiteError

logger = logging.getLogger(__name__)


def run_benchmarks(
    context: Context,
    character_directory: options.CharacterDirectoryOption = None,
    character_names: options.CharacterNamesOption = None,
    seed: options.SeedOption = None,
    as_json: options.JsonOption = False,
    fightingice: options.FightingIceOption = None,
) -> None:
    """Measure the speed of the simulator, the searches and the server on this machine."""
    from kumite_engine.characters.registry import choose_characters
    from kumite_protocol.entry.fightingice_paths import get_fightingice_home

    characters = choose_characters(character_names, character_directory)
    if fightingice is not None:
        try:
            get_fightingice_home()
        except KumiteError as error:
            # A bad directory that comes from the environment variable is only a warning.
            parameter_source = context.get_parameter_source("fightingice")
            if parameter_source is not None and parameter_source.name == "COMMANDLINE":
                raise
            logger.warning("FightingICE's simulator is not measured: %s", error)
            fightingice = None

    from kumite._benchmark import measure_performance
    from kumite.cli.output.benchmark_report import print_benchmark_report
    from kumite_clients.experiments.benchmark import compute_signature

    names = [character.name for character in characters]
    logger.info("Measuring performance with %s against %s...", *names)
    measurements = measure_performance(characters, seed or 0, fightingice is not None)
    if as_json:
        print(json.dumps({"characters": names, "signature": compute_signature(), **measurements}))
    else:
        print_benchmark_report(measurements, compute_signature())
