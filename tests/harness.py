"""Real processes and sockets for tests, and the reference recordings."""

import csv
import gzip
import json
import re
import socket
import subprocess
import sys
import textwrap
import time
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import msgpack
import psutil
import pytest
import zmq

from kumite import Action, KumiteError, find_character
from kumite_engine.characters.parser import MOTION_FILE, SETTING_FILE, format_character
from kumite_protocol.tokens import find_tokens

PROJECT_ROOT = Path(__file__).parent.parent
REFERENCE_DIRECTORY = PROJECT_ROOT.parent / "shared" / "fightingice"
requires_reference = pytest.mark.skipif(
    not REFERENCE_DIRECTORY.is_dir(), reason="FightingICE's files are not in ../shared/fightingice"
)
KUMITE_COMMAND = [sys.executable, "-P", "-m", "kumite"]
TIMEOUT_SECONDS = 120
TIGER, CRANE, BEAR = map(find_character, ("TIGER", "CRANE", "BEAR"))


def read_trace(name):
    with gzip.open(REFERENCE_DIRECTORY / "traces" / f"{name}.csv.gz", "rt") as file:
        return list(csv.DictReader(file))


def override_moves(character, **changes):
    """Return `character` with some moves changed, as in ``STAND_A={"startup": 2}``."""
    moves = (replace(character.moves[action], **changes.get(action.name, {})) for action in Action)
    return replace(character, moves=tuple(moves))


#: A CRANE that can fire projectiles from the start of a round, with no energy.
FREE_PROJECTILE_CHARACTER = override_moves(
    CRANE, STAND_D_DF_FA={"start_energy": 0}, AIR_D_DF_FA={"start_energy": 0}
)


def write_character(character, parent):
    """Write `character` under `parent`, and return the directory for ``--characters``."""
    (directory := parent / "characters" / character.name).mkdir(parents=True)
    for name, text in zip((MOTION_FILE, SETTING_FILE), format_character(character), strict=True):
        (directory / name).write_text(text)
    return directory.parent


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition was not met before the timeout"
        time.sleep(0.02)
    return result


def is_running(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def find_free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def read_json_result(process):
    stdout, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
    assert process.returncode == 0, stderr
    return json.loads(stdout)


def get_refusal_code(run):
    """Return the code that a refused command printed last, or None if it was not refused."""
    codes = re.findall(r"^kumite: .* \[(\w+)\]$", run.stderr, re.MULTILINE)
    return codes[-1] if codes and run.returncode == 2 else None


@contextmanager
def expect_refusal(code, value=""):
    """Assert that the block raises a KumiteError with `code`, whose message contains `value`."""
    with pytest.raises(KumiteError) as refusal:
        yield
    assert refusal.value.code == code and value in str(refusal.value)


def build_ai_source(body, preamble=""):
    lines = [
        "import os, subprocess, sys, time",
        "from kumite import AI, Action, Keys",
        textwrap.dedent(preamble),
        "class GeneratedAI(AI):",
        "    def act(self, observation): pass",
        textwrap.indent(textwrap.dedent(body), "    "),
    ]
    return "\n".join(lines) + "\n"


class RawClient:
    """A protocol client that uses none of the product's code."""

    def __init__(self, context, port):
        self.socket = context.socket(zmq.DEALER)
        self.socket.rcvtimeo = 1000 * TIMEOUT_SECONDS
        self.socket.connect(f"tcp://127.0.0.1:{port}")

    def send(self, **message):
        self.socket.send(msgpack.packb(message))

    def receive(self):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while (message := msgpack.unpackb(self.socket.recv()))["type"] == "ping":
            assert time.monotonic() < deadline, "only pings arrived before the timeout"
        return message

    def send_hello(self, token, **fields):
        self.send(**{"type": "hello", "version": 1, "token": token, **fields})
        return self.receive()

    def send_reply(self, message, keys=0):
        if message["type"] == "observation":
            self.send(type="answer", seat=message["seat"], frame=message["frame"], keys=keys)
        elif message["type"] in ("game_start", "round_start", "round_end", "game_end"):
            self.send(type="ready", seat=message["seat"])

    def receive_until(self, message_type):
        """Reply with no keys until a message of `message_type` arrives, and return that message."""
        while (message := self.receive())["type"] != message_type:
            self.send_reply(message)
        return message

    def play_to_end(self, choose_keys=lambda observation: 0):
        """Play to the end, and return every message."""
        messages = []
        while (message := self.receive())["type"] not in ("goodbye", "error"):
            messages.append(message)
            self.send_reply(
                message, choose_keys(message) if message["type"] == "observation" else 0
            )
        return [*messages, message]


@cache
def precompile_kernels():
    """Compile every kernel once, so that no subprocess compiles while a timeout is running."""
    import kumite_clients.gym.step_kernels  # noqa: F401
    from kumite._precompile import precompile_all_kernels

    precompile_all_kernels()


class CliHarness:
    """Runs processes in `directory`, and kills them on `close`."""

    def __init__(self, directory):
        precompile_kernels()
        self.directory = directory
        self.port = find_free_port()
        self._processes = []
        self._clients = []
        self._context = zmq.Context()

    def spawn_process(self, command, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = list(map(str, command))
        self._processes.append(
            subprocess.Popen(command, cwd=self.directory, text=True, **pipes | options)
        )
        return self._processes[-1]

    def start(self, *arguments, **options):
        return self.spawn_process([*KUMITE_COMMAND, *arguments], **options)

    def run(self, *arguments, stdin=""):
        process = self.start(*arguments)
        stdout, stderr = process.communicate(stdin, timeout=TIMEOUT_SECONDS)
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def play_match(self, *arguments):
        return read_json_result(self.start("play", "--json", *arguments))

    def start_server(self, *arguments, clock="lockstep"):
        options = ("--json", "--port", self.port, "--rounds", 1, "--clock", clock)
        process = self.start("serve", *options, *arguments)
        self.tokens = wait_until(lambda: find_tokens(self.port))
        return process

    def start_join(self, *arguments):
        return self.start("join", "--port", self.port, *arguments)

    def connect_client(self):
        self._clients.append(RawClient(self._context, self.port))
        return self._clients[-1]

    def connect_to_seat(self, seat):
        client = self.connect_client()
        assert client.send_hello(self.tokens.seats[seat - 1])["seat"] == seat
        return client

    def write_ai(self, body, name="my_ai.py", preamble=""):
        """Write a file with one AI, whose class has this body."""
        (self.directory / name).write_text(build_ai_source(body, preamble))
        return name

    def close(self):
        self._context.destroy(linger=0)
        for process in self._processes:
            process.kill()
            process.wait()
