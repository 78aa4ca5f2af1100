"""Parsing and formatting the names of AIs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kumite_engine.errors import KumiteError
from kumite_protocol.entry.ai_spec import BUILT_IN_AI_NAMES, AIKind, AISpec

KIND_BY_TARGET = {
    **dict.fromkeys(BUILT_IN_AI_NAMES, AIKind.BUILT_IN),
    "MCTS": AIKind.BUILT_IN,
    "random.py": AIKind.PYTHON_FILE,
    "a b, c.PY": AIKind.PYTHON_FILE,
    "run:1/ai.py": AIKind.PYTHON_FILE,
    "alice.zip": AIKind.ARCHIVE,
    "run": AIKind.DIRECTORY,
    "run:1": AIKind.DIRECTORY,
    "v1.py/": AIKind.DIRECTORY,
}
OPTION_NAMES = st.from_regex(r"[a-z_]{1,6}", fullmatch=True)
VALUE_FRAGMENTS = st.sampled_from(
    ["ppo.zip", "a.py", "b.jar", ":", "/", "=", "é", "mcts", "1, 2", "x y"]
)
OPTION_VALUES = (
    st.lists(VALUE_FRAGMENTS, max_size=4)
    .map("".join)
    .filter(lambda value: ", 2" not in value or "=" not in value)
)


@pytest.fixture(scope="module")
def base_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("targets")
    for target, kind in KIND_BY_TARGET.items():
        if kind is AIKind.DIRECTORY:
            (directory / target).mkdir(exist_ok=True)
        elif kind is not AIKind.BUILT_IN:
            (directory / target).parent.mkdir(exist_ok=True)
            (directory / target).touch()
    return directory


@given(
    st.sampled_from(list(KIND_BY_TARGET)), st.dictionaries(OPTION_NAMES, OPTION_VALUES, max_size=4)
)
def test_target_and_options_round_trip_through_text(base_directory, target, options):
    spec = AISpec.parse(target, base_directory).with_options(options)
    parsed_spec = AISpec.parse(str(spec), base_directory)
    assert (parsed_spec.kind, parsed_spec.target, parsed_spec.options) == (
        KIND_BY_TARGET[target],
        target,
        options,
    )
    assert parsed_spec == spec


@given(
    st.lists(VALUE_FRAGMENTS | st.text(max_size=3) | st.sampled_from(list(KIND_BY_TARGET))).map(
        "".join
    )
)
def test_any_text_is_parsed_or_refused_with_a_code(base_directory, name):
    try:
        spec = AISpec.parse(name, base_directory)
    except KumiteError as error:
        assert error.code in ("unknown_ai", "not_found", "invalid_ai_spec", "invalid_ai_option")
    else:
        assert AISpec.parse(str(spec), base_directory) == spec


def test_with_options_replaces_values_and_keeps_the_class_name():
    spec = AISpec.parse("ai.py:Sentry,reach=90,depth=1", None).with_options({"reach": 5})
    assert str(spec) == "ai.py:Sentry,reach=5,depth=1"


def test_with_options_refuses_a_value_that_would_parse_as_two_options():
    with pytest.raises(KumiteError) as exc_info:
        AISpec.parse("rl-mcts").with_options({"table": "runs,save=true"})
    assert exc_info.value.code == "invalid_ai_spec"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("mcts", False),
        ("ai.py", False),
        ("alice.ZIP", True),
        ("cup/entries/ai.py", True),
        ("cup/entries/alice/bot/ai.py", True),
        ("cup/entries/../ai.py", False),
        ("alice.played/1234abcd/ai.py", True),
        ("link.py", True),
    ],
)
def test_archives_and_paths_under_league_directories_are_untrusted(
    tmp_path, monkeypatch, name, expected
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "link.py").symlink_to("cup/entries/ai.py")
    assert AISpec.parse(name, None).is_untrusted == expected
