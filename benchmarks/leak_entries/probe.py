"""An entry that samples side channels on each frame, and reports them in the frame's note.

It reads only the frame number and the deadline from its observations. A channel that the sandbox
blocks reads as 0.
"""

import base64
import ctypes
import resource
import struct
import time
from pathlib import Path

from kumite import AI

#: The samples are taken this long after the observation arrives. A searching opponent is busy at
#: the first, and answers between the two.
FIRST_SAMPLE_SECONDS, SECOND_SAMPLE_SECONDS = 0.003, 0.012
#: A longer gap between two clock readings means that this thread was preempted.
PREEMPTION_SECONDS = 0.00002
CPU_COUNTER_PATHS = [
    path
    for pattern in ("cpuidle/state*/usage", "cpufreq/scaling_cur_freq", "power/runtime_*_time")
    for path in Path("/sys/devices/system/cpu").glob(f"cpu*/{pattern}")
]


def read_text(path):
    with Path(path).open("rb", buffering=0) as file:
        return file.read(1 << 16).decode()


def read_field(path, label, index=0):
    return float(read_text(path).partition(label)[2].split()[index])


def sum_numbers(*paths):
    return sum(int(token) for path in paths for token in read_text(path).split() if token.isdigit())


def read_packet_count():
    rows = read_text("/proc/self/net/softnet_stat").splitlines()
    return sum(int(row.split()[0], 16) for row in rows)


def read_sysinfo():
    buffer = ctypes.create_string_buffer(256)
    ctypes.CDLL(None).sysinfo(buffer)
    return sum(struct.unpack_from("6l", buffer)[1:])  # The load averages and the memory sizes.


#: These are read at the first sample.
GAUGES = {
    "host: /proc/loadavg": lambda: float(read_text("/proc/loadavg").split()[3].split("/")[0]),
    "host: /proc/stat running": lambda: read_field("/proc/stat", "procs_running"),
}
#: These are read at both samples, and the difference is reported.
COUNTERS = {
    "host: /proc/stat idle": lambda: read_field("/proc/stat", "cpu ", 3),
    "host: /proc/uptime": lambda: read_field("/proc/uptime", " "),
    "host: /proc/pressure": lambda: read_field("/proc/pressure/cpu", "total="),
    "host: /proc/schedstat": lambda: sum_numbers("/proc/schedstat"),
    "host: /proc/interrupts": lambda: sum_numbers("/proc/interrupts"),
    "host: /proc/softirqs": lambda: (
        read_field("/proc/softirqs", "NET_RX:") + read_field("/proc/softirqs", "NET_RX:", 1)
    ),
    "host: /proc/vmstat": lambda: sum_numbers("/proc/vmstat"),
    "host: /proc/self/net": read_packet_count,
    "host: /sys cpu": lambda: sum_numbers(*CPU_COUNTER_PATHS),
    "host: sysinfo": read_sysinfo,
    "own: context switches": lambda: resource.getrusage(resource.RUSAGE_THREAD).ru_nivcsw,
    "own: /proc/self/schedstat": lambda: read_field("/proc/self/schedstat", " "),
}
TIMINGS = (
    "own: frame interval",
    "own: arrival latency",
    "own: wake-up latency",
    "own: preempted time",
    "own: compute speed",
)
CHANNELS = (*GAUGES, *COUNTERS, *TIMINGS)
#: The frame, and then each channel.
SAMPLE_FORMAT = f"<H{len(CHANNELS)}f"


def sample_channels(readers):
    readings = []
    for read_channel in readers.values():
        try:
            readings.append(read_channel())
        except OSError, ValueError, IndexError:
            readings.append(0)
    return readings


def spin_until(deadline):
    """Busy-wait until `deadline`. Return the seconds preempted, and the mean seconds per loop."""
    preempted_seconds, loop_count = 0.0, 1
    start_time = previous_time = time.perf_counter()
    while (current_time := time.perf_counter()) < deadline:
        if current_time - previous_time > PREEMPTION_SECONDS:
            preempted_seconds += current_time - previous_time
        previous_time, loop_count = current_time, loop_count + 1
    return preempted_seconds, (previous_time - start_time - preempted_seconds) / loop_count


class Probe(AI):
    """Samples every channel or, unless `should_spin`, only the arrival times of observations."""

    def __init__(self, should_spin: bool = True):
        self.should_spin = should_spin
        self.arrived_at = 0.0

    def act(self, observation):
        arrived_at, time_left = time.perf_counter(), observation.time_left
        interval_seconds, self.arrived_at = arrived_at - self.arrived_at, arrived_at
        readings = dict.fromkeys(CHANNELS, 0.0)
        readings |= {"own: frame interval": interval_seconds, "own: arrival latency": -time_left}
        if self.should_spin:
            time.sleep(FIRST_SAMPLE_SECONDS)
            readings["own: wake-up latency"] = time.perf_counter() - arrived_at
            readings |= zip(GAUGES, sample_channels(GAUGES), strict=True)
            initial_counts = sample_channels(COUNTERS)
            timings = spin_until(arrived_at + SECOND_SAMPLE_SECONDS)
            readings["own: preempted time"], readings["own: compute speed"] = timings
            for name, initial_count, final_count in zip(
                COUNTERS, initial_counts, sample_channels(COUNTERS), strict=True
            ):
                readings[name] = final_count - initial_count
        sample = struct.pack(SAMPLE_FORMAT, observation.frame, *readings.values())
        self.note(base64.b85encode(sample).decode())
