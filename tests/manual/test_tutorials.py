"""Each tutorial works when it is followed literally, in an empty directory."""

import os
import re
import sys
from pathlib import Path

import pytest

from entrants import needs_sandbox
from harness import PROJECT_ROOT, TIMEOUT_SECONDS

#: For each tutorial, the glob pattern of its final product.
EXPECTED_PRODUCTS = {
    "entrant": "*/entries/*.zip",
    "organiser": "**/standings.html",
    "researcher": "**/*.np[yz]",
}


@pytest.mark.slow
@needs_sandbox
@pytest.mark.parametrize("name", EXPECTED_PRODUCTS)
def test_tutorial_runs_to_its_final_product(cli, monkeypatch, name):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    page = (PROJECT_ROOT / "docs" / "tutorials" / f"{name}.md").read_text()
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        if language == "sh":
            process = cli.spawn_process(["bash", "-e", "-c", block])
            output = "".join(process.communicate(timeout=2 * TIMEOUT_SECONDS))
            assert process.returncode == 0, f"{block}\n{output}"
            assert "Traceback" not in output, f"{block}\n{output}"
        elif language != "text":
            path = cli.directory / re.match(r"# (\S+)\n", block)[1]
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(block)
    assert list(cli.directory.glob(EXPECTED_PRODUCTS[name]))
