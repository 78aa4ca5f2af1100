"""``hide_counters.py COMMAND...``: run a command that cannot read the host's counters in /proc.

A Compose file can cover only a few of those files, and the others show when the opponent computes.
"""

import os
import sys

from kumite_server.sandbox.host_counters import restrict_proc

#: Libraries expect these. The Compose file makes the first three empty.
_READABLE_FILES = ("loadavg", "stat", "uptime", "cpuinfo", "filesystems", "meminfo", "version")

restrict_proc([f"/proc/{name}" for name in _READABLE_FILES])
os.execvp(sys.argv[1], sys.argv[1:])
