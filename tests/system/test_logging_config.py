import subprocess
import sys

import pytest

from harness import TIMEOUT_SECONDS

LOGGING_SOURCE = """
import logging
from kumite_system.logging_config import configure_logging
configure_logging()
logger = logging.getLogger("kumite_server.example")
logger.debug("detail"), logger.info("status"), logger.warning("name %s", "\\x1b[2J\\n")
"""
PARENT_SOURCE = """
import subprocess, sys
from kumite_system.logging_config import configure_logging
configure_logging(int(sys.argv[1]))
subprocess.run([sys.executable, "-c", sys.argv[2]])
"""
WARNING_LINE = r"kumite: name \x1b[2J\n"


@pytest.mark.parametrize(
    ("level", "expected_lines"),
    [
        (10, ["detail", "status", WARNING_LINE]),
        (20, ["status", WARNING_LINE]),
        (30, [WARNING_LINE]),
    ],
)
def test_child_process_logs_escaped_lines_at_the_level_of_its_parent(level, expected_lines):
    command = [sys.executable, "-c", PARENT_SOURCE, str(level), LOGGING_SOURCE]
    result = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
    assert result.stderr.splitlines() == expected_lines
