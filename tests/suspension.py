"""Suspending a tree of processes, as a laptop's sleep or a paused virtual machine does."""

import sys
import time
from contextlib import suppress

import psutil

from harness import wait_until

#: Defines the function that the process under test calls where it should be suspended.
WAIT_FOR_RESUME_SOURCE = """
def wait_for_resume():
    open("waiting", "w").close()
    while not os.path.exists("resumed"):
        time.sleep(0.01)
"""


def start_script(cli, script):
    """Start a Python process that runs `script`, which may call `wait_for_resume`."""
    source = f"import os, sys, time\n{WAIT_FOR_RESUME_SOURCE}{script}"
    return cli.spawn_process([sys.executable, "-c", source])


def suspend_process_tree(cli, root_process, duration_seconds):
    """Suspend `root_process` and its descendants, once one of them is in `wait_for_resume`."""
    wait_until((cli.directory / "waiting").exists)
    root = psutil.Process(root_process.pid)
    processes = [root, *root.children(recursive=True)]
    for process in processes:
        process.suspend()
    time.sleep(duration_seconds)
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.resume()
    time.sleep(0.1)
    (cli.directory / "resumed").touch()
