"""Parsing and validating ``kumite.toml``."""

import pytest

from harness import expect_refusal
from kumite_protocol.entry.manifest import Manifest

VALID_MANIFEST = 'name = "x"\nai = "idle"\n'


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_parse_normalizes_encoding_line_endings_case_and_whitespace(encoding):
    text = '\r\nNAME = " é\xa0x"\r\n\r\nCommand = "./run {port}"\r\n'
    expected = Manifest(name="é x", command=["./run", "{port}"])
    assert Manifest.parse(text.encode(encoding), "kumite.toml") == expected


@pytest.mark.parametrize(
    ("text", "error_code", "message_fragment"),
    [
        ('name = "x"', "invalid_setting", "command"),
        (VALID_MANIFEST + "depends = []", "invalid_setting", "depends"),
        (VALID_MANIFEST + 'dependencies = ["x @ file:///x"]', "invalid_setting", "file:///x"),
        (VALID_MANIFEST + 'dependencies = ["--index-url=x"]', "invalid_setting", "--index-url=x"),
        ('name = "\\u001b[2J"\nai = "idle"', "invalid_setting", "[2J"),
        ("name = x", "invalid_file", "line 1"),
        pytest.param(
            f'name = "x"\ncommand = "{"x" * 9000}"', "invalid_setting", "8,000", id="long command"
        ),
    ],
)
def test_invalid_manifest_is_refused_with_its_cause(text, error_code, message_fragment):
    with expect_refusal(error_code, message_fragment):
        Manifest.parse(text.encode(), "manifest")
