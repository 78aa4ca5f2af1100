"""A process and its descendants: finding them, measuring their resource usage and killing them."""

import os
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from kumite_protocol.environment import TOKEN_VARIABLE

_PEAK_MEMORY_PATTERN = re.compile(rb"^VmHWM:\s+(\d+) kB", re.MULTILINE)
#: Indices of fields in a thread's ``stat`` file, where the field after the name has index 0.
_FLAGS_INDEX, _USER_TIME_INDEX, _SYSTEM_TIME_INDEX = 6, 11, 12
_SIGNALS_INDEX, _PROCESSOR_INDEX = 28, 36
_EXITING_FLAG, _SIGKILL_BIT = 0x4, 1 << 8


class ResourceUsage(NamedTuple):
    """One measurement of a process tree. Exempt threads are left out of the last two fields."""

    #: The total resident memory. See `ProcessTree.measure_usage`.
    resident_bytes: int
    #: The highest resident memory that any single process has had since it started.
    peak_process_bytes: int
    process_count: int
    thread_count: int
    cpu_seconds: float
    #: For each core that has any, the number of threads that are running or waiting to run on it.
    #: Unlike CPU time, these counts do not fall when other work competes for the cores.
    busy_thread_counts: list[int]


class ProcessTree:
    """A root process and its descendants. Create it first: existing processes are ignored.

    Args:
        token: The client's token. An orphan that has it in its environment is a descendant.
        exempt_thread_prefixes: Threads whose names start with one of these are left out of the CPU
            measurements. This has an effect only on Linux, where threads have names.
    """

    def __init__(self, token: str, exempt_thread_prefixes: Sequence[str] = ()) -> None:
        self._token = token
        self._exempt_thread_prefixes = tuple(exempt_thread_prefixes)
        self._known_pids = set(psutil.pids())
        self._members: dict[int, psutil.Process] = {}
        self._root_pid = 0

    def set_root(self, pid: int) -> None:
        """Make process `pid`, which has just started, the root of the tree."""
        self._root_pid = pid
        self._members[pid] = psutil.Process(pid)

    def add_members(self, pids: list[int]) -> None:
        """Add those of the processes `pids` that still exist to the tree."""
        for pid in pids:
            with suppress(psutil.Error):
                self._members[pid] = psutil.Process(pid)

    def export_state(self) -> dict[str, Any]:
        """Return JSON values from which `from_state` creates a copy in another process."""
        return {
            "token": self._token,
            "exempt_thread_prefixes": self._exempt_thread_prefixes,
            "known_pids": list(self._known_pids),
            "member_pids": list(self._members),
            "root_pid": self._root_pid,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> ProcessTree:
        """Return a copy of the tree whose `export_state` returned `state`."""
        tree = cls(state["token"], state["exempt_thread_prefixes"])
        tree._known_pids, tree._root_pid = set(state["known_pids"]), state["root_pid"]
        tree.add_members(state["member_pids"])
        return tree

    def _update_members(self) -> None:
        pids = set(psutil.pids())
        new_pids, self._known_pids = pids - self._known_pids - self._members.keys(), pids
        self._members = {pid: process for pid, process in self._members.items() if pid in pids}
        # Process ids wrap around, so a child may have a lower id than its parent.
        while descendants := {
            pid: process for pid in sorted(new_pids) if (process := self._find_descendant(pid))
        }:
            self._members |= descendants
            new_pids -= descendants.keys()

    def _find_descendant(self, pid: int) -> psutil.Process | None:
        """Return process `pid` if it belongs to the tree, or else None."""
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            # An orphan has lost its parent, but it keeps its session or its environment.
            if (
                process.ppid() in self._members
                or (sys.platform != "win32" and os.getsid(pid) == self._root_pid)
                or process.environ().get(TOKEN_VARIABLE) == self._token
            ):
                return process
        return None

    def measure_usage(self, exact_threshold_bytes: int) -> ResourceUsage:
        """Return the tree's current resource usage.

        A shared memory page counts once for each process, which is quick to measure. If that total
        exceeds `exact_threshold_bytes`, the memory is measured again with each page counted once.
        """
        self._update_members()
        resident_bytes = peak_process_bytes = thread_count = 0
        cpu_seconds = 0.0
        for process in self._members.values():
            with suppress(psutil.Error, OSError), process.oneshot():
                thread_count += process.num_threads()
                cpu_seconds += sum(process.cpu_times()[:4])  # This includes reaped children.
                live_task = _get_live_task(process)
                resident_bytes += live_task.memory_info().rss
                peak_process_bytes = max(peak_process_bytes, _read_peak_memory(live_task))
        if resident_bytes > exact_threshold_bytes:
            resident_bytes = self._measure_exact_memory()
        busy_threads_by_core = Counter[str]()
        for name, stat_fields in self._read_thread_stats():
            if name.startswith(self._exempt_thread_prefixes):
                tick_count = int(stat_fields[_USER_TIME_INDEX]) + int(
                    stat_fields[_SYSTEM_TIME_INDEX]
                )
                cpu_seconds -= tick_count / os.sysconf("SC_CLK_TCK")
            elif _is_busy(stat_fields):
                busy_threads_by_core[stat_fields[_PROCESSOR_INDEX]] += 1
        return ResourceUsage(
            resident_bytes,
            peak_process_bytes,
            len(self._members),
            thread_count,
            max(cpu_seconds, 0),
            list(busy_threads_by_core.values()),
        )

    def _read_thread_stats(self) -> Iterator[tuple[str, list[str]]]:
        """On Linux, yield each thread's name and the fields that follow it in its ``stat`` file."""
        for pid in self._members if sys.platform == "linux" else ():
            with suppress(OSError):
                for thread_directory in Path(f"/proc/{pid}/task").iterdir():
                    with suppress(OSError):
                        stat_text = (thread_directory / "stat").read_bytes().decode("latin-1")
                        name, _, fields_text = stat_text.partition("(")[2].rpartition(") ")
                        yield name, fields_text.split()

    def _measure_exact_memory(self) -> int:
        """Return the proportional set size (PSS) of the tree in bytes. This takes milliseconds."""
        total_bytes = 0
        for process in self._members.values():
            with suppress(psutil.Error, OSError):
                live_task = _get_live_task(process)
                process_bytes = live_task.memory_info().rss
                with suppress(psutil.AccessDenied):
                    process_bytes = getattr(live_task.memory_full_info(), "pss", process_bytes)
                total_bytes += process_bytes
        return total_bytes

    def kill(self) -> None:
        """Kill every member. This repeats, because a member may be starting another process."""
        killed_pids: set[int] = set()
        self._update_members()
        while remaining_pids := self._members.keys() - killed_pids:
            for pid in remaining_pids:
                with suppress(psutil.Error):
                    self._members[pid].kill()
            killed_pids |= remaining_pids
            self._update_members()


def _is_busy(stat_fields: list[str]) -> bool:
    """Return whether a thread is runnable for a reason other than being killed or exiting."""
    return stat_fields[:1] == ["R"] and not (
        int(stat_fields[_FLAGS_INDEX]) & _EXITING_FLAG
        or int(stat_fields[_SIGNALS_INDEX]) & _SIGKILL_BIT
    )


def _get_live_task(process: psutil.Process) -> psutil.Process:
    """Return `process`, or another of its threads if its main thread has exited.

    Linux reports no memory for a process whose main thread has exited.
    """
    if process.num_threads() > 1 and process.status() == psutil.STATUS_ZOMBIE:
        thread_ids = (thread.id for thread in process.threads() if thread.id != process.pid)
        return psutil.Process(next(thread_ids, process.pid))
    return process


def _read_peak_memory(process: psutil.Process) -> int:
    """Return the highest resident bytes that `process` has had, or 0 if that is unknown."""
    status_bytes = (
        Path(f"/proc/{process.pid}/status").read_bytes() if sys.platform == "linux" else b""
    )
    peak_match = _PEAK_MEMORY_PATTERN.search(status_bytes)
    return 1024 * int(peak_match[1]) if peak_match else 0
