"""A sandboxed entry cannot read the host's counters, which would reveal its opponent's activity."""

import json
import os

from entrants import needs_sandbox, run_game_job, write_command_entry
from kumite_protocol.constants import Clock

pytestmark = needs_sandbox

CHANGED_COUNTERS_SCRIPT = """
import ctypes, glob, json, socket, subprocess
def read_counters():
    buffer = ctypes.create_string_buffer(256)
    ctypes.CDLL(None).sysinfo(buffer)
    counters = {"sysinfo": buffer.raw}
    patterns = ["/proc/[a-z]*", "/proc/pressure/*", "/proc/sys/fs/*", "/proc/sys/kernel/random/*"]
    patterns += ["/proc/*/net/softnet_stat", "/proc/*/task/*/net/softnet_stat"]
    patterns += ["/sys/devices/system/cpu/cpu*/cpu[fi]*/**"]
    for path in (path for pattern in patterns for path in glob.glob(pattern, recursive=True)):
        try:
            with open(path, "rb") as file:
                counters[path] = file.read(1 << 16)
        except OSError:
            pass
    return counters

initial_counters = read_counters()
allocation = b"x" * (100 << 20)
subprocess.run("true")
socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", ("127.0.0.1", int(PORT)))
time.sleep(0.05)
final_counters = read_counters()
changed_paths = [path for path, text in initial_counters.items() if text != final_counters[path]]
print(json.dumps(changed_paths))
"""
MEMORY_SIZE_SCRIPT = """
import psutil
assert psutil.Process().memory_info().rss > 0 and psutil.cpu_count() == os.cpu_count()
print(psutil.virtual_memory().total, os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
"""


def test_host_counters_are_constant_inside_sandbox(tmp_path):
    entry = write_command_entry(tmp_path / "entry", CHANGED_COUNTERS_SCRIPT)
    assert json.loads(run_game_job(entry, clock=Clock.LOCKSTEP).reports[0].log) == []


def test_libraries_can_read_memory_size_and_own_process(tmp_path):
    entry = write_command_entry(tmp_path / "entry", MEMORY_SIZE_SCRIPT)
    outcome = run_game_job(entry, clock=Clock.LOCKSTEP)
    expected_bytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    assert outcome.reports[0].log.split() == [str(expected_bytes)] * 2
