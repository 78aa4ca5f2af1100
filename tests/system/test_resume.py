import pytest

from harness import expect_refusal
from kumite_system.resume import require_same_settings


@pytest.mark.parametrize(
    ("requested_settings", "expected_text"),
    [
        ({"hp": 20, "seed": 1}, "cup: hp was 400 and is now 20. "),
        ({"hp": 400}, "seed was 1 and is now None"),
        ({"hp": 400, "seed": 1, "rounds": 2}, "rounds was None and is now 2"),
    ],
    ids=["changed", "removed", "added"],
)
def test_refusal_names_only_the_settings_that_differ(requested_settings, expected_text):
    with expect_refusal("settings_changed", expected_text):
        require_same_settings({"hp": 400, "seed": 1}, requested_settings, "cup", "start again")
