"""The commands ``kumite experiments thesis`` and ``kumite experiments puppet``."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from kumite.cli import options
from kumite.cli.output.progress import track_progress
from kumite_system.atomic_write import open_atomic

logger = logging.getLogger(__name__)

app = Typer(help="Repeat the experiments of two papers.", rich_markup_mode=None)

_OutputArgument = Annotated[
    Path, Argument(metavar="[DIR]", help="The directory for the report and its plots.")
]
_QuickOption = Annotated[bool, Option("--quick", help="Play far fewer games.")]


@app.command("thesis")
def run_thesis_experiments(
    output_directory: _OutputArgument = Path("thesis-experiments"),
    is_quick: _QuickOption = False,
    character_directory: options.CharacterDirectoryOption = None,
    character_names: options.CharacterNamesOption = None,
    hp: options.HpOption = None,
    is_timed: options.TimedOption = False,
    seed: options.SeedOption = 0,
    worker_count: options.WorkerJobsOption = None,
    should_print_json: options.JsonOption = False,
) -> None:
    """Train and compare the players of Vu's thesis (2016).

    If you stop the command, the same command resumes it.
    """
    from kumite_engine.match_factory import create_match

    match = create_match(character_names, character_directory, hp, is_timed, seed=seed)

    from kumite_clients.experiments import thesis, thesis_report
    from kumite_clients.runner.process_pool import GameProcessPool

    round_counts = thesis.QUICK_ROUND_COUNTS if is_quick else thesis.FULL_ROUND_COUNTS
    experiments = thesis.ThesisExperiments(output_directory, match, round_counts)
    results = experiments.results
    with GameProcessPool(worker_count) as executor:
        experiments.train_players(executor)
        with track_progress(
            "pairings", len(experiments.pairings), len(results.series)
        ) as on_progress:
            experiments.play_pairings(executor, on_progress)
    _publish_report(
        output_directory,
        {"report.md": thesis_report.format_report(results)},
        results.model_dump_json(ensure_ascii=True) if should_print_json else None,
    )


@app.command("puppet")
def run_puppet_experiments(
    output_directory: _OutputArgument = Path("puppet-experiments"),
    is_quick: _QuickOption = False,
    character_directory: options.CharacterDirectoryOption = None,
    character_names: options.CharacterNamesOption = None,
    seed: options.SeedOption = 0,
    worker_count: options.WorkerJobsOption = None,
    should_print_json: options.JsonOption = False,
) -> None:
    """Play three arcs and three spliced arcs 50 times with each method, as in Ito et al. (2017)."""
    from kumite_engine.match_factory import create_match

    match = create_match(
        character_names,
        character_directory,
        is_timed=True,
        rounds=1,
        games=4 if is_quick else 50,
        seed=seed,
    )

    from kumite_clients.experiments import puppet, puppet_report
    from kumite_clients.runner.process_pool import GameProcessPool

    with (
        GameProcessPool(worker_count) as executor,
        track_progress("conditions", len(puppet.CONDITIONS)) as on_progress,
    ):
        results = puppet.run_experiments(
            executor, output_directory, replace(match, swaps_sides=False), on_progress
        )
    files = {
        "report.md": puppet_report.create_report(results, output_directory),
        "plays.json": results.model_dump_json(ensure_ascii=True),
    }
    _publish_report(output_directory, files, files["plays.json"] if should_print_json else None)


def _publish_report(directory: Path, files: dict[str, str], results_json: str | None) -> None:
    """Write the texts in `files` to `directory`, and print `results_json` or else the report."""
    for file_name, text in files.items():
        with open_atomic(directory / file_name) as file:
            file.write(text.encode())
    print(results_json or files["report.md"])
    logger.info("The report is %s", directory / "report.md")
