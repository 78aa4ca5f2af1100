"""A suspension of the host is never an AI's timeout."""

import pytest

from entrants import SHORT_GAME_OPTIONS
from harness import read_json_result
from suspension import WAIT_FOR_RESUME_SOURCE, suspend_process_tree


@pytest.mark.parametrize(
    "class_body",
    [
        "def act(self, observation): observation.frame == 0 and wait_for_resume() or None",
        "wait_for_resume()",
    ],
    ids=["during_act", "during_import"],
)
def test_suspension_longer_than_timeout_causes_no_forfeit(cli, class_body):
    ai_name = cli.write_ai(class_body, preamble=WAIT_FOR_RESUME_SOURCE)
    process = cli.start("play", ai_name, "machete", "--json", *SHORT_GAME_OPTIONS)
    suspend_process_tree(cli, process, 5.5)
    assert read_json_result(process)["games"][0]["forfeit"] is None
