"""Parsing of invites."""

import pytest

from kumite_engine.errors import KumiteError
from kumite_protocol.tokens import Address, read_invite

TOKEN, PUBLIC_KEY = "ab" * 16, "cd" * 32
INVITE = f"kumite://arena.example:7415/{TOKEN}/{PUBLIC_KEY}"


@pytest.mark.parametrize(
    "text",
    [
        INVITE[:-2],
        INVITE + "0",
        INVITE.removesuffix(PUBLIC_KEY),
        INVITE.removeprefix("kumite://"),
        INVITE.replace("kumite", "tcp"),
        INVITE.replace("7415", "0"),
        INVITE.replace("7415", "74150"),
        INVITE.replace("/ab", "/"),
        INVITE.replace("cdcd", "cd\ncd", 1),
        INVITE.replace("arena.example", "127.0.0.1")[:-2],
        "",
    ],
)
def test_malformed_invite_raises_error_that_omits_its_secrets(text):
    with pytest.raises(KumiteError) as error_info:
        read_invite(text)
    assert error_info.value.code == "invalid_invite"
    assert TOKEN[:8] not in str(error_info.value) and PUBLIC_KEY[:8] not in str(error_info.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("template", ["{}", "{}\r\n", ' "{}" \n\n', "kumite: seat 1 invite: {}\n"])
def test_invite_file_may_have_any_encoding_and_surrounding_text(tmp_path, template, encoding):
    invite_path = tmp_path / "invite.txt"
    invite_path.write_bytes(template.format(INVITE).encode(encoding))
    assert read_invite(str(invite_path)) == (Address(7415, "arena.example", PUBLIC_KEY), TOKEN)
