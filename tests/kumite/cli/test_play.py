"""How ``kumite play`` reports a failing AI."""

import json

import pytest

INFINITE_LOOP_PREAMBLE = """
from numba import njit

@njit("int64(int64)")
def loop_forever(state):
    while state:
        state = state * 3 % 1000003
    return state
"""
ACT_HEADER = "def act(self, observation):"

#: The AI's class body and preamble, the expected fault code, and text expected on stderr.
AI_FAILURES = {
    "crash": (f"{ACT_HEADER} 1 / (observation.frame - 20)", "", "crashed", "in act"),
    "crash in init": ("def __init__(self): {}['x']", "", "crashed", "in __init__"),
    "crash in hook": ("def round_start(self, number): [][0]", "", "crashed", "in round_start"),
    "crash on import": ("", "import no_such_module", "missing_module", "line 3"),
    "missing name": ("", "from os import no_such_name", "import_failed", "line 3"),
    "missing file": ("", "open('no_such_file')", "missing_file", "line 3"),
    "syntax error": ("def act(self observation):", "", "crashed", "line 6"),
    "invalid return value": (f"{ACT_HEADER} return 27", "", "crashed", "not 27"),
    "sys.exit": (f"{ACT_HEADER} sys.exit(3)", "", "crashed", "in act"),
    "os._exit": (f"{ACT_HEADER} print('zzyzx'); os._exit(3)", "", "process_exited", "zzyzx"),
    "os._exit with usage status": (
        f"{ACT_HEADER} print('zzyzx'); os._exit(64)",
        "",
        "invalid_ai",
        "zzyzx",
    ),
    "segfault": (f"{ACT_HEADER} os.kill(os.getpid(), 11)", "", "process_killed", "in act"),
    "breakpoint": (f"{ACT_HEADER} breakpoint()", "", "crashed", "--debug"),
    "hang": (f"{ACT_HEADER} time.sleep(99)", "", "answer_timeout", "in act"),
    "compiled hang": (
        f"{ACT_HEADER} print('zzyzx'); loop_forever(1)",
        INFINITE_LOOP_PREAMBLE,
        "answer_timeout",
        "zzyzx",
    ),
    "slow start": ("def __init__(self): time.sleep(99)", "", "prepare_timeout", "in __init__"),
}


@pytest.mark.parametrize("case_name", AI_FAILURES)
def test_failing_ai_forfeits_with_code_and_error_location(cli, case_name):
    class_body, preamble, expected_code, expected_output = AI_FAILURES[case_name]
    failing_ai = cli.write_ai(class_body, preamble=preamble)
    process = cli.run("play", "idle", failing_ai, "--json", "--clock", "lockstep")
    (game,) = json.loads(process.stdout)["games"]
    assert (process.returncode, game["winner"], game["forfeit"]["player"]) == (0, 1, 2)
    assert game["forfeit"]["code"] == expected_code
    assert expected_output in process.stderr
    assert case_name in ("segfault", "compiled hang") or "kumite_clients" not in process.stderr
