"""Checks, comparisons and leagues from Python. ``docs/competition-api.md`` describes them.

Each function does the work of one command, whose options are its keyword arguments. It returns a
pydantic model, and reports through `logging`. Where the command exits with status 2, the function
raises `KumiteError`, or `OSError` if a file cannot be read or written.
"""

from kumite._entry_evaluation import check_entry, compare_ais
from kumite._league.runner import run_league
from kumite._league.standings import load_standings
from kumite._league.submit import submit_entry

__all__ = ["check_entry", "compare_ais", "load_standings", "run_league", "submit_entry"]
