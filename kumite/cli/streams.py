"""The standard streams of a command."""

import io
import os
import sys


def prepare_standard_streams() -> None:
    """Connect closed standard streams to the null device, and escape unencodable output.

    Python sets a closed stream to None, and the next file opened would take its descriptor.
    """
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, os.O_RDWR)  # The lowest free one is this stream's.
            os.set_inheritable(descriptor, True)
            stream = os.fdopen(descriptor, mode, errors="backslashreplace", closefd=False)
            setattr(sys, name, stream)
            setattr(sys, f"__{name}__", stream)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
