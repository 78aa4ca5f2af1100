"""The time and resource limits of an AI. `docs/limits.md` describes them for users."""

MB = 1 << 20

#: A client that does not reply to a request within this time forfeits. An AI has the same time to
#: prepare for a game.
REPLY_TIMEOUT_SECONDS = 5.0
#: The time for which an entry's Numba functions may compile before its first game.
COMPILE_TIMEOUT_SECONDS = 120.0
#: The maximum size of one message from a client.
MAX_MESSAGE_BYTES = 64 * 1024

#: The maximum resident memory, summed over all of an AI's processes.
MAX_MEMORY_BYTES = 512 * MB
#: For a Java entry, `MAX_MEMORY_BYTES` limits only the heap. This extra memory is for the JVM
#: itself and for kumite's bridge.
JAVA_OVERHEAD_BYTES = 448 * MB
#: FightingICE's entries search for 16.5 ms, which leaves no time for the bridge and the socket.
#: In a game with a Java entry, both players' answers may exceed the deadline by this time.
JAVA_GRACE_SECONDS = 0.001

#: The maximum number of threads in all of an AI's processes. They share one core's CPU time.
MAX_THREADS = 128
#: The maximum number of those threads that may be runnable on one core at the same time.
MAX_BUSY_THREADS = 8

#: The maximum size of what an AI prints.
MAX_LOG_BYTES = 16 * MB
#: These two limits apply to an entry's files, and separately to the data that the entry saves.
MAX_DIRECTORY_BYTES = 50 * MB
MAX_FILE_COUNT = 10_000
