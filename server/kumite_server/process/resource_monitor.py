"""Enforcement of the limits on an AI's memory, threads and CPU time."""

from collections import deque
from collections.abc import Callable
from threading import Event, Lock, Thread
from time import perf_counter

from pydantic import BaseModel

from kumite_engine.faults import Fault
from kumite_protocol.limits import MAX_BUSY_THREADS, MAX_THREADS, MB
from kumite_server.process.process_tree import ProcessTree
from kumite_server.process.usage_sampler import UsageSampler
from kumite_system.cpu_scheduling import use_batch_scheduling

_POLL_INTERVAL_SECONDS = 0.1
#: The limit on CPU time per second, averaged over the window. It exceeds 1 because a
#: single-threaded AI still has threads for its socket, and a JVM has threads for its compiler.
_MAX_CORES, _CPU_WINDOW_SECONDS = 1.3, 2.0
#: The limit on excess busy threads, summed over consecutive samples. One excess thread reaches it
#: in 2 s, and ten or more reach it in two samples.
_MAX_EXCESS_THREADS = 20


class PeakUsage(BaseModel):
    """The highest resource usage that was measured. The field names are keys of ``--json``."""

    #: Resident memory, in bytes.
    memory: int = 0
    threads: int = 0
    #: CPU seconds per second.
    cores: float = 0.0


class ResourceMonitor:
    """Measures a process tree on a background thread, and kills it if it exceeds a limit.

    Args:
        tree: The processes of one client.
        kill_client: Kills those processes.
        get_extra_memory: Returns the bytes that the client uses outside its processes, such as
            files on a tmpfs.
        find_other_violation: Returns the violation of a limit that this class does not measure.
        max_memory_bytes: The limit on resident memory, including the extra memory.
    """

    def __init__(
        self,
        tree: ProcessTree,
        kill_client: Callable[[], object],
        get_extra_memory: Callable[[], int],
        find_other_violation: Callable[[], Fault | None],
        max_memory_bytes: int,
    ) -> None:
        self.peak_usage = PeakUsage()
        #: The first limit that the client exceeded.
        self.violation: Fault | None = None
        self._sampler = UsageSampler(tree)
        self._kill_client = kill_client
        self._max_memory_bytes = max_memory_bytes
        self._get_extra_memory = get_extra_memory
        self._find_other_violation = find_other_violation
        #: The time and the total CPU seconds of each sample in the window.
        self._cpu_samples = deque([(perf_counter(), 0.0)])
        #: The busy threads beyond the limit, summed over the consecutive samples that had any.
        self._excess_thread_count = 0
        #: The number of consecutive samples that had busy threads on more than one core.
        self._parallel_sample_count = 0
        self._lock = Lock()
        self._stop_event = Event()
        self._thread = Thread(target=self._poll_usage, daemon=True)

    def start(self) -> None:
        """Start measuring ten times a second."""
        with use_batch_scheduling():
            self._thread.start()

    def stop(self) -> None:
        """Stop measuring, and wait for the background thread to exit."""
        self._stop_event.set()
        if self._thread.is_alive():
            self._thread.join()
        self._sampler.close()

    def _poll_usage(self) -> None:
        while not self._stop_event.wait(_POLL_INTERVAL_SECONDS) and self.check_limits() is None:
            pass

    def check_limits(self) -> Fault | None:
        """Measure the client now, and return `violation`. A new violation kills it immediately."""
        with self._lock:
            if self.violation is None and (violation := self._find_violation()):
                self.violation = violation
                self._kill_client()
            return self.violation

    def _find_violation(self) -> Fault | None:
        extra_bytes, peak_usage = self._get_extra_memory(), self.peak_usage
        usage = self._sampler.measure_usage(self._max_memory_bytes - extra_bytes)
        peak_usage.memory = max(
            peak_usage.memory, usage.resident_bytes + extra_bytes, usage.peak_process_bytes
        )
        peak_usage.threads = max(peak_usage.threads, usage.thread_count)
        peak_usage.cores = max(peak_usage.cores, self._update_cpu_average(usage.cpu_seconds))
        if peak_usage.memory > self._max_memory_bytes:
            return Fault("memory_limit", f"used over {self._max_memory_bytes // MB} MB of memory")
        if peak_usage.threads > MAX_THREADS:
            return Fault("thread_limit", f"ran over {MAX_THREADS} threads and processes")
        if peak_usage.cores > _MAX_CORES:
            return Fault(
                "core_limit", f"used the CPU time of {peak_usage.cores:.1f} cores, instead of 1"
            )
        return self._check_busy_threads(usage.busy_thread_counts) or self._find_other_violation()

    def _check_busy_threads(self, busy_thread_counts: list[int]) -> Fault | None:
        excess_count = min(
            max(busy_thread_counts, default=0) - MAX_BUSY_THREADS, _MAX_EXCESS_THREADS // 2
        )
        core_count = len(busy_thread_counts)
        self._excess_thread_count = (
            self._excess_thread_count + excess_count if excess_count > 0 else 0
        )
        self._parallel_sample_count = self._parallel_sample_count + 1 if core_count > 1 else 0
        if self._excess_thread_count >= _MAX_EXCESS_THREADS:
            return Fault(
                "busy_thread_limit",
                f"kept over {MAX_BUSY_THREADS} threads and processes busy at once",
            )
        if self._parallel_sample_count >= _CPU_WINDOW_SECONDS / _POLL_INTERVAL_SECONDS:
            return Fault("core_limit", f"kept threads busy on {core_count} cores at once")
        return None

    def _update_cpu_average(self, cpu_seconds: float) -> float:
        """Add a sample of the total `cpu_seconds`, and return the mean cores over the window."""
        current_time = perf_counter()
        self._cpu_samples.append((current_time, cpu_seconds))
        while current_time - self._cpu_samples[1][0] >= _CPU_WINDOW_SECONDS:
            self._cpu_samples.popleft()
        start_time, start_cpu_seconds = self._cpu_samples[0]
        return (cpu_seconds - start_cpu_seconds) / max(
            current_time - start_time, _CPU_WINDOW_SECONDS
        )
