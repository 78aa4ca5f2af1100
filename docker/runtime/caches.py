"""The copies of the compiled engine: the image's, a volume's, and one container's own."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

IMAGE_CACHE_DIRECTORY = Path("/opt/compiled")
#: The image's cache, plus whatever was compiled for a CPU other than the builder's.
VOLUME_CACHE_DIRECTORY = Path("/compiled")
_BUILD_ID = "build-id"


def _is_volume_current() -> bool:
    try:
        return (VOLUME_CACHE_DIRECTORY / _BUILD_ID).read_bytes() == (
            IMAGE_CACHE_DIRECTORY / _BUILD_ID
        ).read_bytes()
    except OSError:
        return False


def refresh_volume() -> None:
    """Replace the volume's contents with the image's cache, if another build filled the volume."""
    if _is_volume_current():
        return
    for path in VOLUME_CACHE_DIRECTORY.iterdir():
        if path.is_dir(follow_symlinks=False):
            shutil.rmtree(path)
        else:
            path.unlink()
    copy_tree(IMAGE_CACHE_DIRECTORY, VOLUME_CACHE_DIRECTORY)


def create_private_caches() -> None:
    """Fill the caches in /tmp, which last no longer than the container.

    A cache is writable and holds pickles, so a persistent one would let an entry run code in the
    next entry that takes its seat.
    """
    source = VOLUME_CACHE_DIRECTORY if _is_volume_current() else IMAGE_CACHE_DIRECTORY
    with suppress(FileNotFoundError):  # `warm` is still writing. What is missing is compiled again.
        copy_tree(source, Path(os.environ["NUMBA_CACHE_DIR"]))
    entry_cache = Path(os.environ["XDG_CACHE_HOME"], "kumite", "entries")
    entry_cache.mkdir(parents=True, exist_ok=True)
    for packages in Path("/packages/kumite/entries").glob("packages-*/"):
        (entry_cache / packages.name).symlink_to(packages)


def copy_tree(source: Path, destination: Path) -> None:
    """Copy the files, with `_BUILD_ID` last. `copytree` also sets modes, which needs FOWNER."""
    for path in sorted(source.rglob("*"), key=lambda path: path.name == _BUILD_ID):
        if path.is_file():
            destination_path = destination / path.relative_to(source)
            destination_path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, destination_path)
