"""Finding the class of an AI's file, and converting its options."""

import pytest

from harness import build_ai_source, expect_refusal
from kumite_clients.loader.ai_loader import InProcessLoader
from kumite_protocol.entry.ai_spec import AISpec


def create_ai(name):
    return InProcessLoader(AISpec.parse(name)).load()()


@pytest.fixture
def path_with_options(tmp_path):
    class_body = """
    def __init__(self, ratio: float, count=1, is_enabled=False, text=None):
        self.arguments = ratio, count, is_enabled, text
    """
    (path := tmp_path / "my_ai.py").write_text(build_ai_source(class_body))
    return path


@pytest.fixture
def path_with_two_classes(tmp_path):
    preamble = "class SecondAI(AI):\n def act(self, observation): pass"
    (path := tmp_path / "my_ai.py").write_text(build_ai_source("", preamble))
    return path


def test_options_are_converted_by_annotation_or_default(path_with_options):
    ai = create_ai(f"{path_with_options}:ratio=2,count=3,is_enabled=true,text=x:y")
    assert ai.arguments == (2.0, 3, True, "x:y")


def test_missing_required_option_is_refused(path_with_options):
    with expect_refusal("invalid_ai_option", ":ratio="):
        InProcessLoader(AISpec.parse(str(path_with_options))).load()


def test_file_with_several_ai_classes_is_ambiguous(path_with_two_classes):
    with expect_refusal("ambiguous_input", "GeneratedAI, SecondAI"):
        InProcessLoader(AISpec.parse(str(path_with_two_classes))).load()


def test_class_name_selects_one_of_several_ai_classes(path_with_two_classes):
    assert type(create_ai(f"{path_with_two_classes}:SecondAI")).__name__ == "SecondAI"
