"""Resolves the name of an AI to an `Entry`, or to the loader that runs the AI."""

import hashlib
import os
from functools import partial
from pathlib import Path

from kumite_clients.loader.ai_loader import InProcessLoader, get_label
from kumite_clients.loader.import_analysis import find_source_files
from kumite_clients.loader.trust_policy import AILoader, get_untrusted_loader_factory
from kumite_engine.errors import KumiteError
from kumite_protocol.constants import (
    MANIFEST_FILENAME,
    PLAYED_DIRECTORY_SUFFIX,
    SAVED_DIRECTORY_NAME,
)
from kumite_protocol.entry.ai_spec import AIKind, AISpec
from kumite_protocol.entry.exclusions import classify_path
from kumite_protocol.entry.fightingice_paths import find_jar_data_directory
from kumite_protocol.entry.file_tree import (
    File,
    FileTree,
    compute_tree_digest,
    read_directory,
    read_limited_file,
    write_directory,
)
from kumite_protocol.entry.installation import install_entry
from kumite_protocol.entry.launch_command import EntryPaths
from kumite_protocol.entry.manifest import MAX_ENTRY_NAME_LENGTH, Manifest
from kumite_protocol.entry.model import Entry
from kumite_protocol.entry.runtime_profile import get_runtime_profile
from kumite_system.atomic_write import ensure_directory_built
from kumite_system.sanitize import escape_control_characters
from kumite_system.toml_loader import validate_model


def parse_ai(name: str, base_directory: Path = Path()) -> AISpec:
    """Return the spec for a `name` that a user gave, whose paths are relative to `base_directory`.

    Raises:
        KumiteError: `name` is invalid, or names both a built-in AI and an entry's directory.
    """
    spec = AISpec.parse(name, base_directory)
    if spec.is_built_in and (spec.path / MANIFEST_FILENAME).is_file():
        raise KumiteError(
            f"{spec.target} names both a built-in AI and an entry in this directory. "
            f"Write ./{spec.target} for the entry, or rename its directory",
            "ambiguous_input",
        )
    return spec


def create_entry(ai: str | AISpec, base_directory: Path = Path()) -> Entry:
    """Return `ai` as an entry. If `ai` is a name, its paths are relative to `base_directory`.

    A built-in AI or a single file gets a generated manifest.
    """
    spec = parse_ai(ai, base_directory) if isinstance(ai, str) else ai
    if spec.is_entry:
        return _open_entry(spec)
    manifest_ai, files = _pack_built_in(spec) if spec.is_built_in else _pack_file(spec)
    manifest_fields = {
        "name": _shorten_name(escape_control_characters(get_label(spec))),
        "ai": manifest_ai,
    }
    return Entry.from_manifest(validate_model(Manifest, manifest_fields, spec), files)


def _shorten_name(name: str) -> str:
    """Return `name` cut to `MAX_ENTRY_NAME_LENGTH`, with a hash that keeps cut names distinct."""
    if len(name) <= MAX_ENTRY_NAME_LENGTH:
        return name
    suffix = f"~{hashlib.sha256(name.encode()).hexdigest()[:8]}"
    return name[: MAX_ENTRY_NAME_LENGTH - len(suffix)] + suffix


def _open_entry(spec: AISpec) -> Entry:
    """Return the entry in a directory or an archive, with the options of `spec` in its manifest."""
    entry = Entry.open(spec.path)
    manifest_spec = entry.manifest.parse_spec(spec.path)
    if manifest_spec and not manifest_spec.is_built_in:
        is_missing = manifest_spec.target.removeprefix("./") not in entry.files
        if is_missing or manifest_spec.is_entry:
            raise KumiteError(
                f'{spec.path}: {MANIFEST_FILENAME} has ai = "{manifest_spec.target}", '
                "but the entry has no such .py or .jar file",
                "invalid_entry",
            )
    if not spec.option_text:
        return entry
    if manifest_spec is None or manifest_spec.kind is AIKind.JAR:
        raise KumiteError(
            f"{entry.name} is a command or a jar, which takes no options, "
            f'but got "{spec.option_text}"',
            "invalid_ai_option",
        )
    manifest_ai = str(manifest_spec.with_options(spec.options, spec.class_name))
    return entry.with_name(_shorten_name(spec.append_options(entry.name)), entry.name, manifest_ai)


def _pack_built_in(spec: AISpec) -> tuple[str, FileTree]:
    """Return the manifest's `ai` for a built-in AI, and the files that its options name."""
    loader = InProcessLoader(spec)
    files: FileTree = {}
    loader.load()()  # The constructor validates combinations of options.
    for name, path in loader.option_reader.build_arguments(spec.options).items():
        if isinstance(path, Path) and path.exists():
            packed_path = f"{SAVED_DIRECTORY_NAME}/{name}{path.suffix if path.is_file() else ''}"
            spec = spec.with_options({name: packed_path})
            files |= _read_path(path, packed_path)
    return get_label(spec), files


