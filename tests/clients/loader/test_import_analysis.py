"""Finding the local modules that an AI's file imports."""

import ast
from unittest.mock import patch

from kumite_clients.loader.import_analysis import find_source_files


def test_unchanged_file_is_parsed_once(tmp_path):
    (source_path := tmp_path / "my_ai.py").write_text(f"DIRECTORY = {str(tmp_path)!r}")
    with patch("ast.parse", wraps=ast.parse) as parse_mock:
        assert find_source_files(source_path) == find_source_files(source_path) == [source_path]
    assert parse_mock.call_count == 1


def test_edited_file_is_parsed_again(tmp_path):
    (source_path := tmp_path / "my_ai.py").write_text("")
    (module_path := tmp_path / "local_module.py").write_text("")
    assert find_source_files(source_path) == [source_path]
    source_path.write_text("import local_module")
    assert find_source_files(source_path) == [source_path, module_path]
