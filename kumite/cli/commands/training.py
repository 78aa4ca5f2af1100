"""The commands ``kumite train`` and ``kumite tune``."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from kumite._sandboxing.policy import apply_trust
from kumite.cli import options
from kumite.cli.output.progress import track_progress
from kumite_engine.constants import DEFAULT_ROUNDS
from kumite_protocol.entry.ai_spec import AISpec
from kumite_system.optional_dependencies import require_extra

_IterationsOption = Annotated[
    int,
    Option(
        "--iterations",
        metavar="N",
        min=1,
        max=10**9,
        help="The playouts per decision of each built-in search whose name sets no budget.",
    ),
]


def _parse_players(names: Sequence[str], is_trusted: bool) -> list[AISpec]:
    """Return the spec of each of `names`, after applying the sandbox policy to them."""
    from kumite_clients.loader.entry_resolver import parse_ai

    specs = list(map(parse_ai, names))
    apply_trust(specs, is_trusted=is_trusted)
    return specs


def train_table(
    ai_name: Annotated[
        str, Argument(metavar="[AI]", help="The AI to train: rl-mcts, with any options.")
    ] = "rl-mcts",
    output_path: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            metavar="DIR|FILE.npz",
            help="Where to write the table and its learning curve.",
        ),
    ] = Path("tables"),
    total_round_count: Annotated[
        int,
        Option(
            "--total",
            metavar="N",
            min=1,
            max=1_000_000,
            help="The total number of rounds, including those of earlier runs.",
        ),
    ] = 10_000,
    iteration_count: _IterationsOption = 350,
    opponent_names: Annotated[
        list[str] | None,
        Option(
            "--against",
            metavar="AI",
            help="An opponent. Repeat the option for several.  [default: five built-in AIs]",
        ),
    ] = None,
    character_directory: options.CharacterDirectoryOption = None,
    character_names: options.CharacterNamesOption = None,
    hp: options.HpOption = None,
    is_timed: options.TimedOption = False,
    round_count: options.RoundsOption = DEFAULT_ROUNDS,
    seed: options.SeedOption = None,
    worker_count: options.WorkerJobsOption = None,
    is_trusted: options.TrustedOption = False,
    should_print_json: options.JsonOption = False,
) -> None:
    """Train a table for rl-mcts. If you stop the command, the same command resumes it."""
    from kumite_engine.match_factory import create_match

    match = create_match(character_names, character_directory, hp, is_timed, round_count, 1, seed)

    from kumite.cli.output.training_report import print_training_result
    from kumite_clients.runner.process_pool import GameProcessPool
    from kumite_clients.training.trainer import TRAINING_OPPONENTS, Trainer

    specs = _parse_players([ai_name, *(opponent_names or TRAINING_OPPONENTS)], is_trusted)
    learner_spec, *opponents = (spec.with_default_budget(iteration_count) for spec in specs)
    trainer = Trainer(output_path, match, learner_spec, opponents, uses_stored_seed=seed is None)
    with (
        GameProcessPool(worker_count) as executor,
        track_progress("rounds", total_round_count, len(trainer.scores)) as on_progress,
    ):
        trainer.run(executor, total_round_count, on_progress)
    print_training_result(specs[0], trainer.checkpoint_path, len(trainer.scores), should_print_json)


def tune_options(
    ai_name: Annotated[str, Argument(metavar="AI", help=options.AI_HELP)],
    vary_specs: Annotated[
        list[str] | None,
        Option(
            "--vary",
            metavar="NAME[=LOW..HIGH|=A,B]",
            help="An option to vary. Repeat --vary for several.  "
            "[default: every option, around its default]",
        ),
    ] = None,
    opponent_names: Annotated[
        list[str] | None,
        Option(
            "--against",
            metavar="AI",
            help="An opponent. Repeat the option for several.  [default: machete and mcts]",
        ),
    ] = None,
    trial_count: Annotated[
        int,
        Option(
            "--trials",
            metavar="N",
            min=1,
            max=100_000,
            help="The total number of trials, including those of earlier runs.",
        ),
    ] = 50,
    rounds_per_opponent: Annotated[
        int,
        Option(
            "--each",
            metavar="N",
            min=1,
            max=100_000,
            help="The number of rounds that a trial plays against each opponent.",
        ),
    ] = 24,
    study_path: Annotated[
        Path | None,
        Option(
            "--study", metavar="FILE", help="Store the trials in this file, and resume from it."
        ),
    ] = None,
    iteration_count: _IterationsOption = 350,
    character_directory: options.CharacterDirectoryOption = None,
    character_names: options.CharacterNamesOption = None,
    hp: options.HpOption = None,
    is_timed: options.TimedOption = False,
    round_count: options.RoundsOption = DEFAULT_ROUNDS,
    seed: options.SeedOption = None,
    worker_count: options.WorkerJobsOption = None,
    is_trusted: options.TrustedOption = False,
    should_print_json: options.JsonOption = False,
) -> None:
    """Search for the options with which an AI scores best."""
    from kumite_engine.match_factory import create_match

    require_extra("tune", "optuna")
    match = create_match(character_names, character_directory, hp, is_timed, round_count, 1, seed)

    from kumite.cli.output.training_report import print_tuning_result
    from kumite_clients.runner.process_pool import GameProcessPool
    from kumite_clients.training.tuner import Tuner

    specs = _parse_players([ai_name, *(opponent_names or ("machete", "mcts"))], is_trusted)
    ai_spec, *opponents = (spec.with_default_budget(iteration_count) for spec in specs)
    tuner = Tuner(ai_spec, vary_specs or [], opponents, match, rounds_per_opponent, study_path)
    with GameProcessPool(worker_count) as executor:
        with track_progress("trials", trial_count, tuner.completed_trial_count) as on_progress:
            tuner.run(executor, trial_count, on_progress)
        result = tuner.evaluate_best_trial(executor)
    print_tuning_result(result, should_print_json)
