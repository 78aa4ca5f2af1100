"""Prints the results of ``kumite train`` and ``kumite tune``."""

import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from kumite.cli.output.plain_table import print_table
from kumite.cli.output.text import print_line
from kumite_protocol.entry.ai_spec import AISpec

if TYPE_CHECKING:  # The tuner imports Optuna, which training does not need.
    from kumite_clients.training.tuner import TuningResult


def print_training_result(
    spec: AISpec, table_path: Path, round_count: int, should_print_json: bool
) -> None:
    """Print the files of a run that trained `spec` for `round_count` rounds into `table_path`."""
    plot_path, csv_path = table_path.with_suffix(".png"), table_path.with_suffix(".csv")
    if should_print_json:
        result = {"table": table_path, "plot": plot_path, "csv": csv_path, "rounds": round_count}
        print(json.dumps(result, default=str))
    else:
        print_line(f"The table is {table_path}. Its learning curve is {plot_path} and {csv_path}.")
        trained_name = shlex.quote(str(spec.with_options({"table": table_path})))
        print_line(f"To play with this table, name the AI {trained_name}")


def print_tuning_result(result: TuningResult, should_print_json: bool) -> None:
    """Print the best options in `result`, and a table of the rounds against each opponent."""
    if should_print_json:
        print(result.model_dump_json(ensure_ascii=True))
    else:
        print_line(f"Best of {result.trial_count} trials: {result.best_spec}")
        for opponent, tuned_statistics in result.tuned_statistics.items():
            rows = [
                ("original", *result.original_statistics[opponent].format_cells().values()),
                ("tuned", *tuned_statistics.format_cells().values()),
            ]
            print_line(f"Rounds against {opponent}, on new seeds:")
            print_table(
                ("Options", *tuned_statistics.format_cells()), {"Options"}, rows, is_compact=False
            )
