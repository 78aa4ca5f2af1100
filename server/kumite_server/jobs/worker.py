"""The main module of a worker process, which answers requests on a pipe.

A request is a pickled function of no arguments. Its reply is the function's result or exception,
also pickled. Both stay as bytes in transit, so that a Dask scheduler never has to import their
classes, and each is pickled again to delimit it in the pipe.

No entry may write to these pipes, because unpickling can run code. Child processes do not inherit
them, and a reply holds an entry's output and files only as strings and bytes.
"""

import gc
import os
import pickle
import sys
import traceback
from contextlib import suppress

from kumite_system.interrupts import install_interrupt_handlers
from kumite_system.logging_config import configure_logging


def _handle_request(request: bytes) -> bytes:
    try:
        return pickle.dumps(pickle.loads(request)())
    except Exception as error:
        error.add_note(traceback.format_exc())  # A pickle omits the traceback, but not a note.
        return pickle.dumps(error)


def main(log_level: str) -> None:
    """Answer each request on standard input, until it closes. `log_level` is a number."""
    install_interrupt_handlers()
    configure_logging(int(log_level))
    with (
        suppress(EOFError, KeyboardInterrupt, BrokenPipeError),
        os.fdopen(os.dup(1), "wb") as reply_pipe,
    ):
        os.dup2(2, 1)  # Printed output must not corrupt the replies.
        while True:
            pickle.dump(_handle_request(pickle.load(sys.stdin.buffer)), reply_pipe)
            reply_pipe.flush()
            gc.collect()  # Automatic collection lets the garbage of hundreds of games accumulate.


if __name__ == "__main__":
    main(*sys.argv[1:])
