import ast
import re
from typing import get_args

import pytest

from harness import PROJECT_ROOT
from kumite_clients.runner.connection import ConnectionCode
from kumite_engine.errors import RefusalCode
from kumite_engine.faults import FaultCode, ResignCode
from kumite_protocol.messages import ErrorCode


def list_codes(code_type):
    """Return the strings of a `Literal`, which may be an alias and may contain others."""
    if isinstance(code_type, str):
        return {code_type}
    return set().union(*map(list_codes, get_args(getattr(code_type, "__value__", code_type))))


CODES_BY_HEADING = {
    "Forfeits that a client reports": list_codes(ResignCode),
    "Forfeits that the server decides": list_codes(FaultCode) - list_codes(ResignCode),
    "Refusals": list_codes(RefusalCode),
    "Protocol errors": list_codes(ErrorCode),
    "Connection errors": list_codes(ConnectionCode),
}


@pytest.mark.parametrize("heading", CODES_BY_HEADING)
def test_the_manual_defines_exactly_the_codes_in_the_source(heading):
    section = (
        (PROJECT_ROOT / "docs" / "codes.md").read_text().split(f"## {heading}\n")[1].split("## ")[0]
    )
    assert re.findall(r"^\| `(\w+)` \| \w", section, re.MULTILINE) == sorted(
        CODES_BY_HEADING[heading]
    )


def test_every_refusal_in_the_source_passes_a_code():
    calls = [
        (f"{path}:{node.lineno}", node)
        for package in ("clients", "engine", "kumite", "protocol", "server", "system")
        for path in (PROJECT_ROOT / package).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("KumiteError")
    ]
    assert len(calls) > 100
    assert [location for location, call in calls if len(call.args) + len(call.keywords) < 2] == []
