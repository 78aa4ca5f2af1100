"""The differences between the three kinds of client process: Python, Java and command."""

from dataclasses import dataclass

from kumite_protocol.entry.ai_spec import AIKind, AISpec
from kumite_protocol.entry.fightingice_paths import get_fightingice_home
from kumite_protocol.limits import JAVA_GRACE_SECONDS, JAVA_OVERHEAD_BYTES, MAX_MEMORY_BYTES


@dataclass(frozen=True)
class RuntimeProfile:
    """What a kind of client needs, and the limits that apply to it. The defaults are Python's."""

    #: The process is the entrant's own program, and not kumite's SDK. It speaks the protocol
    #: itself, and its time to prepare starts when the process does.
    is_command: bool = False
    #: The process needs FightingICE's libraries and a Java virtual machine (JVM).
    needs_fightingice: bool = False
    #: The AI cannot share a process with another AI.
    needs_own_process: bool = False
    #: The SDK loads the AI before it connects, so loading does not use the time to prepare.
    loads_before_clock: bool = False
    #: The limit on resident memory, over all of the client's processes.
    max_memory_bytes: int = MAX_MEMORY_BYTES
    #: How much later than the deadline both players of this client's game may answer.
    grace_seconds: float = 0.0
    #: Threads whose names start with one of these do not count against the CPU limits.
    exempt_thread_prefixes: tuple[str, ...] = ()

    def require_installation(self) -> None:
        """Raise `KumiteError` if this machine cannot run a client of this kind."""
        if self.needs_fightingice:
            get_fightingice_home()


PYTHON_PROFILE = RuntimeProfile()
COMMAND_PROFILE = RuntimeProfile(is_command=True, needs_own_process=True)
JAVA_PROFILE = RuntimeProfile(
    needs_fightingice=True,
    needs_own_process=True,
    loads_before_clock=True,
    max_memory_bytes=MAX_MEMORY_BYTES + JAVA_OVERHEAD_BYTES,
    grace_seconds=JAVA_GRACE_SECONDS,
    # The JVM's just-in-time compilers and its garbage collector.
    exempt_thread_prefixes=("C1 Compiler", "C2 Compiler", "VM Thread"),
)


def get_runtime_profile(spec: AISpec | None) -> RuntimeProfile:
    """Return the profile of the AI `spec`. None means a command, as in `Manifest.spec`."""
    return (
        COMMAND_PROFILE
        if spec is None
        else JAVA_PROFILE
        if spec.kind is AIKind.JAR
        else PYTHON_PROFILE
    )