def _pack_file(spec: AISpec) -> tuple[str, FileTree]:
    """Return the manifest's `ai` for a single file, and the files of its entry.

    Those are the file itself, its local modules, its saved data and the files that options name.
    """
    source_path, files = spec.path, _read_path(spec.path, spec.path.name)
    if spec.kind is AIKind.PYTHON_FILE:
        for module_path in find_source_files(source_path)[1:]:
            packed_path = module_path.relative_to(source_path.parent.resolve()).as_posix()
            files |= _read_path(module_path, packed_path)
    jar_data_root = find_jar_data_directory(source_path) if spec.kind is AIKind.JAR else None
    if jar_data_root and (jar_data_root / source_path.stem).is_dir():
        files |= _read_path(
            jar_data_root / source_path.stem, f"{SAVED_DIRECTORY_NAME}/{source_path.stem}"
        )
    elif (data_directory := source_path.with_suffix(".data")).is_dir():
        saved_files = read_directory(data_directory, data_directory, _is_credential)
        files |= {f"{SAVED_DIRECTORY_NAME}/{name}": file for name, file in saved_files.items()}
    for name, option_value in spec.options.items():
        # The types of the options are unknown without running the file, so any value that names a
        # file is treated as a path. A value that stays inside the entry is not rewritten, in case
        # the AI does not use it as a path.
        path = Path(os.path.expanduser(option_value))  # noqa: PTH111
        if path.name in ("", "..") or not (spec.base_directory / path).exists():
            continue
        is_inside = not path.is_absolute() and ".." not in path.parts
        packed_path = path.as_posix() if is_inside else f"options/{name}/{path.name}"
        files = _read_path(spec.base_directory / path, packed_path) | files
        spec = spec if is_inside else spec.with_options({name: packed_path})
    return spec.append_options(source_path.name), files


def _is_credential(path: Path) -> bool:
    return classify_path(path, is_saved_data=True) == "credentials"


def _read_path(path: Path, packed_path: str) -> FileTree:
    """Return the file or the directory `path` as a tree in which its path is `packed_path`."""
    if path.is_dir():
        files = read_directory(
            path, path, lambda child: child.name.startswith(".") or _is_credential(child)
        )
        return {f"{packed_path}/{name}": file for name, file in files.items()}
    if not path.is_file():
        raise KumiteError(f"{path} is not a regular file", "invalid_entry")
    return {packed_path: File(read_limited_file(path))}


def get_local_root(entry: Entry, path: Path) -> Path:
    """Return the directory from which `entry`, read from `path`, plays outside a league.

    A directory entry plays in `path` itself. An archive is unpacked beside `path`, in a separate
    directory for each version, so that no version starts from another's saved data.
    """
    root = path.resolve()
    if not path.is_dir():
        # The manifest is omitted, because a change of options does not make a new version.
        digest = compute_tree_digest(
            {name: file for name, file in entry.files.items() if name != MANIFEST_FILENAME}
        )
        root = root.with_suffix(PLAYED_DIRECTORY_SUFFIX) / digest[:8]
        ensure_directory_built(root, partial(write_directory, entry.files))
    (root / SAVED_DIRECTORY_NAME).mkdir(exist_ok=True)
    return root


def create_entry_loader(
    entry: Entry, paths: EntryPaths, *, has_own_process: bool
) -> InProcessLoader:
    """Return a loader that runs the AI of `entry` in this process.

    Args:
        entry: An entry whose manifest has an `ai`.
        paths: The directories in which the entry is installed.
        has_own_process: Whether no other AI runs in this process.

    Raises:
        KumiteError: The entry is a command.
    """
    if entry.manifest.ai is None:
        raise KumiteError(
            f"{entry.name} is a command, so it needs a process of its own", "unsupported"
        )
    return InProcessLoader(
        AISpec.parse(entry.manifest.ai, paths.root), entry.name, paths, has_own_process
    )


def create_trusted_loader(spec: AISpec) -> InProcessLoader:
    """Return a loader that runs `spec` in this process, which other AIs may share."""
    loader = InProcessLoader(spec)
    if spec.is_entry:
        entry = create_entry(spec)
        loader = create_entry_loader(
            entry,
            install_entry(entry.manifest, get_local_root(entry, spec.path)),
            has_own_process=False,
        )
    return reject_java_loader(loader)


def reject_java_loader(loader: InProcessLoader) -> InProcessLoader:
    """Return `loader`, or raise `KumiteError` if its AI is a jar, which cannot share a process."""
    if get_runtime_profile(loader.spec).needs_own_process:
        raise KumiteError(
            f"{loader.label} is a Java entry, so it needs a process of its own", "unsupported"
        )
    return loader


def create_loader(ai: str | AISpec) -> AILoader:
    """Return a loader for an `ai` that this process calls. An untrusted AI runs in a sandbox."""
    spec = parse_ai(ai) if isinstance(ai, str) else ai
    factory = get_untrusted_loader_factory() if spec.is_untrusted else create_trusted_loader
    return factory(spec)
