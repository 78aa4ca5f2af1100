"""The protocol's documentation matches its message models."""

import re
from typing import get_args

import pytest

from harness import PROJECT_ROOT
from kumite_engine.state import LAYOUT
from kumite_protocol.messages import ClientMessage, ServerMessage

PROTOCOL_PAGE = (PROJECT_ROOT / "docs" / "protocol.md").read_text()


@pytest.mark.parametrize("model", [*get_args(ClientMessage), *get_args(ServerMessage)])
def test_every_message_field_is_documented(model):
    message_type = model.model_fields["type"].default
    (table_row,) = re.findall(rf"^\| `{message_type}` \|.*", PROTOCOL_PAGE, re.MULTILINE)
    assert [name for name in model.model_fields if f"`{name}`" not in table_row] == ["type"]


def test_every_state_field_is_documented():
    field_names = [name for part_names in LAYOUT.values() for name in part_names]
    assert [name for name in field_names if f"`{name}`" not in PROTOCOL_PAGE] == []
