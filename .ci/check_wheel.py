"""Check that the installed wheel has the characters and their tables, and plays a match."""

import json
import subprocess

from kumite import find_character
from kumite_clients.rl.checkpoint import BUNDLED_TABLE_DIRECTORY, CheckpointStore

for name in ("BEAR", "CRANE", "TIGER"):
    assert CheckpointStore(BUNDLED_TABLE_DIRECTORY).find_checkpoint(find_character(name)), (
        f"the wheel has no table for {name}"
    )

options = ["--rounds=1", "--hp=50", "--clock=lockstep", "--character=BEAR", "--json"]
for players in (["machete", "mcts"], ["rl-mcts", "idle"]):
    (game,) = json.loads(subprocess.check_output(["kumite", "play", *players, *options]))["games"]
    assert game["forfeit"] is None, f"{players}: {game['forfeit']}"
