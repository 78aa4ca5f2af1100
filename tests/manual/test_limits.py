"""The limits in the manual are those in the source."""

import re

import pytest

from harness import PROJECT_ROOT
from kumite_clients.arcs import arc_csv
from kumite_clients.gym import round_batch
from kumite_engine import constants as engine_constants
from kumite_engine import match
from kumite_engine.characters import parser
from kumite_protocol import limits, messages
from kumite_protocol.replay import kumite_format, recorder
from kumite_server.league import fixtures
from kumite_server.match import spectator_feed
from kumite_system import toml_loader

#: A phrase that identifies a table row, and the value that the row must state.
EXPECTED_LIMITS = {
    "resident memory": limits.MAX_MEMORY_BYTES >> 20,
    "threads and processes |": limits.MAX_THREADS,
    "files of saved data": limits.MAX_FILE_COUNT,
    "of output": limits.MAX_LOG_BYTES >> 20,
    "An entry's unpacked size": limits.MAX_DIRECTORY_BYTES >> 20,
    "Starting HP": match.MAX_HP,
    "Rounds in a game": match.MAX_ROUNDS,
    "Games in a match": match.MAX_GAMES,
    "Games in a league": fixtures.MAX_FIXTURE_COUNT,
    "Spectators": spectator_feed.MAX_SPECTATORS,
    "A client's message": limits.MAX_MESSAGE_BYTES >> 10,
    "A note": messages.MAX_NOTE_LENGTH,
    "Notes that are recorded": recorder.MAX_NOTES,
    "A replay": kumite_format.MAX_BYTES >> 20,
    "A character's file": parser.MAX_FILE_BYTES >> 20,
    "projectiles in flight": engine_constants.MAX_PROJECTILES,
    "An arc": arc_csv.MAX_FILE_BYTES >> 20,
    "A manifest, or": toml_loader.MAX_BYTES >> 20,
    "vector environment": round_batch.MAX_BATCH_SIZE,
}


@pytest.mark.parametrize(("phrase", "value"), EXPECTED_LIMITS.items())
def test_documented_limit_equals_the_constant(phrase, value):
    lines = (PROJECT_ROOT / "docs" / "limits.md").read_text().splitlines()
    row = next(line for line in lines if line.startswith("|") and phrase in line)
    assert re.search(rf"(?<![\d,]){value:,}(?![\d,]\d)", row), row
